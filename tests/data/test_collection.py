import io

import numpy as np
import pytest
from PIL import Image

from lab.data.catalog import SOURCES, load
from lab.data.collection import PHOTO_SIDE, Collection, Example, shrunk
from lab.experiment.spec import Spec
from lab.models.classical.linear import Linear
from lab.notices import UserError
from lab.prepare.split import SplitPlan
from lab.reading.upload import Upload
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


@pytest.mark.parametrize(("count", "expected"), [(1, [1, 0, 0]), (2, [1, 1, 0]), (3, [1, 1, 1]), (25, [16, 4, 5])])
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


def test_a_new_example_moves_few_others():
    before, after = (recordings_by_part(recorded(count, 40, length=1)) for count in (40, 41))
    assert len(before[2] - after[2]) <= 1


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
