"""Pretrained features beside pixels or words: the score of each, and what the model sees."""

from html import escape
from typing import cast

import streamlit as st

from lab.data.collection import Collection
from lab.data.dataset import Medium
from lab.data.pretrained import Features
from lab.evaluate.formatting import format_interval, format_score, score_in_prose
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.experiment.vector import feature_vector
from lab.i18n.text import _, joined, pmsg, translated
from lab.pretrained import status
from lab.views.rows import example_beside, numbers_picture
from lab.workspace.studio import OTHER_FEATURES, with_other_features
from pages.shared.display import why
from pages.shared.pretrained import offer_pretrained
from pages.shared.state import current_workspace
from pages.shared.tasks import follow
from pages.studio.training import guess_to_beat, train

_MOST_WORDS = 12


def show_features(result: Result) -> None:
    data = cast(Collection, result.spec.data)
    st.header(_("What the model sees"))
    st.markdown(_("A model sees only numbers, called **features**. The same examples can give different features."))
    both: tuple[Features, ...] = ("pretrained", "plain")
    for features, column in zip(both, st.columns(2, border=True, gap="xsmall"), strict=True):
        with column, st.container(gap="xsmall"):
            _show_name(data.kind, features, features == data.features)
            if features == data.features:
                _show_side(result)
            elif status(data.kind).installed or features == "plain":
                _show_other(result, data.kind, features)
            else:
                offer_pretrained(data.kind)
    why(
        _("Both models learn from the same examples, and are checked on the same others. Only the features differ."),
        _("If the two ranges overlap a lot, the difference may be luck."),
    )


def _show_name(kind: Medium, features: Features, in_use: bool) -> None:
    name, meaning = {
        ("photos", "pretrained"): (
            _("Pretrained features"),
            _("A network has learned from many other photos. Its numbers describe shapes and things."),
        ),
        ("sentences", "pretrained"): (
            _("Pretrained features"),
            _("A network has learned from many other texts. Its numbers describe the meaning."),
        ),
        ("photos", "plain"): (
            _("Pixels"),
            _("Each number is the colour at one place. If the thing moves, all the numbers change."),
        ),
        ("sentences", "plain"): (
            _("Words"),
            _("Each number stands for one word. A word that it has never seen means nothing."),
        ),
    }[kind, features]
    mark = f'<span class="studio-in-use">{escape(_("In use"))}</span>' if in_use else ""
    st.html(f'<div class="studio-feature"><h3>{escape(name)}</h3>{mark}<p>{escape(meaning)}</p></div>')


def _show_other(result: Result, kind: Medium, features: Features) -> None:
    """A slow model is not trained a second time unasked."""
    workspace, spec = current_workspace(), result.refit_spec
    is_wanted = spec.model.refits_at_once or workspace.tasks.find(OTHER_FEATURES, spec.key)
    if is_wanted or st.button(_("Compare with these")):
        task = with_other_features(workspace, result)
        follow(task, translated(pmsg("progress", "Training")), again=_("Compare with these"))
        if task.value:
            _show_side(task.value)
    plain = _("Use pixels") if kind == "photos" else _("Use words")
    st.button(plain if features == "plain" else _("Use pretrained features"), on_click=train, args=(kind, features))


def _show_side(result: Result) -> None:
    spec = result.spec
    targets = spec.dataset.rows.targets[spec.parts.train]
    rows = [spec.parts.train[targets == label][0] for label in sorted(set(targets))[:2]]
    st.html(f'<div class="studio-seen">{"".join(_seen(spec, int(row)) for row in rows)}</div>{_score(result)}')


def _score(result: Result) -> str:
    metric = result.spec.metric
    if not len(result.spec.parts.validation):
        return ""
    interval, (_rule, baseline) = result.interval("validation"), guess_to_beat(result)
    remarks = [
        format_interval(metric, interval) if interval else "",
        _("a guess gets {score}", score=format_score(metric, baseline)),
    ]
    score = translated(score_in_prose(metric, result.headline("validation")))
    return f'<p class="studio-score"><b>{escape(score)}</b> {escape(translated(joined(remarks, ", ")))}</p>'


def _seen(spec: Spec, row: int) -> str:
    dataset = spec.dataset
    features = dataset.rows.features.iloc[[row]]
    if not dataset.texts:
        return example_beside(dataset.examples[row], numbers_picture(features.to_numpy()[0], dataset.picture))
    words = [word for entry in feature_vector(spec.encoder, features, False) for word, _value in entry.numbers]
    bag = " ".join(f"<kbd>{escape(word)}</kbd>" for word in words[:_MOST_WORDS])
    return example_beside(dataset.examples[row], f"<span>{bag}</span>")
