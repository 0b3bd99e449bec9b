"""Rows in which some columns get other values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd


def with_values(rows: pd.DataFrame, values: Mapping[str, Any]) -> pd.DataFrame:
    """Each value is one for all rows, or a list with one for each."""
    changed = rows.copy(deep=False)
    for name, value in values.items():
        changed[name] = pd.Series(value, rows.index, rows[name].dtype)
    return changed


def at_each_value(rows: pd.DataFrame, name: str, values: list[Any]) -> pd.DataFrame:
    """The first row with each of the values, then the second, and so on."""
    repeated = rows.iloc[np.repeat(np.arange(len(rows)), len(values))].reset_index(drop=True)
    return with_values(repeated, {name: values * len(rows)})
