import base64
import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from lab.evaluate.scorer import Scorer
from lab.evaluate.view import projection_of
from lab.figures.colours import class_colour
from lab.figures.dates import date_ticks
from lab.figures.gap import places
from lab.figures.maps import MOST_POINTS, Map
from lab.instruments.evidence import Gap
from tests.kit import experiment


def test_points_drawn_as_one_image_lie_where_their_rows_do():
    dataset = experiment("circles", "tree", data_settings={"points": 600, "noise": 0}).dataset
    drawing = Map(dataset, projection_of(dataset))
    drawing.rows(dataset.rows)
    [laid] = drawing.figure.layout.images
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(laid.source.split(",")[1]))).convert("RGB"))
    across, up = dataset.rows.features.to_numpy().T
    columns = ((across - laid.x) / laid.sizex * pixels.shape[1]).astype(int)
    rows = ((laid.y - up) / laid.sizey * pixels.shape[0]).astype(int)
    assert pixels[rows, columns].tolist() == [list(ImageColor.getrgb(class_colour(c))) for c in dataset.rows.targets]


def test_on_a_thinned_map_rings_keep_their_share_of_the_points():
    dataset = experiment("moons", "tree", data_settings={"points": 15_000}).dataset
    drawing = Map(dataset, projection_of(dataset))
    drawing.ring(dataset.rows, np.arange(1500), "mistakes", "red")
    rings = drawing.figure.data[-1]
    assert rings.name == "mistakes (1,500)" and 0.08 < len(rings.x) / MOST_POINTS < 0.12


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (2021.9, 2024.1, ["2022-01", "2022-07", "2023-01", "2023-07", "2024-01"]),
        (1958.2, 2001.9, ["1960", "1970", "1980", "1990", "2000"]),
        (2022.002, 2022.011, ["2022-01-02", "2022-01-03", "2022-01-04"]),
        (1101, 1650, ["1200", "1300", "1400", "1500", "1600"]),
    ],
)
def test_a_date_axis_shows_dates(low, high, labels):
    ticks = date_ticks(low, high)
    assert list(ticks.values()) == labels and list(ticks) == sorted(ticks)
    assert all(-0.01 < place - int(label[:4]) < 0.51 for place, label in ticks.items())


@pytest.mark.parametrize(
    ("scorer", "gap"),
    [(Scorer("accuracy"), Gap(1, 0.75, 0.5, False)), (Scorer("mae", usual_error=8), Gap(0, 4, 8, False))],
)
def test_the_gaps_scale_is_linear_and_better_is_to_the_right(scorer, gap):
    training, held_out, baseline = places(gap, scorer)
    assert training == 1 and 0 < baseline < 0.2 and held_out == pytest.approx((training + baseline) / 2)
