"""From an upload with several rows a person to an adopted model."""

from lab.data.catalog import SOURCES


def test_an_upload_is_scored_on_new_people_and_a_search_finds_a_model(learner, server, tmp_path):
    SOURCES["voices"].cells().to_csv(path := tmp_path / "voices.csv", index=False)
    page = learner.page
    page.goto(f"{server.url}/data")
    page.get_by_role("radio", name="Your own").click()
    page.locator("input[type=file]").first.set_input_files(path)
    learner.press("diagnosis")
    learner.sees("scores your model on new people only")
    learner.go("Split")
    learner.sees("on people it has seen")
    learner.go("Compare")
    learner.pick("Which mistake is worse?", "A wrong order")
    page.get_by_role("radio", name="Find the best").click()
    learner.press("Find the best model for me")
    learner.sees("on the folds that chose it")
    learner.calm()
    learner.button("Use this model").first.click()
    learner.sees("In use")
    learner.go("Train")
    learner.sees("Validation AUC")
