"""Predictions for rows that are put together from two others. This runs on a worker."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lab.experiment.pipeline import FittedPipeline
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.notices import UserError

Group = tuple[int, ...]  # the places of columns that change together
_CELLS_AT_A_TIME, _FEWEST_ROWS_AT_A_TIME = 400_000, 200


def open_positions(spec: Spec, positions: np.ndarray) -> np.ndarray:
    """Where these rows of the data set are among those that a worker has. It has no test rows."""
    known = spec.parts.outside_test
    assert np.isin(positions, known).all(), "a test row was asked for"
    return np.searchsorted(known, positions)


def features_at(pipeline: FittedPipeline, positions: np.ndarray) -> pd.DataFrame:
    return pipeline.training_data.rows.take(positions).features


def holds_amounts(table: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind == "f" for dtype in table.dtypes])


def checked(outputs: np.ndarray) -> np.ndarray:
    if not np.isfinite(outputs).all():
        text = msg(
            "This model's answers are not numbers, so there is nothing to explain. Train it with other settings."
        )
        raise UserError(text)
    return outputs


class Mixer:
    """Works on arrays and builds one frame for many rows, as pandas takes long to change a frame."""

    def __init__(self, pipeline: FittedPipeline, table: pd.DataFrame) -> None:
        self._pipeline, self._names = pipeline, table.columns
        is_amount = holds_amounts(table)
        self._amount_places = np.flatnonzero(is_amount)
        self._amounts = np.ascontiguousarray(table.iloc[:, self._amount_places].to_numpy(float).T)
        self._others = {int(place): table.iloc[:, place].array for place in np.flatnonzero(~is_amount)}
        self._order = np.argsort([*self._amount_places, *self._others])
        self._amount_line = np.where(is_amount, np.cumsum(is_amount) - 1, -1)

    def outputs(self, own: np.ndarray, donors: np.ndarray, groups: Sequence[Group], taken: np.ndarray) -> np.ndarray:
        """For the table's rows `own`. Where `taken` (groups, rows) is set, that group comes from the row `donors`."""
        step = max(_FEWEST_ROWS_AT_A_TIME, _CELLS_AT_A_TIME // len(self._names))
        blocks = (slice(start, start + step) for start in range(0, len(own), step))
        frames = (self._frame(own[block], donors[block], groups, taken[:, block]) for block in blocks)
        return checked(np.concatenate([self._pipeline.predict(frame) for frame in frames]))

    def _frame(self, own: np.ndarray, donors: np.ndarray, groups: Sequence[Group], taken: np.ndarray) -> pd.DataFrame:
        amounts, sources = self._amounts.take(own, axis=1), dict.fromkeys(self._others, own)
        for place in np.flatnonzero(taken.any(axis=1)):
            source, columns = np.where(taken[place], donors, own), np.array(groups[place])
            lines = self._amount_line[columns]
            amounts[lines[lines >= 0]] = self._amounts[lines[lines >= 0]].take(source, axis=1)
            sources |= dict.fromkeys(columns[lines < 0].tolist(), source)
        frame = pd.DataFrame(amounts.T, columns=self._names[self._amount_places], copy=False)
        if not sources:
            return frame
        others = {self._names[place]: self._others[place].take(source) for place, source in sources.items()}
        return pd.concat([frame, pd.DataFrame(others, copy=False)], axis=1).iloc[:, self._order]
