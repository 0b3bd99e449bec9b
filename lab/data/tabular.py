"""From a table and the learner's choices about its columns to labelled rows."""

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
import pandas as pd

from lab.caches import weak_key_cache
from lab.columns.guess import MOST_CLASSES, Guess, guess_answers, guess_kind
from lab.columns.recipes import Recipe, made_from, needed_for
from lab.columns.spelling import is_no_answer
from lab.columns.targets import guess_task, guessed_targets
from lab.columns.values import UNTICKED, Kind, are_costly, as_kind, sample_of
from lab.data.columns import (
    ReadColumn,
    costly_part,
    mark_placeholders,
    mark_zeros,
    read_columns,
    rewritten_notices,
    scale_notices,
    spelling_notices,
)
from lab.data.dataset import Column, Dataset, Rows, Shelf, Source, class_notices, with_copies
from lab.data.new_columns import (
    Recipes,
    obstacle,
    read_new_columns,
    recipe_guesses,
    without_named,
    without_new_features,
)
from lab.i18n.text import Message, joined, msg, nmsg
from lab.notices import Fix, Notice, UserError, listed, numbered_apart
from lab.prepare.words import BagOfWords, Counting
from lab.reading.isolation import on_a_worker
from lab.reading.table import Table
from lab.settings import Task, setting

_CHECK_SEPARATOR = msg(
    "Check the sign between the cells (the separator), where the Data page shows how the file is read."
)
_SEVERAL_CELLS = re.compile(r"([,;|])\S.*\1\S")
_MOST_PARTS = 3  # into which a wrong separator cuts a row
_POSITIVE_WORDS = ("1", "yes", "y", "true", "t", "positive", "spam")


@weak_key_cache
def _guesses(table: Table) -> dict[str, Guess]:
    written = costly_part(table)
    guesses = _guess_kinds_on_a_worker(written) if written else {}
    guesses |= _guess_kinds(table, skipped=guesses)
    return {str(name): guesses[name] for name in table.cells}


@on_a_worker
def _guess_kinds_on_a_worker(table: Table) -> dict[str, Guess]:
    return _guess_kinds(table)


def _declared_scale(levels: tuple[str, ...]) -> Guess:
    steps = tuple(level for level in levels if not is_no_answer(level))
    return Guess(
        "ordinal",
        msg("The data's source gives these values an order."),
        order=steps,
        has_way_out=len(steps) < len(levels),
    )


def _guess_kinds(table: Table, skipped: Collection[str] = ()) -> dict[str, Guess]:
    decimal = table.assumed.decimal or "."
    return {
        str(name): _declared_scale(table.orders[name])
        if name in table.orders
        else guess_kind(cells, table.declared.get(str(name)), decimal)
        for name, cells in table.cells.items()
        if name not in skipped
    }


@weak_key_cache
def _answers(table: Table) -> dict[str, list[Guess]]:
    """For each column of lists, filled in as they are needed."""
    return {}


@on_a_worker
def _guess_answers_on_a_worker(lists: dict[str, pd.Series]) -> dict[str, list[Guess]]:
    return _guess_answers(lists)


def _guess_answers(lists: dict[str, pd.Series]) -> dict[str, list[Guess]]:
    return {name: guess_answers(cells) for name, cells in lists.items()}


def _answer_columns(table: Table, guesses: dict[str, Guess]) -> dict[str, Guess]:
    known, lists = _answers(table), [n for n, guess in guesses.items() if guess.kind == "list" and not guess.left_out]
    if new := [name for name in lists if name not in known]:
        cells = {name: table.cells[name] for name in new}
        known.update(_guess_answers_on_a_worker(cells) if are_costly(cells.values()) else _guess_answers(cells))
    answers = [answer for name in lists for answer in known[name]]
    names = numbered_apart(
        [*guesses, *(f"{each.source}: {each.conversion.answer}" for each in answers if each.conversion)]
    )
    return dict(zip(names[len(guesses) :], answers, strict=True))


def _matched(name: str, names: Collection[str]) -> str | None:
    return name if name in names else {each.casefold(): each for each in names}.get(" ".join(name.casefold().split()))


def _column(name: str, names: Collection[str]) -> str:
    if (match := _matched(name, names)) is None:
        raise UserError(
            msg(
                "There is no column called {column}. The columns are {columns}.",
                column=listed([name]),
                columns=listed(names, 30),
            )
        )
    return match


def _overruled(guesses: dict[str, Guess], kinds: Iterable[tuple[str, Kind | Literal["ignored"]]]) -> dict[str, Guess]:
    chosen = {}
    for name, kind in kinds:
        if match := _matched(name, guesses):
            guess = replace(guesses[match], reason=msg("This kind was chosen by hand."))
            kind = kind if kind == "ignored" or not guess.source else "nominal"
            chosen[match] = (
                replace(guess, left_out="chosen") if kind == "ignored" else replace(guess, kind=kind, left_out="")
            )
    return guesses | chosen


def _has_text(source: "Tabular", task: Task) -> bool:
    return any(guess.kind == "text" and not guess.left_out for guess in source.guesses().values())


class Tabular(Source):
    category: ClassVar[Shelf] = "tables"
    zeros_are_checked: ClassVar[bool] = True

    target: str = setting("", msg("Target"), msg("The column to predict."), place="internal")
    task: Task | None = setting(None, msg("Task"), msg("Whether the target is a class or an amount."), place="internal")
    kinds: tuple[tuple[str, Kind | Literal["ignored"]], ...] = setting(
        (), msg("Kinds of column"), msg("The kinds that differ from the lab's guess."), place="internal"
    )
    orders: tuple[tuple[str, tuple[str, ...]], ...] = setting(
        (), msg("Orders"), msg("The values of ordered columns, from low to high."), place="internal"
    )
    trusted: tuple[str, ...] = setting(
        (), msg("Brought back"), msg("Columns that stay although they seem to give the target away."), place="internal"
    )
    new_columns: Recipes = setting(
        (), msg("New columns"), msg("Columns that are worked out from other columns."), place="internal"
    )
    placeholders_are_gaps: bool = setting(
        True,
        msg("Read codes for 'no answer' as missing"),
        msg("A number such as -999, or 'Prefer not to say' on a scale, then counts as a missing value."),
    )
    codes_are_gaps: tuple[str, ...] = setting(
        (),
        msg("Codes are missing values"),
        msg("Columns in which a number such as 99 means 'no answer'."),
        place="internal",
    )
    spellings_apart: tuple[str, ...] = setting(
        (), msg("Spellings apart"), msg("Columns in which 'North' and 'north' are two categories."), place="internal"
    )
    zeros_are_gaps: tuple[str, ...] = setting(
        (), msg("Zeros are missing values"), msg("Columns in which 0 means 'not measured'."), place="internal"
    )
    copies_together: bool = setting(
        True, msg("Keep copies together"), msg("A copied row goes into the same part of the split as its original.")
    )
    words: int = setting(
        5000,
        msg("Words"),
        msg("How many of the most common words the model gets."),
        low=1,
        high=100_000,
        stops=(10, 50, 100, 500, 1000, 2000, 5000, 10_000, 20_000),
        place="shown",
        when=_has_text,
    )
    counting: Counting = setting(
        "binary",
        msg("How words are counted"),
        msg("The model can see if a word is there, or how often. With TF-IDF, rare words count for more."),
        names={
            "binary": msg("There or not (binary)"),
            "counts": msg("How often (counts)"),
            "tfidf": msg("Rare words count more (TF-IDF)"),
        },
        place="shown",
        when=_has_text,
    )

    @abstractmethod
    def table(self) -> Table: ...

    def guesses(self) -> dict[str, Guess]:
        """The lab's guesses, overruled by the learner's choices. The file's own columns come first."""
        guesses = self._file_guesses()
        return guesses | self._new_guesses(guesses)[0]

    def _new_guesses(self, others: dict[str, Guess]) -> tuple[dict[str, Guess], list[Notice]]:
        """A new column can be left out, but its kind follows from its recipe."""
        guesses, notices = recipe_guesses(self.new_columns, others)
        left_out = {_matched(name, guesses) for name, kind in self.kinds if kind == "ignored"}
        return {n: replace(g, left_out="chosen") if n in left_out else g for n, g in guesses.items()}, notices

    def _file_guesses(self) -> dict[str, Guess]:
        table = self.table()
        guesses = _guesses(table)
        if not self.placeholders_are_gaps:
            categories = Guess("nominal", msg("Some values are steps of a scale, and some fit no step."))
            guesses = {name: categories if guess.has_way_out else guess for name, guess in guesses.items()}
        guesses = _overruled(guesses, self.kinds)
        guesses |= _overruled(_answer_columns(table, guesses), self.kinds)
        for name, _ in without_named(self.kinds, [recipe.name for recipe in self.new_columns]):
            if not _matched(name.rpartition(": ")[0], guesses):  # an answer of what is no longer a list may stay
                _column(name, guesses)
        orders = {_column(name, guesses): order for name, order in self.orders}
        return guesses | {name: replace(guesses[name], order=order) for name, order in orders.items()}

    def column(self, name: str) -> str:
        """The column's exact name, from one typed in any letter case."""
        return _column(name, self.guesses())

    def with_kind(self, name: str, kind: str) -> Self:
        return self.changed(kinds=tuple((dict(self.kinds) | {name: kind}).items()))

    def with_order(self, name: str, order: tuple[str, ...]) -> Self:
        return self.changed(orders=tuple((dict(self.orders) | {name: order}).items()))

    def with_new_column(self, recipe: Recipe) -> Self:
        if reason := obstacle(recipe, self.guesses()):
            raise UserError(reason)
        return self.changed(new_columns=(*self.new_columns, recipe))

    def without_new_column(self, name: str) -> Self:
        """Also without the columns made from it."""
        names = {name, *made_from([name], self.new_columns)}
        if target := _matched(self.target, names - set(self._file_guesses())):
            text = msg("{column} is the target. Choose another target first.", column=listed([target]))
            raise UserError(text)
        return self._without_new_columns(names)

    def for_checks(self) -> Self:
        """With only the new columns that the target needs, so that adding one does not change the split."""
        target = _matched(self.target, [recipe.name for recipe in self.new_columns]) or ""
        needed = {target, *needed_for([target], self.new_columns)}
        unneeded = {recipe.name for recipe in self.new_columns} - needed
        return self._without_new_columns(unneeded) if unneeded else self

    def _without_new_columns(self, names: set[str]) -> Self:
        gone = names - set(self._file_guesses())  # the file may have come to have a column of that name
        return self.changed(
            new_columns=tuple(recipe for recipe in self.new_columns if recipe.name not in names),
            kinds=without_named(self.kinds, gone),
            trusted=tuple(name for name in self.trusted if name not in gone),
        )

    def load(self) -> Dataset:
        table, guesses = self.table(), self._file_guesses()
        new, waiting = self._new_guesses(guesses)
        if table.cells.shape[1] < 2:
            text = msg("Only one column was found. A table needs a feature and a target.")
            raise UserError(joined([text, _CHECK_SEPARATOR]))
        if not _matched(self.target, guesses | new) and _matched(self.target, [r.name for r in self.new_columns]):
            text = msg("The target {column} could no longer be made.", column=listed([self.target]))
            raise UserError(joined([text, msg("Choose another target first.")]))
        given = _column(self.target, guesses | new) if self.target else table.target
        read = read_columns(table, guesses, self.spellings_apart)
        needed = {given, *needed_for(new, self.new_columns)}
        heeded = {name: each for name, each in read.items() if name in needed or not each.guess.left_out}
        amounts = {name: each for name, each in heeded.items() if each.guess.kind == "quantitative"}
        notices = [
            *table.notices,
            *(notice for each in heeded.values() for notice in each.notices),
            *_left_out_notices({name: guess for name, guess in guesses.items() if name != given}),
            *rewritten_notices(table, heeded),
            *spelling_notices(heeded, self.spellings_apart),
            *mark_placeholders(amounts, self.placeholders_are_gaps, self.codes_are_gaps),
            *scale_notices(amounts),
            *mark_zeros(amounts, self.zeros_are_gaps, self.zeros_are_checked),
            *waiting,
        ]
        read |= read_new_columns(new, read)  # only now are the codes for 'no answer' gaps
        if given:
            return self._dataset(table, read, given, notices, guessed=False)
        refusal = None
        for target in guessed_targets(guesses, {name: each.values for name, each in read.items()}):
            try:
                return self._dataset(table, read, target, notices, guessed=True)
            except UserError as error:
                refusal = refusal or error
        if example := _unsplit_row(table):
            text = msg("The rows were not split into their columns: one cell is {cell}.", cell=example)
            raise UserError(joined([text, _CHECK_SEPARATOR]))
        raise refusal or UserError(
            msg("No column can be a feature or a target. Each holds only names, nothing, or one value.")
        )

    def _dataset(
        self, table: Table, read: dict[str, ReadColumn], target: str, notices: list[Notice], guessed: bool
    ) -> Dataset:
        values = read[target].values
        labelled = (values != "" if values.dtype == "str" else values.notna()).to_numpy()
        targets, classes = self._targets(values[labelled], table.assumed.decimal or ".")
        recipes = [recipe for each in read.values() if (recipe := each.conversion.recipe)]
        from_target = made_from([target], recipes)
        columns = tuple(_as_column(name, each, target, guessed, from_target) for name, each in read.items())
        notices = [
            *notices,
            *(notice for recipe in recipes if recipe.name not in from_target for notice in read[recipe.name].notices),
            *map(_from_target_notice, from_target),
        ]
        if not (used := [column.name for column in columns if column.role == "feature"]):
            raise UserError(
                msg(
                    "No column besides {target} can be a feature. Each holds only names, nothing, or one value.",
                    target=listed([target]),
                )
            )
        # Without a copy, each column is a block of its own, and pandas is slow on thousands of those.
        is_wide = len(columns) > 200 and table.cells.size < 20_000_000
        every = pd.DataFrame(
            {
                column.name: column.values.to_numpy() if column.values.dtype == float else column.values.array
                for column in columns
            },
            copy=is_wide,
        )
        if not labelled.all():
            text = nmsg(
                "{count:,} row is left out, because it has no value for {target}.",
                "{count:,} rows are left out, because they have no value for {target}.",
                (~labelled).sum(),
                target=listed([target]),
            )
            notices = [*notices, Notice("no-target", "warning", text)]
            every = every[labelled].reset_index(drop=True)
        dataset = Dataset(
            Rows(every[used], targets),
            target,
            classes,
            notices=(*notices, *class_notices(targets, classes)),
            positive=_positive(targets, classes),
            paths=table.paths,
            columns=columns,
            every_column=every,
            bag=BagOfWords(self.words, self.counting),
            trusted=self.trusted,
        )
        return replace(with_copies(without_new_features(dataset), self.copies_together), rows=dataset.rows)

    def _targets(self, values: pd.Series, decimal: str) -> tuple[np.ndarray, tuple[str, ...]]:
        name, distinct = listed([values.name]), values.nunique()
        if not distinct:
            raise UserError(msg("The target {target} has no values, so there is nothing to predict.", target=name))
        if distinct == 1:
            only = listed(as_kind(values, "text")[0][:1])
            raise UserError(
                msg(
                    "The target {target} has only one class, {only}, so there is nothing to tell apart.",
                    target=name,
                    only=only,
                )
            )
        if (self.task or guess_task(values)) == "regression":
            if values.dtype == "category" and values.cat.ordered:
                return values.cat.codes.to_numpy(float) + 1, ()
            amounts = as_kind(values if values.dtype == float else values.astype("str"), "quantitative", (), decimal)[0]
            if amounts.isna().any():
                raise UserError(
                    msg("The target {target} holds categories in no order, so it cannot be an amount.", target=name)
                )
            return amounts.to_numpy(), ()
        if distinct > MOST_CLASSES:
            raise UserError(
                nmsg(
                    "The target {target} has {count:,} different value, and the limit for classes is {most}. "
                    "Pick another target, or predict it as an amount (regression).",
                    "The target {target} has {count:,} different values, and the limit for classes is {most}. "
                    "Pick another target, or predict it as an amount (regression).",
                    distinct,
                    target=name,
                    most=MOST_CLASSES,
                )
            )
        labels = (
            values if values.dtype == "category" else as_kind(values, "nominal")[0]
        ).cat.remove_unused_categories()
        return labels.cat.codes.to_numpy(np.int64), tuple(labels.cat.categories)


def _unsplit_row(table: Table) -> Message | None:
    """A cell that holds several, if most of its column's cells do. Sentences have a space after their commas."""
    for _, cells in table.cells.iloc[:, :_MOST_PARTS].items():
        sample = sample_of(cells, 100)
        rows = [cell for cell in sample if _SEVERAL_CELLS.search(cell[:200])]
        if len(rows) > 0.9 * len(sample):
            return listed(rows[:1])
    return None


def _from_target_notice(name: str) -> Notice:
    text = msg("{column} is made from the target, so it cannot be a feature.", column=listed([name]))
    fix = Fix(msg("Predict {column} instead", column=listed([name])), "data", {"target": name, "task": None})
    return Notice("made-from-target", "warning", text, (fix,))


def _as_column(name: str, read: ReadColumn, target: str, guessed: bool, from_target: Collection[str]) -> Column:
    guess, left_out = read.guess, bool(read.guess.left_out)
    column = Column(
        name, guess.kind, "feature", guess.reason, read.values, read.conversion, left_out, read.order_is_open
    )
    if name == target:
        return replace(column, role="target", guessed_target=guessed)
    if guess.source == target:
        return replace(column, role="ignored", reason=msg("It is part of the target."))
    if name in from_target:
        return replace(column, role="ignored", reason=msg("It is made from the target."))
    return replace(column, role="ignored") if left_out or guess.kind == "list" else column


def _positive(targets: np.ndarray, classes: tuple[str, ...]) -> int:
    """The class that is named like a yes, or else the rarer of two."""
    named = [label for label, name in enumerate(classes) if name.lower() in _POSITIVE_WORDS or classes[0] == UNTICKED]
    if len(classes) != 2:
        return len(classes) - 1
    return named[-1] if named else int(targets.mean() <= 0.5)


def _left_out_notices(guesses: dict[str, Guess]) -> list[Notice]:
    names = defaultdict(list)
    for name, guess in guesses.items():
        names[guess.left_out].append(name)
    codes = ("identifier", "empty", "constant", "meta")
    return [Notice(code, "info", _why_left_out(code, names[code])) for code in codes if names[code]]


def _why_left_out(code: str, names: list[str]) -> Message:
    count, columns = len(names), listed(names, 8)
    if code == "identifier":
        return nmsg(
            "{columns} is left out, because it only tells the rows apart (an identifier).",
            "{columns} are left out, because they only tell the rows apart (identifiers).",
            count,
            columns=columns,
        )
    if code == "empty":
        return nmsg(
            "{columns} is left out, because it is empty.",
            "{columns} are left out, because they are empty.",
            count,
            columns=columns,
        )
    if code == "constant":
        return nmsg(
            "{columns} is left out, because it has the same value in every row.",
            "{columns} are left out, because they have the same value in every row.",
            count,
            columns=columns,
        )
    return nmsg(
        "{columns} is left out, because the file says that it is not a feature.",
        "{columns} are left out, because the file says that they are not features.",
        count,
        columns=columns,
    )
