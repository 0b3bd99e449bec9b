"""The rows that a model got wrong, as a table."""

import numpy as np
import pandas as pd

from lab.columns.selection import GridColumn
from lab.data.row_names import row_names
from lab.experiment.result import Result
from lab.i18n.text import msg


def mistakes(result: Result, part: str) -> np.ndarray:
    """Places in that part. An amount is hardly ever exactly right, so for regression they are all its rows."""
    spec, outputs = result.spec, result.outputs(part)
    if not spec.dataset.classes:
        return np.arange(len(outputs))
    return np.flatnonzero(spec.decision.labels(outputs) != spec.rows(part).targets)


def answer_table(result: Result, part: str, places: np.ndarray) -> tuple[list[GridColumn], int]:
    """Those rows' names, answers and cells. The number is the place of the column that ranks the worst first."""
    dataset, positions = result.spec.dataset, result.spec.parts.parts[part][places]
    names = row_names(result.spec.data, dataset)
    columns = [GridColumn(msg("Row"), pd.Series(names.numbers[positions]), "id")]
    if names.ids is not None:
        columns.append(
            GridColumn(msg("File") if dataset.paths else str(names.ids.name), names.ids.iloc[positions], "id")
        )
    columns += (_classes if dataset.classes else _amounts)(result, part, places)
    worst = len(columns) - 1
    if dataset.every_column is not None:
        shown = [
            each for each in dataset.columns if each.role != "target" and each.name != getattr(names.ids, "name", None)
        ]
        cells = dataset.every_column.iloc[positions]
        columns += [
            GridColumn(each.name, cells[each.name], "date" if each.kind == "date" else "plain")
            for each in sorted(shown, key=lambda each: each.kind != "text")
        ]
    elif dataset.medium == "sentences":
        columns.append(GridColumn(msg("Text"), pd.Series([dataset.examples[at] for at in positions], dtype="str")))
    elif not dataset.medium:
        columns += [GridColumn(name, cells) for name, cells in dataset.rows.features.iloc[positions].items()]
    return columns, worst


def _classes(result: Result, part: str, places: np.ndarray) -> list[GridColumn]:
    spec, outputs = result.spec, result.outputs(part)[places].astype(float)
    said, classes = spec.decision.labels(outputs), pd.Index(spec.dataset.classes, dtype="str")
    is_said = np.arange(len(classes)) == said[:, None]
    if spec.model.gives_probabilities:
        sure = GridColumn(msg("Confidence"), pd.Series(np.exp(outputs[is_said])), "percent")
    else:
        lead = outputs[is_said] - np.where(is_said, -np.inf, outputs).max(axis=1)
        sure = GridColumn(msg("Confidence (decision value)"), pd.Series(lead.round(3)))
    return [
        GridColumn(
            msg("Actual"),
            pd.Series(pd.Categorical.from_codes(spec.rows(part).targets[places], classes)),
            classes=spec.dataset.classes,
        ),
        GridColumn(msg("Predicted"), pd.Series(pd.Categorical.from_codes(said, classes)), classes=spec.dataset.classes),
        sure,
    ]


def _amounts(result: Result, part: str, places: np.ndarray) -> list[GridColumn]:
    actual, predicted = result.spec.rows(part).targets[places], result.outputs(part)[places].astype(float)
    return [
        GridColumn(msg("Actual"), pd.Series(actual)),
        GridColumn(msg("Predicted"), pd.Series(predicted)),
        GridColumn(msg("Predicted minus actual"), pd.Series(predicted - actual)),
        GridColumn(msg("Size of the miss"), pd.Series(abs(predicted - actual))),
    ]
