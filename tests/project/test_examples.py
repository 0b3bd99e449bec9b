import pytest

from lab.notices import UserError
from lab.project import examples as module
from lab.project.examples import ExampleSet, example_of
from lab.project.project import Project


def sentences(**classes):
    return ExampleSet().with_added(example_of(label, text) for label, texts in classes.items() for text in texts)


def contents(examples):
    return {name: "".join(each.text for each in examples.examples if each.label == name) for name in examples.classes}


def digest(text):
    return example_of("", text).digest


def test_a_class_holds_an_example_once_and_says_so():
    present = sentences(a="xy")
    fitting, reasons = present.sorted_out([example_of("a", "x"), example_of("b", "x"), example_of("b", "x")])
    assert [each.label for each in fitting] == ["b"] and "2 examples" in reasons[0]


def test_what_fits_is_kept_at_each_limit(monkeypatch):
    monkeypatch.setitem(module.MOST_IN_A_CLASS, "sentences", 3)
    monkeypatch.setitem(module.MOST_IN_ALL, "sentences", 5)
    full = sentences(a="stuv", b="wxyz")
    assert contents(full) == {"a": "stu", "b": "wx"}
    assert "'a' is full" in sentences(a="stu").sorted_out([example_of("a", "v")])[1][0]
    assert "at most 5" in full.sorted_out([example_of("b", "q")])[1][0]
    with pytest.raises(UserError, match="'a' is full"):
        full.with_moved("b", [digest("w")], "a")
    with pytest.raises(UserError, match="at most 20 classes"):
        ExampleSet(tuple(map(str, range(20)))).with_class("more")


def test_a_moved_frame_keeps_its_recording_and_only_the_named_class_loses_one():
    frames = ExampleSet(("a", "b")).with_added(example_of("a", bytes([n]), "take") for n in range(3))
    moved = frames.with_moved("a", [frames.examples[0].digest], "b")
    assert [(each.label, each.group) for each in moved.examples] == [("a", "take"), ("a", "take"), ("b", "take")]
    assert contents(sentences(a="xy", b="x").without("a", [digest("x")])) == {"a": "y", "b": "x"}


@pytest.mark.parametrize("name", ["", "B", "x" * 41])
def test_a_name_must_be_new_and_fit(name):
    with pytest.raises(UserError):
        sentences(a="x", b="y").with_renamed("a", name)


def test_a_renamed_class_takes_its_fooling_examples_along():
    project = Project(sentences=sentences(a="x", b="y"), fooling_sentences=sentences(a="z"))
    renamed = project.with_renamed_class("sentences", "a", "A")
    assert contents(renamed.sentences) == {"A": "x", "b": "y"} and contents(renamed.fooling_sentences) == {"A": "z"}


def test_opening_saved_work_joins_the_examples_of_both():
    here, saved = Project(sentences=sentences(a="xy")), Project(sentences=sentences(a="yz", b="w"))
    assert contents(here.merged(saved).merged(saved).sentences) == {"a": "xyz", "b": "w"}
