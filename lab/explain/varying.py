"""Rows in which some columns get other values, and the new columns that are made from those follow."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lab.columns.recipes import Recipe, made_from
from lab.data.dataset import Dataset
from lab.data.new_columns import feature_recipes


def left_out_sources(dataset: Dataset) -> list[str]:
    """Columns that the model sees only through the new columns that are made from them."""
    sources = (source for recipe in feature_recipes(dataset).values() for source in recipe.sources)
    return [name for name in dict.fromkeys(sources) if name not in dataset.rows.features]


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
        return self.table.iloc[:, : self.width]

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

    def at_each_value(self, name: str, values: list[Any]) -> pd.DataFrame:
        """The features of the first row with each of the values, then the second, and so on."""
        repeated = self.table.iloc[np.repeat(np.arange(len(self.table)), len(values))].reset_index(drop=True)
        return VariedRows(repeated, self.width, self.recipes).with_values({name: values * len(self.table)}).features
