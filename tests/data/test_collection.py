import io

import numpy as np
import pytest
from PIL import Image

from lab.classroom.rows import split_privately
from lab.data.catalog import SOURCES, load
from lab.data.challenge import source_of
from lab.data.collection import PHOTO_SIDE, Collection, Example, shrunk
from lab.experiment.spec import Spec
from lab.experiment.training_data import training_data_for
from lab.models.classical.linear import Linear
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.project.examples import ExampleSet
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.trying.fooling import with_new_examples_added
from tests.kit import cross_validated, examined
from tests.pretrained.kit import collection


def recorded(*recordings, length=6):
    """That many recordings of each class."""
    examples = [
        Example(label=f"class {label}", group=f"{label} {take}", text=f"word{label} take{take} frame{frame}")
        for label, count in enumerate(recordings)
        for take in range(count)
        for frame in range(length)
    ]
    return Spec(Collection(kind="sentences", examples=examples), SplitPlan(), Linear())


def recordings_by_part(spec):
    examples = spec.data.examples
    return [{examples[row].group for row in rows} for rows in spec.parts.parts.values()]


@pytest.mark.parametrize(("count", "expected"), [(1, [1, 0, 0]), (2, [1, 1, 0]), (3, [1, 1, 1]), (28, [18, 4, 6])])
def test_each_class_is_split_by_whole_recordings(count, expected):
    spec = recorded(count, count, count)
    for groups, size in zip(recordings_by_part(spec), expected, strict=True):
        assert sorted(group[0] for group in groups) == sorted("012" * size)
    assert ("one-recording" in {notice.code for notice in spec.notices}) == (count == 1)
    assert examined(spec)[1].title


def test_no_score_comes_from_one_class_alone():
    assert not len(recorded(1, 5).parts.validation)
    spec = recorded(1, 5, 5)
    assert len(spec.parts.validation) and "'class 0'" in spec.parts.notices[0].text


def test_folds_keep_recordings_whole_and_need_two_of_a_class():
    spec = recorded(5, 5)
    groups = spec.split_data.units[spec.parts.outside_test]
    assert all(not set(groups[fold.train]) & set(groups[fold.held_out]) for fold in cross_validated(spec).folds)
    with pytest.raises(UserError, match="two recordings"):
        cross_validated(recorded(1, 1))


def test_an_interval_counts_recordings_and_not_frames():
    assert len(set(recorded(2, 2).groups("validation"))) == 2
    assert recorded(9, 9, length=1).groups("validation") is None


def parts_of(examples, **plan):
    """Each sentence's part."""
    spec = Spec(Collection(kind="sentences", examples=examples.examples), SplitPlan(**plan), Linear())
    return {examples.examples[row].text: part for part, rows in spec.parts.parts.items() for row in rows}


def in_the_studio(*recordings):
    return ExampleSet().with_added(recorded(*recordings).data.examples)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_new_recording_moves_no_other(seed):
    examples = in_the_studio(3, 3)
    for take in range(24):
        before = parts_of(examples, seed=seed)
        new = [Example(label=f"class {take % 2}", group=f"new {take}", text=f"new{take} {n}") for n in range(take + 1)]
        examples = examples.with_added(new)
        assert before.items() <= parts_of(examples, seed=seed).items()


def test_removing_or_moving_examples_moves_no_other():
    examples = in_the_studio(13, 13)
    before = parts_of(examples)
    for start in range(0, 13 * 6, 6):
        recording = [each.digest for each in examples.examples[start : start + 6]]
        for chosen in (recording[:1], recording):
            assert parts_of(examples.without("class 0", chosen)).items() <= before.items()
            assert parts_of(examples.with_moved("class 0", chosen, "class 1")) == before


def test_a_class_fills_a_part_that_it_has_lost_until_a_new_recording_does():
    examples = in_the_studio(4, 4)
    fewer = examples.without("class 0", [each.digest for each in examples.examples if each.group == "0 2"])
    assert parts_of(fewer)["word0 take3 frame0"] == "test"
    after = parts_of(fewer.with_added([Example(label="class 0", text="new")]))
    assert (after["new"], after["word0 take3 frame0"]) == ("test", "training")


def test_a_test_set_that_waits_for_a_second_class_is_not_trained_on():
    assert parts_of(in_the_studio(3, 2))["word0 take2 frame0"] == "validation"
    assert parts_of(in_the_studio(3, 3))["word0 take2 frame0"] == "test"


def test_the_seed_shuffles_and_the_validation_share_moves_no_test_row():
    def tested(**plan):
        return frozenset(text for text, part in parts_of(in_the_studio(18, 18), **plan).items() if part == "test")

    assert len({tested(seed=seed) for seed in range(4)}) == 4
    assert tested(validation=0) == tested(validation=40) == tested()


@pytest.mark.parametrize("count", [1, 2, 3, 9])
def test_examples_that_fooled_the_model_are_trained_on(count):
    new = [each.changed(group=f"new {each.group}", text=f"new {each.text}") for each in recorded(4, 4).data.examples]
    project = Project(sentences=in_the_studio(count, count), fooling_sentences=ExampleSet().with_added(new))
    added = with_new_examples_added(project, "sentences", "fooling_sentences").sentences
    for seed in range(3):
        expected = parts_of(project.sentences, seed=seed) | {each.text: "training" for each in new}
        assert parts_of(added, seed=seed) == expected


def test_a_recording_counts_for_its_commonest_class():
    examples = in_the_studio(2, 2)
    moved = [
        each.changed(label="class 1") if at % 6 == 0 and at < 12 else each for at, each in enumerate(examples.examples)
    ]
    assert parts_of(ExampleSet(examples.classes, tuple(moved))) == parts_of(examples)
    notices = Spec(Collection(kind="sentences", examples=moved), SplitPlan(), Linear()).parts.notices
    assert [notice.code for notice in notices] == ["no-test"]


def test_folds_count_a_recording_for_its_commonest_class():
    spec = recorded(5, 5)
    moved = [each.changed(label="class 1") if at % 6 == 0 else each for at, each in enumerate(spec.data.examples)]
    spec = spec.having(data=spec.data.changed(examples=moved), split=SplitPlan(test=0))
    for fold in training_data_for(spec, FoldPlan(repeats=3)).folds:
        assert {moved[row].group[0] for row in fold.held_out} == {"0", "1"}


@pytest.mark.parametrize("count", [3, 4])
def test_a_challenge_has_every_class_in_training_and_validation(count):
    for _attempt in range(8):
        dealt = split_privately(recorded(count, count).data, SplitPlan(), 1)
        spec = Spec(source_of("Ours", dealt.open_rows), dealt.split, Linear())
        assert set(spec.rows("training").targets) == set(spec.rows("validation").targets) == {0, 1}


def test_a_collection_is_not_split_by_time():
    source, plan = recorded(4, 4).data, SplitPlan(by="time", basis="order")
    with pytest.raises(UserError, match="by time"):
        Spec(source, plan, Linear()).check()


def test_recordings_that_share_an_example_stay_together():
    examples = recorded(4, 4).data.examples
    source = Collection(kind="sentences", examples=[*examples, examples[0].changed(group="0 3")])
    assert load(source).copies[0] == load(source).copies[18]


@pytest.mark.parametrize("examples", [[], [Example(label="a", text="x")], [Example(label="a"), Example(label="b")]])
def test_too_little_is_refused_in_words(examples):
    with pytest.raises(UserError):
        load(collection("sentences", "plain").changed(examples=examples))


def test_a_shrunk_photo_is_upright_and_tells_nothing_of_its_camera():
    photo, exif = Image.new("RGB", (900, 600), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 450, 600))
    exif[0x0112], exif[0x010F] = 6, "A camera maker"  # turned by a quarter
    photo.save(file := io.BytesIO(), "JPEG", exif=exif)
    small = Image.open(io.BytesIO(shrunk(Upload("a.jpg", file.getvalue()))))
    assert small.size == (PHOTO_SIDE, PHOTO_SIDE) and not small.getexif()
    assert (np.argmax(small.getpixel((200, 10))), np.argmax(small.getpixel((10, 200)))) == (0, 2)


@pytest.mark.parametrize("key", ["fruit", "spam"])
def test_built_in_examples_give_their_own_rows(key):
    dataset = load(source := SOURCES[key]())
    assert source.rows_for(dataset.examples[:3]).equals(dataset.rows.features.iloc[:3])
    assert load(SOURCES["penguins"]()).medium is None
