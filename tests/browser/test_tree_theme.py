import re

from playwright.sync_api import expect


def test_a_trees_words_follow_a_change_of_theme(learner, server):
    page = learner.page
    page.goto(f"{server.url}/train?data=moons&model=tree&v=1")
    word = page.locator("[data-testid=stGraphVizChart] text").first
    expect(word).to_have_css("fill", re.compile(r"rgb\(\d\d?, \d\d?, \d\d?\)"), timeout=60_000)
    page.emulate_media(color_scheme="dark")
    expect(word).to_have_css("fill", re.compile(r"rgb\(2\d\d, 2\d\d, 2\d\d\)"), timeout=20_000)
