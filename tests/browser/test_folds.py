from tests.kit import until


def test_folds_fill_in_and_models_are_compared(learner, server):
    learner.page.goto(f"{server.url}/data")
    learner.page.get_by_role("button", name="Moons").click()
    learner.sees("Moons · 320 training")
    learner.go("Cross-validate")
    learner.press("Run 5 folds")
    learner.sees("Mean accuracy")
    learner.press("Fold 3")
    learner.sees("Fold 3: its 80 held-out rows")
    learner.go("Compare")
    learner.press("Run all models")
    until(lambda: learner.page.locator(".tiles img").count() == 8)
