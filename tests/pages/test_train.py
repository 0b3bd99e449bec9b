from tests.kit import edit, experiment, finish


def test_the_train_page_gives_no_verdict_on_another_epoch_than_its_cards(visit):
    finish(visit.workspace, experiment(epochs=20))
    assert "Verdict:" in visit.open("train").text
    visit.workspace.view(3)
    assert "Verdict:" not in visit.settle().text
    visit.workspace.keep()
    name = visit.workspace.result.name
    assert name.endswith("epoch 3")
    assert "Verdict:" in visit.settle().text and f"Run 1: {name}" in visit.open("evaluate").text
    assert f"Each fold trains: {visit.workspace.spec.model_name(3)}." in visit.open("cross_validate").text


def test_bad_typing_is_explained_and_changes_nothing(visit):
    before = visit.workspace.spec
    visit.open("train").unfold()
    visit.app.text_input[0].set_value("many").run()
    assert "'many'" in visit.app.error[0].value and visit.workspace.spec == before


def test_two_settings_are_in_view_and_the_others_are_folded(visit):
    def labels():
        return [node.label for node in visit.app.main if node.type in ("selectbox", "number_input", "text_input")]

    visit.open("train")
    assert labels() == ["Model", "Epochs"]
    visit.unfold()
    assert {"Hidden layers", "Activation"} < set(labels()) and labels().count("Epochs") == 1


def test_a_hard_margin_without_a_solution_offers_a_way_on(visit):
    edit(visit.workspace, experiment("xor", "svm", kernel="linear", hard_margin=True))
    assert "hard margin has no solution" in visit.open("train").text
    assert "are support vectors" in visit.press("Use a soft margin").text
