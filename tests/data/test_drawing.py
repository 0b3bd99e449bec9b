import numpy as np
import pandas as pd
import pytest

from lab.data.drawing import Drawing
from lab.notices import UserError
from tests.kit import experiment

DRAWING = Drawing().with_stroke(np.random.default_rng(0).uniform(-1, 1, (40, 2)), 1)


def parts(drawing):
    return {part: rows.tolist() for part, rows in experiment(drawing).parts.parts.items()}


def test_a_moved_point_stays_in_its_part():
    moved = DRAWING
    for index, place in ((12, (0.1, 0.1)), (12, (2, -0.5004)), (30, (0.3, 0.3)), (3, (-0.9, 0))):
        moved = moved.with_moved(index, np.array(place))
    assert moved.marks[12] == (1, -0.5, 1) and moved.nearest(np.array([0.99, -0.5])) == 12
    assert parts(moved) == parts(DRAWING)


def test_a_moved_point_keeps_its_key_when_an_earlier_one_is_erased():
    moved = DRAWING.with_moved(49, np.array([1, 1]))
    erased = moved.with_stroke(np.array(moved.marks[0][:2]), None)
    assert len(erased.marks) < 50 and erased.load().shuffle_keys[-1] == DRAWING.load().shuffle_keys[-1]


def test_a_drawing_without_moves_is_stored_and_split_as_it_always_was():
    dataset = DRAWING.load()
    assert set(DRAWING.model_dump()) == {"classes", "marks"}
    assert (dataset.shuffle_keys == pd.util.hash_pandas_object(dataset.rows.features, index=False)).all()


def test_a_hidden_class_is_never_the_nearest():
    drawing = Drawing().with_stroke(np.array([0.6, 0.31]), 2).changed(classes=2)
    assert drawing.marks[drawing.nearest(np.array([0.6, 0.31]))] == (0.6, 0.3, 1)


def test_the_eraser_takes_what_it_may_and_then_says_why_it_stops():
    everywhere = np.array(Drawing().marks)[:, :2]
    fewest = Drawing().with_stroke(everywhere, None)
    assert len(fewest.marks) == 4
    assert fewest.with_stroke(np.array([0, 1]), None) == fewest
    with pytest.raises(UserError, match="at least 4 points"):
        fewest.with_stroke(everywhere, None)


def test_a_change_to_a_drawing_is_told_without_its_coordinates():
    before, point = experiment("drawing"), np.array([[0.1, 0.2]])
    assert before.having(data=before.data.with_stroke(point, 0)).differences(before) == ["Drawn points: 10 → 11"]
    assert before.having(data=before.data.with_moved(0, point)).differences(before) == [
        "the places of the drawn points"
    ]
