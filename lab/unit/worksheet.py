"""What a lesson's step looks like on paper, before anything has run."""

from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from lab.data.regions import Region
from lab.evaluate.view import projection_of
from lab.experiment.spec import Spec
from lab.explain.values import written
from lab.figures.greyscale import GreyMap, grey_map
from lab.figures.miniatures import thumbnail
from lab.lessons.claims import CONDITION, FIGURE
from lab.lessons.figure_names import condition_text
from lab.lessons.lesson import Lesson, Step
from lab.lessons.prose import inline_html, prose_html
from lab.lessons.shows import SHOWS
from lab.notices import shortened

_ROWS, _COLUMNS = 4, 6
_WITHOUT_DATA = ("loss", "fooling")  # their question is not about the step's rows
_BLANK = r"\_" * 8


@dataclass
class Illustration:
    maps: list[GreyMap] = field(default_factory=list)
    photos: str = ""  # a data: URL
    table: list[list[str]] = field(default_factory=list)  # the header first
    charts: list[go.Figure] = field(default_factory=list)
    html: str = ""


@dataclass
class PrintedStep:
    """Its prose is HTML."""

    kind: str
    title: str
    before: str
    question: str
    options: list[str]
    goals: list[str]
    illustration: Illustration
    runs: bool  # whether there is an experiment
    asks_for_line: bool = False  # on its map
    asks_for_curves: bool = False
    # Only in a key:
    right_option: int | None = None
    reasons: list[str] = field(default_factory=list)  # one for each option
    answer: str = ""
    explanation: str = ""


def worksheet_steps(lesson: Lesson) -> list[PrintedStep]:
    """The same data is shown again only for drawing on."""
    printed, last_data = [], None
    for step in lesson.steps:
        printed.append(sheet := printed_step(lesson, step))
        if not step.link or step.show in _WITHOUT_DATA:
            continue
        spec = step.link.spec
        is_a_guess_at_a_model = step.kind == "guess" and SHOWS[step.show].trains and step.show != "test"
        sheet.asks_for_curves = is_a_guess_at_a_model and any("loss" in claim for claim in step.claims.values())
        if sheet.asks_for_curves:
            continue
        sheet.asks_for_line = has_map(spec) and (is_a_guess_at_a_model or step.show == "rule")
        if sheet.asks_for_line or spec.data != last_data:
            sheet.illustration = data_illustration(spec)
        last_data = spec.data
    return printed


def printed_step(lesson: Lesson, step: Step) -> PrintedStep:
    """Figures of the run become blanks, and lines that depend on it are left out."""
    certain = "\n".join(line for line in step.before.split("\n") if not CONDITION.search(line))
    return PrintedStep(
        kind=step.kind,
        title=inline_html(step.title),
        before=prose_html(FIGURE.sub(lambda match: _BLANK, certain), lesson.pictures),
        question=inline_html(step.question),
        options=[inline_html(option.text) for option in step.options],
        goals=[condition_text(step, goal) for goal in step.goals],
        illustration=Illustration(),
        runs=bool(step.link),
    )


def has_map(spec: Spec) -> bool:
    """Whether a map shows all of its features."""
    projection = projection_of(spec.dataset)
    return projection.has_surface and not projection.remark


def data_illustration(spec: Spec) -> Illustration:
    dataset, rows = spec.dataset, spec.rows("training")
    if has_map(spec):
        # A shape's true boundary would answer the question. A map needs its coast.
        return Illustration(maps=[grey_map(dataset, rows, truth=isinstance(spec.data, Region))])
    if dataset.medium == "photos":
        return Illustration(photos=thumbnail(spec.data))
    if dataset.text_columns:  # nobody has read which real messages would be printed
        return Illustration()
    return Illustration(table=_some_rows(spec))


def _some_rows(spec: Spec) -> list[list[str]]:
    """Training rows, with every class among them if there is room."""
    dataset, training = spec.dataset, spec.parts.train
    targets = pd.Series(dataset.rows.targets[training])
    turns = targets.groupby(targets).cumcount() if dataset.classes else targets.index.to_series()
    rows = dataset.rows.take(training[turns.sort_values(kind="stable").index[:_ROWS]])
    cells = rows.features.iloc[:, :_COLUMNS].copy()
    cells[dataset.target] = [dataset.classes[target] for target in rows.targets] if dataset.classes else rows.targets
    lines: list[list[str]] = [
        [written(dataset, str(name), value) for name, value in row.items()] for row in cells.to_dict("records")
    ]
    return [[shortened(str(name), 30) for name in cells], *lines]
