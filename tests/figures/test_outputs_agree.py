"""Plotly, the miniatures, the GIF and the live view all draw the same layers."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

from lab.evaluate.surface import evaluate_grid
from lab.evaluate.view import projection_of
from lab.export.frames import Frames
from lab.figures import colours, layers
from lab.figures.maps import Map
from lab.figures.miniatures import miniature
from lab.live.picture import picture
from lab.live.scene import scene
from tests.kit import experiment, trained


def decoded(address):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGBA"))


def columns_in(pixels, colour):
    """The columns that have this colour in most rows."""
    return np.flatnonzero((pixels[..., :3] == ImageColor.getrgb(colour)).all(axis=2).mean(axis=0) > 0.6)


@pytest.mark.parametrize("data", ["moons", "blobs", "sine", "hills"])
def test_plotly_and_the_live_view_show_the_same_rows_shading_and_lines(data):
    spec = experiment(data, "tree", data_settings={"points": 300})
    pipeline, projection = trained(spec)[0], projection_of(spec.dataset)
    seen = pipeline.view(projection, 2000, spec.decision, None)
    still, moving = scene(spec, projection), picture(pipeline, projection, seen, None)
    drawing = Map(spec.dataset, projection)
    drawing.rows(spec.rows("training"))
    drawing.surface(seen.surface)

    live = [layer for layer in still["lines"] + still["filled"] + moving["lines"] if layer.get("kind") != "miss"]
    for trace, layer in zip(drawing.figure.data, live, strict=True):
        points, shares = projection.shares(np.column_stack([trace.x, trace.y])), layer["points"]
        np.testing.assert_allclose(points[np.isfinite(trace.x)], shares[np.isfinite(shares[:, 0])], atol=1e-6)
        colour = trace.marker.color if trace.mode == "markers" else trace.line.color
        if not isinstance(colour, str):
            colour = np.interp(colour, (trace.marker.cmin, trace.marker.cmax), (0, 255)).round()
        np.testing.assert_array_equal(colour, layer["colour"])
        assert trace.marker.symbol == layer.get("symbol")
        if trace.mode == "lines":
            assert trace.name == layer["kind"]
        elif spec.dataset.classes:
            assert (colour, trace.name) in [tuple(entry[1:3]) for entry in still["legend"]]
    images = [decoded(image.source) for image in drawing.figure.layout.images]
    np.testing.assert_array_equal(images, [] if projection.is_curve else [still["palette"][moving["shades"]]])


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.85])
def test_every_output_puts_the_boundary_at_the_threshold(threshold):
    spec = experiment("xor", "tree")
    pipeline, projection = trained(spec)[0], projection_of(spec.dataset)

    def predict(points):
        probability = projection.shares(points)[:, 0].clip(1e-9, 1 - 1e-9)  # rises from left to right
        return np.log(np.column_stack([1 - probability, probability]))

    surface = evaluate_grid(predict, projection, 2000, (threshold,))
    shading, _ = layers.model(surface, (0, 1))
    assert np.mean(shading.shades < colours.SHADES) == pytest.approx(threshold, abs=0.03)

    drawing = Map(spec.dataset, projection)
    drawing.surface(surface)
    line = drawing.figure.data[-1]
    live = picture(
        pipeline, projection, replace(pipeline.view(projection, 2000, spec.decision, None), surface=surface), None
    )
    small = decoded(miniature(spec.dataset, projection, spec.rows("training"), surface, 420, "#ff00ff"))
    frame = np.asarray(Frames(spec, projection, np.ones((2, 4))).frame(1, surface))[150:600, :740]
    left, *_, right = np.flatnonzero((frame != 255).any(axis=2).all(axis=0))
    found = {
        "plotly": np.nanmean(projection.shares(np.column_stack([line.x, line.y]))[:, 0]),
        "live": np.nanmean(live["lines"][0]["points"][:, 0]),
        "miniature": columns_in(small, "#ff00ff").mean() / 420,
        "gif": (columns_in(frame, colours.INK).mean() - left) / (right - left),
    }
    assert found == pytest.approx(dict.fromkeys(found, threshold), abs=0.01)
