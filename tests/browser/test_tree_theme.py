from PIL import ImageColor

from tests.kit import until


def test_a_trees_words_follow_a_change_of_theme(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?data=moons&model=tree&v=1")
    word = page.locator("[data-testid=stGraphVizChart] text").first

    def brightness():
        return sum(ImageColor.getrgb(word.evaluate("word => getComputedStyle(word).fill"))) / 3

    assert brightness() < 100
    page.emulate_media(color_scheme="dark")
    until(lambda: brightness() > 200, 20)
