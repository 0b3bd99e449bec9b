"""Points that the learner draws."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field

from lab.data.dataset import Dataset, Rows, Source
from lab.data.generated import Pattern
from lab.i18n.text import msg
from lab.notices import UserError
from lab.settings import setting

FEWEST_POINTS, MOST_POINTS = 4, 5000
_ERASER_RADIUS = 0.09
_Coordinate = Annotated[float, Field(ge=-1, le=1)]
_START = tuple(
    (sign * x, sign * y, int(sign > 0))
    for x, y in ((0.6, 0.3), (0.4, 0.55), (0.7, 0.6), (0.35, 0.2), (0.55, 0.05))
    for sign in (-1, 1)
)


class Drawing(Source):
    key, title, category = "drawing", msg("Draw your own"), Pattern.category
    question = msg("Can a model follow a pattern of your own?")
    teaches = msg("Draw and erase points on the Train page, and watch the model change.")
    credit = msg("Drawn by you.")

    classes: int = setting(
        3, msg("Classes"), msg("How many colours to draw with."), low=2, high=6, stops=range(2, 7), place="shown"
    )
    marks: tuple[tuple[_Coordinate, _Coordinate, Annotated[int, Field(ge=0, le=5)]], ...] = setting(
        _START, msg("Drawn points"), msg("The place and the class of each point."), place="internal"
    )

    def load(self) -> Dataset:
        marks = np.array([mark for mark in self.marks if mark[2] < self.classes]).reshape(-1, 3)
        rows = Rows(pd.DataFrame(marks[:, :2], columns=["x", "y"]), marks[:, 2].astype(np.int64))
        # The keys are hashes of the coordinates, so that a new point does not reshuffle the others.
        shuffle_keys = pd.util.hash_pandas_object(rows.features, index=False).to_numpy()
        names = tuple("ABCDEF"[: self.classes])
        return Dataset(
            rows, "class", names, (-1, -1, 1, 1), aspect=1, positive=self.classes - 1, shuffle_keys=shuffle_keys
        )

    def with_stroke(self, points: np.ndarray, label: int | None) -> Self:
        """With points of that class added, or, for None, with all points near these erased."""
        places = np.clip(points, -1, 1).round(3).reshape(-1, 2)
        if label is None:
            distances = np.linalg.norm(np.array(self.marks)[:, None, :2] - places, axis=2).min(axis=1, initial=np.inf)
            marks = tuple(
                mark for mark, distance in zip(self.marks, distances, strict=True) if distance > _ERASER_RADIUS
            )
        else:
            marks = (*self.marks, *((x, y, min(label, self.classes - 1)) for x, y in places.tolist()))
        if len(marks) < FEWEST_POINTS:
            text = msg(
                "A drawing needs at least {least} points. Draw more before you erase these.", least=FEWEST_POINTS
            )
            raise UserError(text)
        if len(marks) > MOST_POINTS:
            raise UserError(msg("A drawing can have at most {most:,} points. Erase some first.", most=MOST_POINTS))
        return self.changed(marks=marks)
