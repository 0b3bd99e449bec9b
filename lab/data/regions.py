"""Points on a map, labelled inside or outside an outline."""

from abc import abstractmethod
from functools import cache
from typing import Any

import numpy as np

from lab.data.dataset import Box, Dataset
from lab.data.generated import Pattern, noise_setting, points_setting
from lab.paths import ASSETS


class Region(Pattern):
    feature_names = ("longitude", "latitude")

    points: int = points_setting(1500)
    noise: float = noise_setting(0.0)

    @property
    @abstractmethod
    def shape(self) -> Any:
        """A shapely polygon or multipolygon."""

    @property
    def class_names(self) -> tuple[str, ...]:
        return ("outside", "inside")

    @property
    def box(self) -> Box:
        return self.shape.bounds

    def rule(self, points: np.ndarray) -> np.ndarray:
        import shapely

        return shapely.contains_xy(self.shape, points)

    def load(self) -> Dataset:
        import shapely

        left, bottom, right, top = self.box
        drawn = self.shape.simplify(max(right - left, top - bottom) / 4000)
        outline = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(drawn))]
        # A degree of longitude shrinks towards the poles.
        aspect = 1 / np.cos(np.radians((bottom + top) / 2))
        return Dataset(self.sample(), "place", self.class_names, self.box, aspect, outline)


@cache
def _singapore() -> Any:
    import geopandas

    return geopandas.read_file(ASSETS / "data" / "singapore.geojson").geometry.iloc[0]


class Singapore(Region):
    key = "singapore"
    title = "Singapore"
    question = "Is a point inside Singapore or outside?"
    teaches = "A ragged coastline that a big network learns, and then grows too sure about."
    credit = (
        "Master Plan 2008 subzones, Urban Redevelopment Authority, dissolved and simplified by 1 m; some planned "
        "reclamation counts as land. From the sg-heatmap package (MIT), which names data.gov.sg "
        "(Singapore Open Data Licence 1.0)."
    )

    @property
    def shape(self) -> Any:
        return _singapore()
