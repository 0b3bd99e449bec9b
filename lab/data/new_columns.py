"""A table's new columns: which of them can be made, and what to say about them."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from lab.columns.guess import Guess
from lab.columns.recipes import MOST_RECIPES, Recipe, needed_for
from lab.columns.values import Conversion
from lab.data.columns import ReadColumn
from lab.data.dataset import Column, Dataset, Rows
from lab.i18n.text import Message, joined, msg, nmsg
from lab.notices import Notice, listed


def _from_json(value: object) -> object:
    """As the command line gives it."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        raise ValueError(msg("The list of new columns is damaged or cut short.")) from None


def _checked(recipes: tuple[Recipe, ...]) -> tuple[Recipe, ...]:
    if len(recipes) > MOST_RECIPES:
        raise ValueError(msg("A table can have at most {most} new columns. Remove one first.", most=MOST_RECIPES))
    names = [recipe.name.casefold() for recipe in recipes]
    if twice := [recipe.name for recipe in recipes if names.count(recipe.name.casefold()) > 1]:
        raise ValueError(name_is_taken(twice[-1]))
    return recipes


Recipes = Annotated[tuple[Recipe, ...], BeforeValidator(_from_json), AfterValidator(_checked)]


def name_is_taken(name: str) -> Message:
    return msg("There is already a column called {name}.", name=listed([name]))


def obstacle(recipe: Recipe, guesses: Mapping[str, Guess]) -> Message | None:
    """Why it cannot be made beside those columns, if it cannot."""
    if recipe.name.casefold() in map(str.casefold, guesses):
        return name_is_taken(recipe.name)
    for source in recipe.sources:
        if source not in guesses:
            return msg("There is no column called {column}.", column=listed([source]))
        if guesses[source].kind != recipe.source_kind:
            if recipe.source_kind == "date":
                return msg("{column} does not hold dates.", column=listed([source]))
            return msg("{column} does not hold amounts.", column=listed([source]))
    return None


def recipe_guesses(recipes: Iterable[Recipe], others: Mapping[str, Guess]) -> tuple[dict[str, Guess], list[Notice]]:
    """For those that can be made. The rest wait, and come back if their sources do."""
    guesses, notices = dict(others), []
    for recipe in recipes:
        if reason := obstacle(recipe, guesses):
            finding = msg("The new column {column} cannot be made.", column=listed([recipe.name]))
            notices.append(Notice("new-column-waits", "warning", joined([finding, reason])))
        else:
            conversion = Conversion("nominal" if recipe.levels else "quantitative", recipe.levels, recipe=recipe)
            guesses[recipe.name] = Guess(conversion.kind, recipe.description, conversion=conversion)
    return {name: guess for name, guess in guesses.items() if name not in others}, notices


def read_new_columns(guesses: Mapping[str, Guess], read: Mapping[str, ReadColumn]) -> dict[str, ReadColumn]:
    values, made = {name: each.values for name, each in read.items()}, {}
    for name, guess in guesses.items():
        if guess.conversion and (recipe := guess.conversion.recipe):
            values[name] = recipe.values(values)
            made[name] = ReadColumn(guess, guess.conversion, values[name], list(gap_notices(recipe, values)), False)
    return made


def gap_notices(recipe: Recipe, columns: Mapping[str, pd.Series]) -> Iterator[Notice]:
    """About the gaps that its sources do not have. `columns` holds it and them."""
    lost = columns[recipe.name].isna().to_numpy()
    for source in recipe.sources:
        lost = lost & columns[source].notna().to_numpy()
    if lost.any():
        finding = nmsg(
            "{column} has no value in {count:,} row.",
            "{column} has no value in {count:,} rows.",
            lost.sum(),
            column=listed([recipe.name]),
        )
        no_logarithm = msg("Only numbers above 0 have a logarithm.")
        reasons = {"ratio": msg("You cannot divide by 0."), "log": no_logarithm, "log1p": no_logarithm}
        yield Notice("new-column-gaps", "info", joined([finding, reasons.get(recipe.operation, "")]))


def recipes_of(dataset: Dataset) -> dict[str, Recipe]:
    """In the order of their making. A class challenge may have a new column without its sources, as a plain one."""
    names = {column.name for column in dataset.columns}
    return {
        column.name: recipe
        for column in dataset.columns
        if column.conversion and (recipe := column.conversion.recipe) and names.issuperset(recipe.sources)
    }


def feature_recipes(dataset: Dataset) -> dict[str, Recipe]:
    """Those that the features need."""
    recipes, features = recipes_of(dataset), dataset.rows.features.columns
    sources = needed_for(features, recipes.values())
    return {name: recipe for name, recipe in recipes.items() if name in features or name in sources}


def left_out_sources(dataset: Dataset) -> list[str]:
    """Columns that the model sees only through the new columns that are made from them."""
    sources = (source for recipe in feature_recipes(dataset).values() for source in recipe.sources)
    return [name for name in dict.fromkeys(sources) if name not in dataset.rows.features]


def without_new_features(dataset: Dataset) -> Dataset:
    """For finding copies and groups, so that adding a column moves no row into or out of the test set."""
    features = dataset.rows.features
    new = [name for name in recipes_of(dataset) if name in features]
    if len(new) in (0, features.shape[1]):
        return dataset
    return replace(dataset, rows=Rows(features.drop(columns=new), dataset.rows.targets))


def asked_columns(dataset: Dataset) -> list[Column]:
    """What a new row must give: the features that are not worked out, and the sources of those that are."""
    recipes = feature_recipes(dataset)
    sources = {source for recipe in recipes.values() for source in recipe.sources}
    return [c for c in dataset.columns if c.name not in recipes and (c.role == "feature" or c.name in sources)]


def recomputed(frame: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """The features of rows that hold the `asked_columns`."""
    for recipe in feature_recipes(dataset).values():
        frame = frame.copy(deep=False)
        frame[recipe.name] = recipe.values(frame)
    return frame[dataset.rows.features.columns]


def without_named(pairs: Iterable[tuple[str, object]], names: Collection[str]) -> tuple[tuple[str, object], ...]:
    gone = {name.casefold() for name in names}
    return tuple(pair for pair in pairs if pair[0].casefold() not in gone)
