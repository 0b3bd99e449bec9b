"""New columns as the exported script works them out."""

from collections.abc import Mapping
from typing import Any

from lab.data.dataset import Dataset
from lab.data.new_columns import feature_recipes


def script_recipes(
    dataset: Dataset, names: Mapping[str, str], levels: Mapping[str, Mapping[str, str]]
) -> list[dict[str, Any]]:
    """`names` and `levels` say how columns and categories are spelt in the file of rows."""
    return [
        {
            "name": names[name],
            "operation": recipe.operation,
            "first": names[recipe.sources[0]],
            "second": names[recipe.sources[-1]],
            "edges": recipe.edges,
            "levels": list(levels.get(name, {}).values()),
            "from_dates": recipe.source_kind == "date",
        }
        for name, recipe in feature_recipes(dataset).items()
    ]
