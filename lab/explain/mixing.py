"""Predictions for rows that are put together from two others. This runs on a worker."""

from collections.abc import Sequence
from typing import Any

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


def checked(outputs: np.ndarray) -> np.ndarray:
    if not np.isfinite(outputs).all():
        text = msg(
            "This model's answers are not numbers, so there is nothing to explain. Train it with other settings."
        )
        raise UserError(text)
    return outputs


class Mixer:
    """Encodes the table once and mixes its vectors. Building and encoding each mixed row takes many times as long."""

    def __init__(self, pipeline: FittedPipeline, table: pd.DataFrame) -> None:
        self._pipeline, self._encoder, self._width = pipeline, pipeline.encoder, table.shape[1]
        self._owners = table.columns.get_indexer([feature for feature, _part in self._encoder.origins])
        encoded = self._encoder.encode(table)
        self.own_outputs = checked(pipeline.predict_encoded(encoded))
        inputs = encoded[:, : len(self._owners)]
        self._inputs = inputs if self._encoder.sparse else np.ascontiguousarray(inputs)
        self._row_size = max(self._width, inputs.nnz // len(table)) if self._encoder.sparse else encoded.shape[1]

    def outputs(self, own: np.ndarray, donors: np.ndarray, groups: Sequence[Group], taken: np.ndarray) -> np.ndarray:
        """For the table's rows `own`. Where `taken` (groups, rows) is set, that group comes from the row `donors`."""
        step = max(_FEWEST_ROWS_AT_A_TIME, _CELLS_AT_A_TIME // self._row_size)
        mix = self._sparse if self._encoder.sparse else self._dense
        inputs = [np.flatnonzero(np.isin(self._owners, group)) for group in groups]
        found = [self.own_outputs[:0]]
        for block in (slice(start, start + step) for start in range(0, len(own), step)):
            mixed = mix(own[block], donors[block], inputs, taken[:, block])
            found.append(self._pipeline.predict_encoded(self._encoder.with_products(mixed)))
        return checked(np.concatenate(found))

    def _dense(self, own: np.ndarray, donors: np.ndarray, inputs: list[np.ndarray], taken: np.ndarray) -> np.ndarray:
        mixed = self._inputs.take(own, axis=0)
        for group in np.flatnonzero(taken.any(axis=1)):
            rows = np.flatnonzero(taken[group])
            mixed[np.ix_(rows, inputs[group])] = self._inputs[np.ix_(donors[rows], inputs[group])]
        return mixed

    def _sparse(self, own: np.ndarray, donors: np.ndarray, inputs: list[np.ndarray], taken: np.ndarray) -> Any:
        from_donor = np.zeros((self._width, len(own)), bool)
        for group in np.flatnonzero(taken.any(axis=1)):
            from_donor[np.unique(self._owners[inputs[group]])] |= taken[group]
        kept, given = self._inputs[own], self._inputs[donors]
        for part, is_donor in ((kept, False), (given, True)):
            rows = np.repeat(np.arange(len(own)), np.diff(part.indptr))
            part.data *= from_donor[self._owners[part.indices], rows] == is_donor
        return kept + given
