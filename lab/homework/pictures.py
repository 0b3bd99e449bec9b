"""The picture of each kind of step, as blocks. They come from `lab.views`, like those of the lesson's page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from lab.columns.values import as_shown
from lab.experiment.ranking import rank
from lab.experiment.result import Result
from lab.experiment.subgroups import column_finding, subgroups_of
from lab.figures.fold_turns import fold_turns
from lab.figures.instruments import picture_of
from lab.figures.maps import Map
from lab.figures.scores import confusion
from lab.figures.subgroups import panels, subgroup_bars
from lab.i18n.text import _, numeral, translated
from lab.instruments.complexity import Sweep
from lab.jobs.progress import Progress
from lab.lessons import own_rule
from lab.lessons.shortcut import swapped_check
from lab.lessons.stops import THRESHOLD, Stop
from lab.notices import percent, shortened
from lab.trying.examples import EXAMPLE_TEXTS
from lab.trying.markup import answer_html, explained, words_html
from lab.trying.reasons import Attempt
from lab.views import instruments, losses, parts, rows, scores, standings, verdict
from lab.views.blocks import Block, Caption, Chart, Columns, Table, cards_html, finding_html, table_html
from lab.views.folds import fold_cards
from lab.views.fooling import check_view
from lab.views.subgroups import NOTHING_TO_COMPARE, reasons_html
from lab.views.truth import truth_view
from lab.workspace import analyses
from lab.workspace.workspace import Workspace

_INK = "#747b87"  # of pictures that are finished here. It shows on light and dark pages
_NODES, _MOST_ROWS, _MOST_FEATURES, _MOST_FOLDS = 60_000, 12, 30, 20


@dataclass(frozen=True)
class Component:
    """Drawn by the script of that name, from this data."""

    name: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Slider:
    """It chooses one of several views, and changes nothing else."""

    label: str
    texts: Sequence[str]
    views: Sequence[Sequence["Recorded"]]
    start: int = 0


@dataclass(frozen=True)
class Rule:
    """The rectangle's sliders, above the map that it is drawn on."""

    chart: Chart
    data: dict[str, Any]


Recorded = Block | Component | Slider | Rule


def picture(workspace: Workspace, stop: Stop, progress: Progress) -> list[Recorded]:
    """For a step whose experiment has ended, and that does not show the live view."""
    return list(_PICTURES.get(stop.step.show, _instrument)(_Experiment(workspace, stop, progress)))


@dataclass(frozen=True)
class _Experiment:
    workspace: Workspace
    stop: Stop
    progress: Progress

    @property
    def result(self) -> Result:
        assert self.workspace.result
        return self.workspace.result


def _row_slider(label: str, views: Sequence[Sequence[Recorded]]) -> Slider:
    return Slider(label, [str(number) for number in range(1, len(views) + 1)], views)


def _rows(experiment: _Experiment) -> Iterator[Recorded]:
    spec = experiment.workspace.spec
    features = spec.rows("training").features

    def view(place: int) -> list[Recorded]:
        row = features.iloc[[place]]
        if spec.dataset.pretrained:
            return [*rows.pretrained_view(row, spec.dataset.examples[spec.parts.train[place]])]
        if not spec.dataset.picture:
            return [*rows.vector_view(spec, row)]
        pixels = row.to_numpy().reshape(spec.dataset.picture)
        channels = [[*rows.pixels_view(pixels, channel)] for channel in range(pixels.shape[2])]
        return [Slider(_("Colour"), rows.CHANNELS, channels)] if len(channels) == len(rows.CHANNELS) else [*channels[0]]

    yield finding_html(_("What the model sees"))
    yield _row_slider(_("Training row"), [view(place) for place in range(min(_MOST_ROWS, len(features)))])


def _split(experiment: _Experiment) -> Iterator[Recorded]:
    spec = experiment.workspace.spec
    yield Component("dividers", parts.bar_data(spec, movable=[]))
    yield from parts.parts_map(spec, experiment.workspace.projection(spec), 400)
    yield from (Caption(notice.text) for notice in spec.parts.notices)
    yield from parts.parts_strip(spec)
    yield from parts.class_counts(spec)


def _rule(experiment: _Experiment) -> Iterator[Recorded]:
    """There are too many rectangles to record each. Four of the sums give the number of rows that one gets right."""
    spec = experiment.workspace.spec
    projection, edges, targets = (
        experiment.workspace.projection(spec),
        own_rule.edges(spec),
        spec.rows("training").targets,
    )
    (left, bottom), (right, top) = edges[list(own_rule.START)]
    data = {
        "edges": edges.T.tolist(),
        "start": own_rule.START,
        "labels": [
            _("Sides of your rectangle: {feature}", feature=name) for name in (projection.across, projection.up)
        ],
        "sums": own_rule.gain_sums(spec).astype(int).tolist(),
        "rightWithout": int(np.sum(targets != 1)),
        "scores": [translated(percent(count / len(targets))) for count in range(len(targets) + 1)],
        "card": cards_html([("training", _("Your rule gets right"), "", "")]),
    }
    yield Rule(own_rule.rule_map(spec, projection, (left, bottom, right, top)), data)


def _loss(experiment: _Experiment) -> Iterator[Recorded]:
    for slider, values in ((losses.AMOUNT, range(30, 71)), (losses.SURENESS, (1, *range(5, 101, 5)))):
        predictions = [value / 100 if slider is losses.SURENESS else value for value in values]
        views = [[slider.view(prediction)] for prediction in predictions]
        yield Slider(slider.label, [numeral(each, "g") for each in predictions], views, predictions.index(slider.start))


def _scores(experiment: _Experiment) -> Iterator[Recorded]:
    result = experiment.result
    spec, part = result.spec, "test" if experiment.stop.step.show == "test" else result.spec.scored_part
    projection = experiment.workspace.projection(spec)
    drawing, surface = Map(spec.dataset, projection, 360), result.surface(projection, _NODES)
    drawing.surface(surface)
    if spec.dataset.classes:
        yield cards_html(scores.decision_cards(result, part))
        alt = scores.add_decisions(drawing, result, part)
        matrix = confusion(scores.confusion_counts(result, part), spec.dataset.classes, None)
        beside = Chart(matrix, _("The confusion matrix"))
    else:
        yield cards_html(scores.amount_cards(result, part))
        alt, beside = scores.add_amounts(drawing, result, part, surface), scores.amounts_chart(result, part)
    yield Columns([6, 5], [[Chart(drawing.figure, alt)], [beside]])
    yield Caption(projection.remark)
    choice = next((each for each in experiment.stop.choices if each.name == THRESHOLD), None)
    if choice and scores.can_move_threshold(result, part):
        data = scores.histogram_data(result, part, fixed=False)
        kept = [place for place, value in enumerate(data["thresholds"]) if value in choice.values]
        at_stops = ("thresholds", "places", "labels", "misses", "alarms")
        yield Component("threshold", data | {name: [data[name][place] for place in kept] for name in at_stops})


def _groups(experiment: _Experiment) -> Iterator[Recorded]:
    result, column = experiment.result, experiment.stop.step.column
    spec, subgroups = result.spec, subgroups_of(result, result.spec.scored_part, experiment.progress)
    if column not in subgroups.groupings:
        yield Caption(NOTHING_TO_COMPARE)
        return
    yield finding_html(column_finding(spec, subgroups, subgroups.gaps(), column))
    yield subgroup_bars(panels(spec, subgroups, column), spec.scored_part)
    yield reasons_html(result, subgroups)


def _ask(experiment: _Experiment) -> Iterator[Recorded]:
    """For a table, photos or sentences. A map is asked in the live view."""
    result = experiment.result
    spec, dataset = result.spec, result.spec.dataset

    def view(row: int) -> list[Recorded]:
        features = dataset.rows.features.iloc[[row]]
        answer = answer_html(spec, outputs := result.predict(features))
        if dataset.medium:
            decided, details = explained(
                Attempt(result, dataset.examples[row], features, outputs, experiment.progress.stop)
            )
            return [Columns([3, 2], [[f'<div class="example">{decided}</div>'], [answer]]), details]
        columns = list(features.items())[:_MOST_FEATURES]
        cells = [[str(name), shortened(as_shown(column)[0], 160)] for name, column in columns]
        return [Columns([3, 2], [[Table([_("Feature"), _("In the row")], cells)], [answer]])]

    def view_of_text(text: str) -> list[Recorded]:
        attempt = Attempt.of(result, text, experiment.progress.stop)
        words = words_html(dataset.classes, attempt.deciding_words())
        return [Columns([3, 2], [[words], [answer_html(spec, attempt.outputs)]])]

    yield Caption(_("A recording cannot answer new questions. Choose one of these examples instead."))
    if dataset.medium and (texts := EXAMPLE_TEXTS.get(spec.data.key)):
        yield _row_slider(_("Example"), [view_of_text(text) for text in texts])
        return
    candidates = spec.parts.parts[spec.scored_part]
    if dataset.classes:  # each class in turn, so that a rare one is among them
        targets = dataset.rows.targets[candidates]
        turns = np.zeros(len(targets), int)
        for label in np.unique(targets):
            turns[targets == label] = np.arange(np.sum(targets == label))
        candidates = candidates[np.argsort(turns, kind="stable")]
    yield _row_slider(_("Example"), [view(row) for row in candidates[:_MOST_ROWS]])


def _truth(experiment: _Experiment) -> Iterator[Recorded]:
    workspace = experiment.workspace
    yield from truth_view(experiment.result, workspace.project, workspace.projection(workspace.spec))


def _cure(experiment: _Experiment) -> Iterator[Recorded]:
    workspace, result = experiment.workspace, experiment.result
    found, projection = analyses.verdict(workspace, result).value, workspace.projection(result.spec)
    assert found
    remedy = next(iter(found.remedies), None)
    outcome = remedy and analyses.remedy_trial(workspace, result, remedy).value
    if remedy and outcome and projection.has_surface:
        pictures = verdict.cure_pictures(result, remedy.spec, projection, _INK, experiment.progress)
        yield verdict.before_and_after_html(result, remedy, outcome, pictures)
    else:
        yield from [finding_html(outcome.sentence)] if outcome else []
        yield rows.training_map(result.spec, projection)
    yield _folded(_("The verdict on the model before the cure"), verdict.verdict_html(found))


def _shortcut(experiment: _Experiment) -> Iterator[Recorded]:
    workspace, check = experiment.workspace, swapped_check(experiment.workspace, experiment.result).value
    yield from check_view(check)
    if not (check and check.decided):
        yield Caption(_("The training rows"))
        yield rows.preview_of(workspace.spec, workspace.projection(workspace.spec))


def _folds(experiment: _Experiment) -> Iterator[Recorded]:
    validation = experiment.workspace.project.folds_of(analyses.spec_to_refit(experiment.workspace))
    assert validation
    places = range(min(_MOST_FOLDS, len(validation.folds)))
    turns = fold_turns(validation, places, dict.fromkeys(places, 1), stopped=True)
    yield Component("folds", turns | {"ended": True, "opens": False})
    yield cards_html(fold_cards(validation))


def _compare(experiment: _Experiment) -> Iterator[Recorded]:
    ranked = rank(experiment.workspace.project.comparison)
    if ranked[0].is_ranked:
        yield standings.winner_html(ranked)
    tiles = (standings.standing_html(each, each.is_ranked and each is ranked[0], _INK) for each in ranked)
    yield f'<div class="standings">{"".join(tiles)}</div>'
    yield from standings.comparison_notes(ranked[0].validation)
    table = standings.standings_table(ranked)
    yield _folded(_("Scores and times, as a table"), table_html(table.header, table.rows))


def _folded(summary: str, html: str) -> str:
    return f"<details><summary>{escape(summary)}</summary>{html}</details>"


def _instrument(experiment: _Experiment) -> Iterator[Recorded]:
    instrument = experiment.workspace.project.instrument
    assert instrument
    analysis = analyses.analysis(experiment.workspace, instrument).value
    assert analysis
    yield finding_html(analysis.sentence)
    yield Chart(picture_of(analysis), instruments.chart_description(instrument, analysis))
    if isinstance(analysis, Sweep):
        tiles = [[instruments.fit_tile(analysis, fit, _INK)] for fit in analysis.chosen]
        yield Columns([1] * len(tiles), tiles)
        yield from instruments.slice_notes(analysis)
    yield from instruments.analysis_notes(analysis)


_PICTURES: dict[str, Callable[[_Experiment], Iterable[Recorded]]] = {
    "rows": _rows,
    "split": _split,
    "rule": _rule,
    "loss": _loss,
    "evaluate": _scores,
    "test": _scores,
    "groups": _groups,
    "ask": _ask,
    "truth": _truth,
    "cure": _cure,
    "shortcut": _shortcut,
    "folds": _folds,
    "compare": _compare,
}
