from tests.kit import until

MOONS = "data=moons&model=tree&v=2"


def scores(page):
    return [text for text in page.locator(".folds-score").all_inner_texts() if "%" in text]


def test_the_folds_take_turns_and_one_opens_in_sight(learner, server):
    page = learner.page
    page.goto(f"{server.url}/cross-validate?{MOONS}")
    page.wait_for_selector('.folds[data-fold="5"]')
    learner.sees("Mean of 5 folds")
    first_turn = page.evaluate("""() => {
        document.querySelector(".folds-play").click();
        const texts = (name) => [...document.querySelectorAll(name)].map((each) => each.textContent);
        return [texts(".folds-score").filter((text) => text.includes("%")), texts(".folds-total")[0]];
    }""")
    assert len(first_turn[0]) == 1 and first_turn[1] == f"1 fold: {first_turn[0][0]}"
    page.get_by_role("button", name="Fold 2").click()
    learner.slider("The fold on show").press("ArrowRight")
    assert page.locator(".folds-block").evaluate("block => block.style.left") == "40%" and len(scores(page)) == 5
    learner.press("Look inside")
    page.get_by_role("dialog", name="Fold 3").get_by_text("scored on 80 held-out rows").wait_for()
    page.keyboard.press("Escape")
    learner.go("Compare")
    until(lambda: page.locator(".standing img").count() == 8)


def test_with_reduced_motion_all_scores_show_and_nothing_plays(learner, server):
    learner.page.emulate_media(reduced_motion="reduce")
    learner.page.goto(f"{server.url}/cross-validate?{MOONS}")
    learner.sees("Mean of 5 folds")
    assert learner.page.locator(".folds").get_attribute("data-fold") == "1" and len(scores(learner.page)) == 5


def test_a_link_to_train_is_copied_without_the_clipboard_api(learner, server):
    page = learner.page
    page.add_init_script("delete Navigator.prototype.clipboard")  # as over plain HTTP
    page.goto(f"{server.url}/share?{MOONS}")
    learner.press("Copy the link")
    learner.sees("Copied")
    link = page.locator("code").inner_text()
    page.get_by_role("radio", name="Report, code").click()
    notes = page.get_by_label("Your notes, for the report")
    notes.press("ControlOrMeta+v")
    assert notes.input_value() == link and link.startswith(f"{server.url}/train?data=moons")
