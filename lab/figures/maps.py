"""A map's layers, drawn with Plotly."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image

from lab.data.dataset import Dataset, Rows
from lab.evaluate.projection import Projection
from lab.evaluate.surface import DecisionSurface
from lab.figures import colours, layers
from lab.figures.base import data_url, figure, literal
from lab.figures.dates import date_ticks, is_date
from lab.figures.layers import MOST_POINTS, Dots, Lines, Shading, thinned
from lab.figures.raster import paint
from lab.i18n.text import _, pattern, translated
from lab.notices import short_names, shortened

_MOST_MARKERS = 400  # a browser spends a third of a millisecond on each
_FEW_RINGS = 100
_MANY_CLASSES = 5  # their legend has no room for more than their names
_OVERSAMPLING = 2.5
_LEGEND_ONLY = np.full((1, 2), np.nan)


def named_ticks(
    dataset: Dataset, projection: Projection, name: str, low: float, high: float
) -> dict[float, str] | None:
    """The dates or categories along an axis, by their positions. None for plain numbers."""
    if is_date(dataset, name):
        return date_ticks(low, high)
    if (levels := projection.levels(name)) or not name:
        return dict(enumerate(short_names(levels, 15).values()))
    return None


def _axis(dataset: Dataset, projection: Projection, name: str, low: float, high: float) -> dict[str, Any]:
    axis = {"range": (low, high), "showgrid": False, "constrain": "domain"}
    if (ticks := named_ticks(dataset, projection, name, low, high)) is None:
        return axis
    return axis | {"tickvals": list(ticks), "ticktext": [literal(label) for label in ticks.values()]}


class Map:
    """Each method adds to `figure`, which starts with the true rule's outline."""

    def __init__(self, dataset: Dataset, projection: Projection, height: int = 430) -> None:
        self._dataset, self._projection, self._amounts = dataset, projection, layers.colour_range(dataset)
        self._hover = "name" if is_date(dataset, projection.across) or is_date(dataset, projection.up) else None
        left, bottom, right, top = projection.box
        shape = {"scaleanchor": "x", "scaleratio": projection.aspect} if projection.aspect else {}
        across, up = translated(projection.across), translated(projection.up)
        titles = short_names([across, up])
        self.figure = figure(
            *(titles[across], titles[up], height),
            xaxis=_axis(dataset, projection, projection.across, left, right),
            yaxis=_axis(dataset, projection, projection.up, bottom, top) | shape | {"constraintoward": "top"},
            showlegend=True,  # also for a single line
            legend={"itemclick": False, "itemdoubleclick": False},  # images cannot be switched off
        )
        self._draw(layers.truth(dataset), projection)

    def surface(self, surface: DecisionSurface | None) -> None:
        if surface:
            self._draw(layers.model(surface, self._amounts), surface.projection)

    def rows(self, rows: Rows, labels: np.ndarray | None = None, part: str = "training") -> None:
        """Coloured by their targets, or by the `labels` that a model gave them."""
        drawn = rows if labels is None else Rows(rows.features, labels)
        groups = layers.dots(self._dataset, self._projection, drawn, part)
        if labels is not None and len(groups) < _MANY_CLASSES:
            groups = [group._replace(name=_("predicted {name}", name=group.name)) for group in groups]
        self.dots(groups)

    def misses(self, rows: Rows, predicted: np.ndarray, surface: DecisionSurface) -> None:
        points, errors = self._projection.place(rows)[:300], (rows.targets - predicted)[:300]
        self._draw([layers.residuals(surface.projection, points, errors, self._amounts)], surface.projection)

    def ring(self, rows: Rows, chosen: np.ndarray, name: str, colour: str) -> None:
        """Of many rows, only those that are drawn get a ring, or they would seem a larger share than they are."""
        many = len(chosen) > _FEW_RINGS
        ringed = np.intersect1d(chosen, thinned(len(rows), MOST_POINTS)) if many else chosen
        size, width = (9, 1) if len(ringed) > _MOST_MARKERS else (13, 1.7) if many else (15, 2)
        style = {"symbol": "circle-open", "size": size, "line": {"width": width}}
        self.marks(
            self._projection.place(rows.take(ringed)),
            pattern("{name} ({rows:,})", name=name, rows=len(chosen)),
            color=colour,
            **style,
        )

    def _draw(self, drawn: Iterable[Shading | Lines], projection: Projection) -> None:
        for layer in drawn:
            if isinstance(layer, Shading):
                self.image(layer.palette[layer.shades], projection)
            else:
                dash = "dot" if layer.dashed else None
                self.lines([layer.points], layer.name, color=layer.colour, width=layer.width, dash=dash)

    def dots(self, groups: Iterable[Dots]) -> None:
        """Many dots become one image, if the axes have a fixed ratio and so cannot stretch it."""
        groups, ratio = [group for group in groups if len(group.points)], self._projection.ratio
        many = sum(len(group.points) for group in groups if isinstance(group.colour, str)) > _MOST_MARKERS
        if as_image := many and self._projection.aspect:
            height = _OVERSAMPLING * (self.figure.layout.height - 90) / max(1, ratio / 3)
            image = Image.new("P", (2 + round(height * ratio), 2 + round(height)), "grey")
            image.info["transparency"] = 0
            paint(image, groups, self._projection, _OVERSAMPLING)
            self.image(image, self._projection)
        labels = short_names((translated(group.name) for group in groups), 60)
        for points, name, colour, symbol, size in groups:
            style = {"color": colour} if isinstance(colour, str) else self._colour_bar(colour)
            self.marks(
                _LEGEND_ONLY if as_image else points, labels[translated(name)], symbol=symbol, size=size, **style
            )

    def _colour_bar(self, shades: np.ndarray) -> dict[str, Any]:
        return {
            "color": np.interp(shades, (0, 255), self._amounts),
            **{"colorscale": list(colours.AMOUNTS), "cmin": self._amounts[0], "cmax": self._amounts[1]},
            "colorbar": {"title": {"text": literal(self._dataset.target)}, "thickness": 10},
            "line": {"width": 0.5, "color": colours.INK},
        }

    def image(self, pixels: np.ndarray | Image.Image, projection: Projection) -> None:
        """RGBA, top row first. The outermost pixels are centred on the box's edges."""
        image = Image.fromarray(pixels) if isinstance(pixels, np.ndarray) else pixels
        left, bottom, right, top = projection.box
        wide, high = (right - left) / (image.width - 1), (top - bottom) / (image.height - 1)
        wide *= 1 + 1e-4 * len(self.figure.layout.images)  # Plotly shows only one of the images with the same box
        self.figure.add_layout_image(
            source=data_url(image),
            **{"xref": "x", "yref": "y", "x": left - wide / 2, "y": top + high / 2},
            **{"sizex": right - left + wide, "sizey": top - bottom + high, "sizing": "stretch", "layer": "below"},
        )

    def marks(self, points: np.ndarray, name: str, **marker: Any) -> None:
        if len(points):
            (x, y), name, opaque = points.T, literal(shortened(translated(name), 60)), {"marker": {"opacity": 1}}
            self.figure.add_scatter(
                x=x, y=y, mode="markers", name=name, marker=marker, unselected=opaque, hoverinfo=self._hover
            )

    def lines(self, lines: list[np.ndarray], name: str, **style: Any) -> None:
        if lines:
            x, y = layers.joined(lines).T
            self.figure.add_scatter(x=x, y=y, mode="lines", name=literal(name), line=style, hoverinfo="skip")


def disagreement_pixels(amounts: np.ndarray, most: float, colour: tuple[int, int, int] = (224, 36, 36)) -> np.ndarray:
    pixels = np.full((*amounts.shape, 4), (*colour, 0), np.uint8)
    pixels[..., 3] = 220 * np.clip(amounts[::-1] / most, 0, 1) if most else 0
    return pixels
