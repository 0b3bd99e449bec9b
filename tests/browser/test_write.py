import io
import zipfile

import pytest
from PIL import Image

from tests.browser.harness import serving
from tests.kit import until


def give(page, name, content, where="body"):
    box = page.locator(f"{where} input[type=file]")
    box.set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def png():
    Image.new("RGB", (300, 120), "orange").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def write(learner, label, text):
    """Key by key, and without Enter."""
    learner.page.get_by_role("textbox", name=label, exact=True).press_sequentially(text)


@pytest.mark.slow
def test_a_teacher_writes_a_lesson_on_her_own_table_and_a_colleague_opens_it(learner, tmp_path):
    page = learner.page
    rows = "".join(f"{n % 9},{n % 5},{'wasp' if n % 9 in (2, 3, 7, 8) else 'bee'}\n" for n in range(200))
    with serving(data=tmp_path / "hers") as server:
        page.goto(server.owner_link)
        learner.go("Lessons")
        page.get_by_role("link", name="Write your own lesson").click()
        page.get_by_role("button", name="New lesson").click()
        write(learner, "Title of the lesson", "Bees")
        write(learner, "Title of step 1", "Tell them apart")
        write(learner, "What the learner reads", "Look at **these** insects.")
        page.get_by_role("button", name="Add a picture").click()
        give(page, "bee.png", png())
        learner.sees("To remove a picture")
        learner.press("Set one up in the lab")
        page.get_by_role("radio", name="Your own").click()
        give(page, "bees.csv", f"length,stripes,label\n{rows}".encode())
        page.locator("[data-stage=data]", has_text="bees.csv").wait_for()
        learner.go("Train")
        learner.press("label")
        learner.pick("Model", "Decision tree")
        page.locator(".live input[type=range]:visible").first.press("Home")
        learner.calm()
        learner.press("Use this experiment")
        learner.sees("bees.csv · 200 rows")
        page.get_by_role("button", name="Add a claim").click()
        learner.type("Number, in percent", "99")
        learner.press("Add it")
        learner.sees("A claim is false")
        page.get_by_role("radio", name="A goal").click()
        write(learner, "The question", "Can you get them all?")
        learner.pick("Learners may change", "depth")
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Add a condition").click()
        learner.type("Number, in percent", "95")
        learner.press("Add it")
        learner.sees("At the start:")
        page.get_by_role("button", name="Add a step").click()
        learner.sees("Title of step 2")
        page.get_by_role("radio", name="A written answer").click()
        write(learner, "The question", "Why?")
        write(learner, "A good answer, to compare with", "Typed last.")
        page.wait_for_timeout(600)
        learner.calm()
        page.goto("about:blank")

    with serving(data=tmp_path / "hers") as server:
        page.goto(server.owner_link)
        page.goto(f"{server.url}/write")
        page.get_by_role("button", name="Edit").click()
        page.get_by_role("button", name="Use it").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download it for a colleague").click()
        assert download.value.suggested_filename == "lesson-Bees.lesson"
        content = download.value.path().read_bytes()
        assert "Typed last." in zipfile.ZipFile(io.BytesIO(content)).read("lesson.md").decode()
        page.goto("about:blank")

    with serving() as server:
        page.goto(server.owner_link)
        page.goto(f"{server.url}/write")
        give(page, "lesson-Bees.lesson", content)
        page.get_by_role("button", name="Preview").first.click()
        learner.sees("Now: ")
        assert page.locator(".prose img").evaluate("picture => picture.naturalWidth") == 300
        page.locator(".live input[type=range]:visible").first.press("End")
        learner.sees("You have reached the goal")
        assert "Traceback" not in server.log
        page.goto("about:blank")


def test_a_written_answer_survives_leaving_the_step_at_once(learner, server):
    learner.page.goto(f"{server.url}/lessons?lesson=splitting&step=6")
    write(learner, "Your answer", "It may only remember. ")
    learner.sees("Your answer is saved.")
    write(learner, "Your answer", "Try new rows.")
    learner.press("Back")
    learner.sees("step 5 of 6")
    learner.page.goto(f"{server.url}/lessons?lesson=splitting&step=6")
    assert (
        learner.page.get_by_role("textbox", name="Your answer").input_value() == "It may only remember. Try new rows."
    )


def test_someone_elses_lesson_runs_nothing_and_fetches_nothing(learner, server):
    page, asked = learner.page, []
    page.on("request", lambda request: "planted" in request.url.partition("?")[0] and asked.append(request.url))
    bad = (
        f'![a]({server.url}/planted.png) <img src="/planted" onerror="window.ran=1"> <script>window.ran=1</script> '
        "[b](javascript:window.ran=1) [c](data:text/html,planted) [d](/planted) :red[e] :material/home: :streamlit: $x$"
    )
    options = f"- [ ] No {bad}\n  > {bad}\n- [x] Yes {bad}\n  > {bad}\n"
    text = f"# {bad}\n{bad}\n## {bad}\n{bad}\n### {bad}\n{options}\nAfter {bad}\n"

    def is_inert():
        learner.settle()
        made = 'img[src*="planted"], img[alt*="treamlit"], a[href*="planted"], a[href^="javascript"], .katex'
        assert not page.locator(made).count() and not page.evaluate("window.ran") and not asked
        assert not page.get_by_text("e", exact=True).count()

    page.goto(server.owner_link)
    page.goto(f"{server.url}/write")
    give(page, "theirs.md", text.encode())
    learner.sees("Title of step 1")
    is_inert()
    page.get_by_role("button", name="Preview").first.click()
    learner.sees("This is a preview")
    until(page.locator(".st-key-options button").count)
    is_inert()
    page.locator(".st-key-options button").first.click()
    learner.sees("The right answer")
    assert "<script>window.ran=1</script>" in page.inner_text(".st-key-lesson-finding")
    is_inert()
    page.goto(f"{server.url}/write")
    learner.sees("Your lessons")
    is_inert()
