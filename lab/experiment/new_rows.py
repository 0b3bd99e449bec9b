"""Reading rows that a learner brings after training, by the rules of the file that was trained on."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lab.columns.recipes import Recipe
from lab.columns.spelling import plain
from lab.columns.values import Conversion, convert_columns
from lab.data.dataset import Dataset, Source
from lab.data.new_columns import feature_recipes, gap_notices
from lab.data.own import OwnTable
from lab.data.pretrained import new_feature_rows
from lab.experiment.result import Result
from lab.i18n.text import msg, nmsg
from lab.notices import Notice, UserError, listed
from lab.reading.cells import NUMBER_GAPS, clean
from lab.reading.kinds import kind_of
from lab.reading.table import Reading, Table
from lab.reading.tables import read_raw, read_table, sheet_names
from lab.reading.upload import Upload

_MOST_TITLE_LINES, _MOST_SHEETS = 30, 20


@dataclass(frozen=True, eq=False)
class NewRows:
    """Every row under the header, empty ones included."""

    upload: Upload
    reading: Reading  # as it was asked for, which gives the same rows again
    table: Table


def read_new_rows(upload: Upload, source: Source, dataset: Dataset, sheet: str | None = None) -> NewRows:
    """Without a `sheet`, it takes the one that has the features and the fewest targets filled in."""
    dataset = dataset.in_words
    if dataset.medium == "photos":
        raise UserError(msg("This model looks at pictures, so it cannot predict for the rows of a table."))
    if kind_of(upload) != "table":
        raise UserError(msg("{file} is not a table.", file=upload.name))
    reading = Reading(missing=source.reading.missing if isinstance(source, OwnTable) else None)
    found, refusal = [], None
    for name in [sheet] if sheet else sheet_names(upload)[:_MOST_SHEETS] or [None]:
        try:
            found.append(_read(upload, reading.changed(sheet=name), dataset))
        except UserError as error:
            refusal = refusal or error
    if refusal and not found:
        raise refusal

    def share_with_target(rows: NewRows) -> float:
        name = _names_in(rows.table, [dataset.target]).get(dataset.target)
        return rows.table.cells[name].notna().mean() if name else 0

    return min(found, key=share_with_target)


def _read(upload: Upload, reading: Reading, dataset: Dataset) -> NewRows:
    refusal = None
    for attempt in _readings(upload, reading, dataset):
        try:
            table = read_table(upload, attempt, every_row=True)
            if any(notice.code == "decimal-mark" for notice in table.notices) and dataset.columns:
                attempt = attempt.changed(decimal=_decimal(dataset))
                table = read_table(upload, attempt, every_row=True)
            _feature_cells(table, dataset)
            if texts := _texts_taken_for_numbers(table, dataset):
                table = read_table(upload, attempt, every_row=True, texts=texts)
            return NewRows(upload, attempt, table)
        except UserError as error:
            refusal = error if attempt == reading else refusal
    assert refusal
    raise refusal


def _texts_taken_for_numbers(table: Table, dataset: Dataset) -> frozenset[str]:
    """A few new rows may hold only '1.10' and 'none', which are categories of their own in the training file."""
    written = [name for name, each in _conversions(dataset).items() if each.kind in ("nominal", "ordinal", "text")]
    own_names = _names_in(table, written).values()
    has_na = "NA" in (table.assumed.missing or "")
    return frozenset(name for name in own_names if table.cells[name].dtype == float or has_na)


def _readings(upload: Upload, reading: Reading, dataset: Dataset) -> Iterator[Reading]:
    """The features' names show where the header is, even when the rows are too few to tell."""
    conversions = _conversions(dataset)
    needed = {plain(conversion.source or name) for name, conversion in conversions.items()}

    def by_names(separator: str | None) -> Iterator[Reading]:
        with suppress(UserError):
            raw = read_raw(upload, reading.changed(separator=separator, header_row=0), every_row=True)
            for number, row in enumerate(raw.iloc[:_MOST_TITLE_LINES].to_numpy(), 1):
                if needed <= {plain(clean(str(cell))) for cell in row}:
                    yield reading.changed(separator=separator, header_row=number)
                    return

    if len(needed) == 1:  # under that name alone, each line is one cell, whatever commas and spaces it holds
        yield from by_names("\t")
    yield reading
    for separator in (None,) if reading.sheet else (",", ";", "\t"):
        yield from by_names(separator)


def _recipes(dataset: Dataset, table: Table | None) -> list[Recipe]:
    """Of the new columns to work out. One that the table has without its sources is taken as it is."""
    needed, recipes, every = set(dataset.rows.features), list[Recipe](), feature_recipes(dataset)
    given = set(_names_in(table, [column.name for column in dataset.columns])) if table and every else set()
    for recipe in reversed(every.values()):
        if recipe.name in needed and (recipe.name not in given or given.issuperset(recipe.sources)):
            recipes.insert(0, recipe)
            needed.update(recipe.sources)
    return recipes


def _conversions(dataset: Dataset, table: Table | None = None) -> dict[str, Conversion]:
    """For each column that the features need from the table. Generated data has amounts only."""
    columns, conversions = {column.name: column for column in dataset.columns}, {}
    recipes = _recipes(dataset, table)
    dtypes = dict(dataset.rows.features.dtypes) | {name: float for recipe in recipes for name in recipe.sources}
    for recipe in recipes:
        del dtypes[recipe.name]
    for name, dtype in dtypes.items():
        column = columns.get(name)
        conversion = (column.conversion or Conversion(column.kind)) if column else Conversion("quantitative")
        conversions[name] = replace(conversion, levels=tuple(dtype.categories)) if dtype == "category" else conversion
    return conversions


def _decimal(dataset: Dataset) -> str:
    return next((column.conversion.decimal for column in dataset.columns if column.conversion), ".")


def _names_in(table: Table, names: list[str]) -> dict[str, str]:
    """What the table calls those of the names that it has."""
    given = {plain(name): name for name in reversed(table.cells.columns) if name not in names}
    found = {name: name if name in table.cells else given.get(plain(name)) for name in names}
    return {name: own for name, own in found.items() if own is not None}


def _feature_cells(table: Table, dataset: Dataset) -> dict[str, pd.Series]:
    """Under the training file's names. A list's answers may come as the list, or each in a column of its own."""
    sources = {name: conversion.source or name for name, conversion in _conversions(dataset, table).items()}
    found = _names_in(table, [*sources, *sources.values()])
    if absent := dict.fromkeys(source for name, source in sources.items() if name not in found and source not in found):
        # As plain text, since a file needs the built-in data's English names.
        names = {"missing": listed(map(str, absent)), "present": listed(table.cells, 8)}
        if sheet := table.assumed.sheet:
            raise UserError(
                msg(
                    "The sheet {sheet} has no column called {missing}. It has {present}.",
                    sheet=listed([sheet]),
                    **names,
                )
            )
        raise UserError(msg("The table has no column called {missing}. It has {present}.", **names))
    return {name: table.cells[own].rename(name) for name, own in found.items()}


def features_from(table: Table, dataset: Dataset) -> tuple[pd.DataFrame, list[Notice]]:
    """Columns are matched by name, in any order and letter case, and read as the training rows' were."""
    if dataset.pretrained:
        texts, notices = features_from(table, dataset.in_words)
        return new_feature_rows(dataset.pretrained, texts.iloc[:, 0].tolist()), notices
    conversions, columns, notices = _conversions(dataset, table), {}, list(table.notices)
    if (decimal := table.assumed.decimal) and decimal != _decimal(dataset):
        conversions = {n: replace(c, numbers=replace(c.numbers, decimal=decimal)) for n, c in conversions.items()}
    for name, (values, remarks) in convert_columns(_feature_cells(table, dataset), conversions).items():
        notices += remarks
        if values.dtype == "category":
            unknown = values.cat.categories.difference(conversions[name].levels).tolist()
            markers = [level for level in unknown if level.lower() in NUMBER_GAPS]
            values = values.cat.remove_categories(markers)
            if unknown := [level for level in unknown if level not in markers]:
                text = msg(
                    "{column} has {values}, which the model has never seen. It treats that as no known category.",
                    column=listed([name]),
                    values=listed(unknown),
                )
                notices.append(Notice("unseen-category", "warning", text))
        columns[name] = values
    for recipe in _recipes(dataset, table):
        columns[recipe.name] = recipe.values(columns)
        notices += gap_notices(recipe, columns)
    features = pd.DataFrame({name: columns[name] for name in dataset.rows.features}, copy=False)
    filled = table.cells.notna().any(axis=1)
    if gaps := int((features.isna().any(axis=1) & filled).sum()):
        text = nmsg(
            "{count:,} row has missing values. They are filled in the same way as in training.",
            "{count:,} rows have missing values. They are filled in the same way as in training.",
            gaps,
        )
        notices.append(Notice("gaps", "info", text))
    if not dataset.columns:
        features = features.fillna(dataset.known.features.median())
    return features, [*notices, *_far_values(features, dataset)]


def _far_values(features: pd.DataFrame, dataset: Dataset) -> Iterator[Notice]:
    amounts = features.select_dtypes(float)
    known = dataset.rows.features[amounts.columns]
    low, high = known.min(), known.max()
    reach = 3 * (high - low)
    if len(names := amounts.columns[(amounts.min() < low - reach) | (amounts.max() > high + reach)]):
        text = msg(
            "Some values in {columns} are far from those that the model learned from. "
            "Check the units and the missing values.",
            columns=listed(names),
        )
        yield Notice("far-values", "warning", text)


def predicted(result: Result, features: pd.DataFrame) -> np.ndarray:
    """A block of rows at a time, as all their vectors might not fit in memory."""
    step = result.spec.encoder.rows_at_a_time
    return np.concatenate([result.predict(features.iloc[at : at + step]) for at in range(0, len(features), step)])
