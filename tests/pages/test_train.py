from tests.kit import edit, experiment, finish


def test_the_train_page_gives_no_verdict_on_another_epoch_than_its_cards(visit):
    finish(visit.workspace, experiment(epochs=20))
    assert "Verdict:" in visit.open("train").text
    visit.workspace.view(3)
    assert "Verdict:" not in visit.settle().text
    visit.workspace.keep()
    assert "Verdict:" in visit.settle().text and "Run 1: Network 64-32, epoch 3" in visit.open("evaluate").text
    assert "Each fold trains: Network 64-32, epoch 3." in visit.open("cross_validate").text


def test_bad_typing_is_explained_and_changes_nothing(visit):
    before = visit.workspace.spec
    visit.app.text_input[0].set_value("many").run()
    assert "The layers cannot be 'many'" in visit.text and visit.workspace.spec == before


def test_a_hard_margin_without_a_solution_offers_a_way_on(visit):
    edit(visit.workspace, experiment("xor", "svm", kernel="linear", hard_margin=True))
    assert "hard margin has no solution" in visit.open("train").text
    assert "are support vectors" in visit.press("Use a soft margin").text
