"""Points on a map, labelled inside or outside an outline."""

import gzip
import io
from abc import abstractmethod
from difflib import get_close_matches
from functools import cache
from typing import Any

import numpy as np
import shapely
from pydantic import field_validator

from lab.data.credits import credited
from lab.data.dataset import Box, Dataset
from lab.data.generated import Pattern, noise_setting, points_setting
from lab.i18n.text import joined, msg
from lab.notices import Fix, Notice, listed
from lab.paths import ASSETS
from lab.reading.outlines import Outline, outline_of
from lab.settings import setting


class Region(Pattern):
    points: int = points_setting(1500)
    noise: float = noise_setting(0.0)

    @property
    @abstractmethod
    def outline(self) -> Outline: ...

    @property
    def feature_names(self) -> tuple[str, ...]:
        return ("x", "y") if self.outline.flat else ("longitude", "latitude")

    @property
    def class_names(self) -> tuple[str, ...]:
        return ("outside", "inside")

    @property
    def box(self) -> Box:
        return self.outline.shape.bounds

    def rule(self, points: np.ndarray) -> np.ndarray:
        return shapely.contains_xy(self.outline.shape, points)

    def load(self) -> Dataset:
        left, bottom, right, top = self.box
        drawn = self.outline.shape.simplify(max(right - left, top - bottom) / 4000)
        outline = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(drawn))]
        # A degree of longitude shrinks towards the poles.
        aspect = 1 if self.outline.flat else 1 / np.cos(np.radians((bottom + top) / 2))
        return Dataset(self.sample(), "place", self.class_names, self.box, aspect, outline, self.outline.notices)


@cache
def _singapore() -> Outline:
    """Read without geopandas, whose import would delay the first page."""
    return outline_of(shapely.from_geojson((ASSETS / "data" / "singapore.geojson").read_bytes()))


@cache
def _countries() -> Any:
    """A GeoSeries by name."""
    import geopandas

    data = gzip.decompress((ASSETS / "data" / "countries.geojson.gz").read_bytes())
    return geopandas.read_file(io.BytesIO(data)).set_index("name").geometry


@cache
def _country(name: str) -> Outline:
    return outline_of(_countries().loc[[name]].to_numpy())


def swap_notices(outline: Outline) -> list[Notice]:
    """If the outline makes more sense with its two coordinates the other way round."""
    point = outline.shape.representative_point()
    left, bottom, right, top = outline.shape.bounds
    if max(abs(left), abs(right)) > 90 or max(abs(bottom), abs(top)) > 180:
        return []
    if not outline.flat and len(_countries().sindex.query(outline.shape.envelope, "intersects")):
        return []
    lands = _countries().index[_countries().sindex.query(shapely.Point(point.y, point.x), "dwithin", distance=0.1)]
    if not outline.flat and not len(lands):
        return []
    where = msg("The other way round, this outline lies in {country}.", country=lands[0]) if len(lands) else ""
    fix = Fix(msg("Swap latitude and longitude"), "data", {"swapped": True})
    text = joined([msg("Latitude and longitude seem to be swapped. A map file must give the longitude first."), where])
    return [Notice("swapped-coordinates", "warning", text, (fix,))]


class Singapore(Region):
    key = "singapore"
    title = msg("Singapore")
    question = msg("Is a point inside Singapore or outside?")
    teaches = msg("A big network can learn this uneven coast. If it trains for too long, it becomes too sure.")
    credit = credited(
        "Contains information from the Urban Redevelopment Authority's Master Plan 2008 subzones, from data.gov.sg by "
        "way of sg-heatmap, made available under the Singapore Open Data Licence version 1.0 "
        "(data.gov.sg/open-data-licence).",
        msg("This is not an official map. Its zones are merged and simplified by 1 m. Some planned land is included."),
    )

    @property
    def outline(self) -> Outline:
        return _singapore()


class Country(Region):
    key = "country"
    title = msg("Any country")
    question = msg("Is a point inside the country or outside?")
    teaches = msg("Some outlines are easy and some are not. Try Egypt, then Indonesia.")
    credit = msg("Made with Natural Earth (public domain), from the world-atlas package.")

    country: str = setting(
        "Italy",
        msg("Country"),
        msg("The country whose outline the model learns."),
        choices=lambda: sorted(set(_countries().index)),
        place="shown",
    )

    @field_validator("country")
    @classmethod
    def _known(cls, typed: str) -> str:
        names = {name.casefold(): name for name in _countries().index}
        if typed.casefold() not in names:
            containing = [name for key, name in names.items() if typed.casefold() in key]
            near = containing or get_close_matches(typed, names.values())
            hint = msg("Did you mean {names}?", names=listed(near)) if near else ""
            raise ValueError(joined([msg("There is no country called {name}.", name=repr(typed)), hint]))
        return names[typed.casefold()]

    @property
    def name(self) -> str:
        return self.country

    @property
    def identity(self) -> object:
        return self.country, self.seed

    @property
    def outline(self) -> Outline:
        return _country(self.country)
