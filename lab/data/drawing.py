"""Points that the learner draws."""

from operator import not_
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
    # Left out when empty, so that a drawing keeps the checksum by which released links name it.
    first_places: Annotated[tuple[tuple[int, _Coordinate, _Coordinate], ...], Field(exclude_if=not_)] = setting(
        (),
        msg("Moved points"),
        msg("The number of each point that was moved, and where it was drawn."),
        place="internal",
    )

    def load(self) -> Dataset:
        marks = np.array([self.marks[index] for index in self._shown]).reshape(-1, 3)
        rows = Rows(pd.DataFrame(marks[:, :2], columns=["x", "y"]), marks[:, 2].astype(np.int64))
        # The keys are hashes of where each point was drawn, so that a new or moved point reshuffles nothing.
        first = {index: (x, y) for index, x, y in self.first_places}
        drawn = np.array([first.get(index, self.marks[index][:2]) for index in self._shown]).reshape(-1, 2)
        shuffle_keys = pd.util.hash_pandas_object(pd.DataFrame(drawn), index=False).to_numpy()
        names = tuple("ABCDEF"[: self.classes])
        return Dataset(
            rows, "class", names, (-1, -1, 1, 1), aspect=1, positive=self.classes - 1, shuffle_keys=shuffle_keys
        )

    @property
    def _shown(self) -> list[int]:
        return [index for index, mark in enumerate(self.marks) if mark[2] < self.classes]

    def nearest(self, point: np.ndarray) -> int:
        """The place in `marks` of the nearest point that is shown."""
        shown = self._shown
        return shown[np.linalg.norm(np.array(self.marks)[shown, :2] - np.ravel(point), axis=1).argmin()]

    def with_moved(self, index: int, point: np.ndarray) -> Self:
        """The point stays in its part of the split."""
        (x, y), (old_x, old_y, label) = _places(point)[0].tolist(), self.marks[index]
        was_moved = any(each[0] == index for each in self.first_places)
        return self.changed(
            marks=(*self.marks[:index], (x, y, label), *self.marks[index + 1 :]),
            first_places=self.first_places if was_moved else (*self.first_places, (index, old_x, old_y)),
        )

    def with_stroke(self, points: np.ndarray, label: int | None) -> Self:
        """With points of that class added, or, for None, with the points near these erased."""
        if label is None:
            return self._erased(_places(points))
        marks = (*self.marks, *((x, y, min(label, self.classes - 1)) for x, y in _places(points).tolist()))
        if len(marks) > MOST_POINTS:
            raise UserError(msg("A drawing can have at most {most:,} points. Erase some first.", most=MOST_POINTS))
        return self.changed(marks=marks)

    def _erased(self, places: np.ndarray) -> Self:
        """The nearest go first, as many as may."""
        distances = np.linalg.norm(np.array(self.marks)[:, None, :2] - places, axis=2).min(axis=1, initial=np.inf)
        touched, spare = int((distances <= _ERASER_RADIUS).sum()), len(self.marks) - FEWEST_POINTS
        if touched and spare < 1:
            raise UserError(msg("The eraser stopped. A drawing needs at least {least} points.", least=FEWEST_POINTS))
        kept = np.sort(np.argsort(distances, kind="stable")[max(0, min(touched, spare)) :]).tolist()
        new_index = {old: new for new, old in enumerate(kept)}
        return self.changed(
            marks=tuple(self.marks[index] for index in kept),
            first_places=tuple((new_index[index], x, y) for index, x, y in self.first_places if index in new_index),
        )


def _places(points: np.ndarray) -> np.ndarray:
    return np.clip(points, -1, 1).round(3).reshape(-1, 2)
