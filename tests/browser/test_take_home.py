"""A take-home file, opened from the disk with the network off."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from lab.data.own import source_for
from lab.jobs.executor import InlineExecutor
from lab.lessons import own_rule
from lab.lessons.catalog import load_lessons
from lab.lessons.marking import mark
from lab.lessons.parser import parse
from lab.lessons.returned import read_answers
from lab.notices import percent
from lab.reading.upload import Upload
from lab.sharing.link import file_id
from tests.browser.test_webkit import AS_SAFARI_16_4, CANVASES, webkit  # noqa: F401
from tests.homework.kit import made, recording_in, small_lesson
from tests.kit import until

NO_STORAGE = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })"


def written(lesson, folder):
    file = made(lesson)
    (folder / file.name).write_bytes(file.content)
    return (folder / file.name).as_uri()


@contextmanager
def offline(browser, script="", **options):
    """No script may fail, and nothing but the file may be asked for."""
    with browser.new_context(offline=True, **options) as context:
        page, addresses, faults = context.new_page(), [], []
        page.add_init_script(script)
        page.on("request", lambda request: addresses.append(request.url))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        yield page
    assert [each for each in addresses if not each.startswith(("data:", "blob:")) and ".html" not in each] == []
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).click()


def test_a_learner_does_the_homework_and_the_lab_marks_it(browser, tmp_path):
    lesson = small_lesson()
    with offline(browser, AS_SAFARI_16_4) as page:
        page.goto(written(lesson, tmp_path))
        expect(page.get_by_text("This is a recording")).to_be_visible()
        page.get_by_label("Your name").fill("Zoë")
        press(page, "Start the lesson")
        press(page, "No")
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        expect(page.get_by_text("With 8 trees it gets")).to_be_visible(timeout=20_000)
        assert page.evaluate(f"() => {{ {CANVASES} }}") == [True] * 4
        page.locator(".live-chart").press("ArrowLeft")
        expect(page.get_by_text("With 7 trees it gets")).to_be_visible()
        press(page, "Next step")

        expect(page.get_by_text("does not meet the goal")).to_be_visible()
        page.get_by_role("slider", name="depth").press("End")
        expect(page.get_by_text("This model meets the goal")).to_be_visible()
        page.reload()
        expect(page.get_by_text("This model meets the goal")).to_be_visible()
        press(page, "Next step")
        page.locator(".plot .main-svg").first.wait_for()
        page.get_by_placeholder("Type a number").fill("20")
        press(page, "Next step")
        expect(page.get_by_text("<script>alert(1)</script> far away")).to_be_visible()
        page.get_by_label("The training rows").check()
        press(page, "Next step")
        page.get_by_placeholder("Write your answer").fill("To see new rows. 🙂")
        page.reload()
        press(page, "Next step")

        expect(page.get_by_text("You have answered every question")).to_be_visible()
        with page.expect_download() as download:
            press(page, "Save my answers as a file")
        returned = read_answers(download.value.path().read_bytes())
        assert returned == read_answers(page.locator("textarea").input_value())
        assert (returned.name, download.value.suggested_filename) == ("Zoë", "Zoë - small.txt")
        answers = returned.answers_to(lesson)
        marks = [mark(lesson.steps[number - 1], answer, InlineExecutor()) for number, answer in answers.items()]
        assert marks == [None, "right", "right", "wrong", None] and answers[5].chosen == "To see new rows. 🙂"

        page.goto(written(parse("other.md", "# Other\nShort.\n\n## Read\nWords.\n"), tmp_path))
        expect(page.get_by_label("Your name")).to_have_value("")
        page.goto(written(lesson, tmp_path))
        press(page, "They are not mine")
        press(page, "Remove them")
        expect(page.get_by_label("Your name")).to_have_value("")
        assert page.evaluate("localStorage.length") == 0


def test_it_works_on_a_phone_that_stores_nothing(browser, tmp_path):
    lesson = small_lesson()
    with offline(browser, NO_STORAGE, viewport={"width": 390, "height": 800}, has_touch=True) as page:
        page.goto(written(lesson, tmp_path) + "#4")
        expect(page.get_by_text("does not keep your answers")).to_be_visible()
        page.get_by_text("The test rows").tap()
        press(page, "Hand in")
        expect(page.get_by_role("button", name="Copy the code")).to_be_disabled()
        page.get_by_label("Your name").fill("Ben")
        press(page, "Copy the code")
        assert read_answers(page.locator("textarea").input_value()).answers_to(lesson)[4].option == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_rectangle_scores_as_in_the_lab_and_the_map_answers(browser, tmp_path):
    text = (
        "# Maps\nTwo.\n\n## Rule\n```lab\nshow: rule\n```\nTry.\n\n## Ask\n```lab\nshow: ask\nmodel: tree\n```\nTry.\n"
    )
    lesson = parse("maps.md", text)
    spec = lesson.steps[0].link.spec
    with offline(browser) as page:
        page.goto(written(lesson, tmp_path) + "#1")
        for place, position in enumerate((41, 7, 15, 44)):
            page.get_by_role("slider").nth(place).fill(str(position))
        edges = own_rule.edges(spec)
        box = edges[7, 0], edges[15, 1], edges[41, 0], edges[44, 1]
        expect(page.locator(".card strong")).to_have_text(percent(own_rule.accuracy_of(spec, box)))
        press(page, "Next step")
        page.locator(".live-probe").press("ArrowUp")
        expect(page.locator(".live-map .live-tip")).to_contain_text("Here the model says 'outside'")


def test_a_teachers_own_table_stays_text(browser, tmp_path):
    hostile = "</script><img src=//127.0.0.1:9/x onerror=alert(1)>"
    lines = [f"{hostile},kind", *(f"{row % 9},{'<b>a' if row % 9 > 4 else hostile}" for row in range(40))]
    table = source_for(Upload("bees.csv", "\n".join(lines).encode()))
    data = f"data: table\nfile: bees.csv\nfile.id: {file_id(table)}\ndata.target: kind\nmodel: bayes"
    shows = ("rows", "ask", "evaluate", "train")
    steps = "".join(f"## {show}\n```lab\nshow: {show}\n{data}\n```\nLook.\n" for show in shows)
    with offline(browser) as page:
        address = written(parse("bees.md", f"# {hostile}\nBees.\n{steps}", [table]), tmp_path)
        for number, show in enumerate(shows, 1):
            page.goto(f"{address}#{number}")
            expect(page.locator("h1")).to_have_text(show)
            expect(page.locator(".step-picture")).to_contain_text("</script")
            assert page.locator("img[onerror]").count() == 0
        assert page.title() == hostile


def test_the_button_gives_the_file(learner, server):
    learner.page.goto(f"{server.url}/lessons?lesson=features")
    learner.press("Take home")
    with learner.page.expect_download() as download:
        learner.page.get_by_role("button", name="Download features.html").click(timeout=90_000)
    assert recording_in(download.value.path().read_bytes())["lesson"]["title"] == "Features"


def test_webkit_opens_it_from_the_disk(webkit, tmp_path):  # noqa: F811
    address = written(lesson := small_lesson(), tmp_path)
    webkit.ask("/window/rect", width=1400, height=900)
    webkit.ask("/url", url=f"{address}#1")
    webkit.press("button", "Yes")
    until(lambda: webkit.run(CANVASES) == [True] * 4)
    webkit.press("a", "3")
    until(lambda: webkit.run("return Boolean(document.querySelector('.plot .main-svg'))"))
    webkit.press("a", "Hand in")
    until(lambda: webkit.run("document.querySelector('.name')?.focus(); return document.activeElement.name === ''"))
    webkit.run("document.execCommand('insertText', false, 'A')")
    code = "return document.querySelector('textarea').value"
    until(lambda: webkit.run(code))
    assert read_answers(webkit.run(code)).answers_to(lesson)[1].chosen == "Yes"


@pytest.mark.slow
@pytest.mark.parametrize("key", load_lessons()[0])
def test_every_step_of_a_bundled_lesson_draws(browser, tmp_path, key):
    lesson = load_lessons()[0][key]
    with offline(browser, reduced_motion="reduce") as page:
        address = written(lesson, tmp_path)
        for number, step in enumerate(lesson.steps, 1):
            page.goto(f"{address}#{number}")
            expect(page.locator("h1")).to_have_text(step.title)
            if step.kind == "guess":
                page.locator(".options button").first.click()
            if step.link:
                drawn = ".main-svg, canvas, img, table, .subgroups, .answer"
                page.locator(".step-picture").locator(drawn).filter(visible=True).first.wait_for()
            for slider in page.locator(".control input").all():
                slider.press("End")
