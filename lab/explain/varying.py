"""Rows in which some columns get other values, and the new columns that are made from those follow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lab.columns.recipes import Recipe, made_from
from lab.data.dataset import Dataset
from lab.data.new_columns import feature_recipes, left_out_sources
from lab.experiment.pipeline import FittedPipeline
from lab.explain.mixing import Mixer, checked

_CELLS_AT_A_TIME = 4_000_000


def cells_of(dataset: Dataset, name: str, positions: np.ndarray) -> pd.Series:
    features, every = dataset.rows.features, dataset.every_column
    return (features if name in features or every is None else every)[name].iloc[positions]


@dataclass(frozen=True, eq=False)
class VariedRows:
    table: pd.DataFrame  # the features, and then the `left_out_sources`
    width: int  # of the features
    recipes: tuple[Recipe, ...]

    @classmethod
    def of(cls, dataset: Dataset, positions: np.ndarray) -> "VariedRows":
        table = dataset.rows.features.iloc[positions]
        if sources := [cells_of(dataset, name, positions).set_axis(table.index) for name in left_out_sources(dataset)]:
            table = pd.concat([table, *sources], axis=1)
        return cls(table, dataset.rows.width, tuple(feature_recipes(dataset).values()))

    @property
    def features(self) -> pd.DataFrame:
        return self.table if self.table.shape[1] == self.width else self.table.iloc[:, : self.width]

    def with_values(self, values: Mapping[str, Any]) -> "VariedRows":
        """Each value is one for all rows, or a list with one for each."""
        table, following = self.table.copy(deep=False), made_from(values, self.recipes)
        for name, value in values.items():
            table[name] = pd.Series(value, table.index, table[name].dtype)
        made: dict[str, pd.Series] = {}
        for recipe in (recipe for recipe in self.recipes if recipe.name in following):
            made[recipe.name] = recipe.values({source: made.get(source, table[source]) for source in recipe.sources})
            if recipe.name in table:
                table[recipe.name] = made[recipe.name].astype(table[recipe.name].dtype)
        return VariedRows(table, self.width, self.recipes)

    def outputs_at(self, pipeline: FittedPipeline, choices: Sequence[tuple[str, list[Any]]]) -> list[np.ndarray]:
        """For each column with its values: the outputs for the first row with each value, then for the next."""
        plain = [(name, values) for name, values in choices if not made_from([name], self.recipes)]
        found = dict(zip(dict(plain), self._mixed(pipeline, plain), strict=True)) if plain else {}
        return [found[name] if name in found else self._recomputed(pipeline, name, values) for name, values in choices]

    def _repeated(self, rows: np.ndarray) -> "VariedRows":
        return VariedRows(self.table.iloc[rows].reset_index(drop=True), self.width, self.recipes)

    def _mixed(self, pipeline: FittedPipeline, choices: list[tuple[str, list[Any]]]) -> list[np.ndarray]:
        """One more row for each value hands it to all the others, so that each row is encoded only once."""
        rows, most = len(self.table), max(len(values) for _name, values in choices)
        table = self._repeated(np.append(np.arange(rows), np.zeros(most, int))).features
        for name, values in choices:
            cells = [*self.table[name], *values, *values[:1] * (most - len(values))]
            table[name] = pd.Series(cells, dtype=table[name].dtype)
        counts = [rows * len(values) for _name, values in choices]
        own = np.concatenate([np.repeat(np.arange(rows), len(values)) for _name, values in choices])
        donors = rows + np.concatenate([np.tile(np.arange(len(values)), rows) for _name, values in choices])
        groups = [(int(place),) for place in table.columns.get_indexer([name for name, _values in choices])]
        taken = np.repeat(np.eye(len(choices), dtype=bool), counts, axis=1)
        return np.split(Mixer(pipeline, table).outputs(own, donors, groups, taken), np.cumsum(counts)[:-1])

    def _recomputed(self, pipeline: FittedPipeline, name: str, values: list[Any]) -> np.ndarray:
        found, step = [], max(1, _CELLS_AT_A_TIME // (self.width * len(values)))
        for rows in np.split(np.arange(len(self.table)), range(step, len(self.table), step)):
            varied = self._repeated(np.repeat(rows, len(values))).with_values({name: values * len(rows)})
            found.append(pipeline.predict(varied.features))
        return checked(np.concatenate(found))
