"""The studio's Train button, and the score of its model."""

from html import escape

import numpy as np
import streamlit as st

from lab.data.collection import Collection
from lab.data.dataset import Medium
from lab.data.pretrained import Features
from lab.evaluate.formatting import format_score, score_in_prose
from lab.experiment.result import Result
from lab.i18n.text import Message, _, joined, msg, ngettext, pmsg, translated
from lab.pretrained import status
from lab.workspace.studio import TRAINING, collection_of, is_collection_of, start_training
from lab.workspace.workspace import Workspace
from pages.shared.display import why
from pages.shared.messages import show_notices
from pages.shared.pretrained import offer_pretrained
from pages.shared.result import training_progress
from pages.shared.state import SECONDS_WITHOUT_PROGRESS, current_workspace, guarded
from pages.shared.tasks import follow

_SPLIT_NOTICES = ("unseen-class", "one-recording", "merged-recordings")


def train(kind: Medium, features: Features | None = None) -> None:
    workspace = current_workspace()
    guarded(
        lambda: start_training(workspace, collection_of(workspace.project, kind, features)).wait(
            SECONDS_WITHOUT_PROGRESS
        )
    )


def show_training(kind: Medium) -> Result | None:
    """Gives the studio's model. While the next one trains, that is the last one, so that the camera stays on."""
    workspace = current_workspace()
    task = workspace.tasks.find(*TRAINING)
    is_preparing, state = bool(task and task.running), workspace.state
    is_training = state.training and is_collection_of(workspace.spec.data, kind)
    result, examples = _studio_result(workspace, kind, is_preparing or is_training), workspace.project.examples(kind)
    is_ready = len(examples.group_counts) >= 2
    data = result and result.spec.data
    has_changed = isinstance(data, Collection) and data.examples != examples.examples
    is_done = bool(result and not has_changed and result.spec == workspace.spec and state.finished)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(_("2. Train"), width="content")
        st.button(
            _("Train again") if result else _("Train"),
            "studio train",
            type="primary",
            width="stretch",
            disabled=not is_ready or is_done or is_preparing or is_training,
            on_click=train,
            args=(kind,),
        )
    if task and is_preparing:
        follow(task, translated(pmsg("progress", "Training")))
        if not task.running:  # it ended while the page was drawn, so nothing waits for it
            st.rerun()
    elif is_training:
        training_progress(workspace)
    elif task:
        show_notices(filter(None, [task.failure]))
        workspace.tasks.forget(task)
    if state.failure and is_collection_of(workspace.spec.data, kind):
        show_notices([state.failure])
    if not is_ready:
        st.markdown(_("First add examples to at least two classes."))
    elif has_changed and not (is_preparing or is_training):
        st.markdown(_("**Your examples have changed.** The model below does not know that yet."))
    if result:
        _show_score(result)
        if not (result.spec.dataset.pretrained or status(kind).installed):
            st.caption(
                _("It learned from pixels, because the pretrained model is not on this computer.")
                if kind == "photos"
                else _("It learned from words, because the pretrained model is not on this computer.")
            )
    elif not (is_preparing or is_training):
        if is_ready:
            st.markdown(_("The lab hides some of your examples from the model, and checks it on those."))
        if not status(kind).installed:
            offer_pretrained(kind)
    return result


def _studio_result(workspace: Workspace, kind: Medium, is_busy: bool) -> Result | None:
    if (result := workspace.result) and is_collection_of(result.spec.data, kind):
        return result
    history = reversed(workspace.project.history) if is_busy else ()
    last = next((each for each in history if each.run.finished and is_collection_of(each.spec.data, kind)), None)
    return workspace.models.result(last) if last else None


def guess_to_beat(result: Result) -> tuple[Message, float | None]:
    """The baseline and its score, unless a few recordings make the validation rows so lopsided that it is too easy."""
    spec = result.spec
    baseline, counts = result.baseline("validation")[spec.metric], np.bincount(spec.rows("validation").targets)
    if spec.metric == "accuracy" and baseline is not None and (share := counts.max() / counts.sum()) > baseline + 0.1:
        return msg("always '{name}'", name=spec.dataset.classes[counts.argmax()]), share
    return spec.baseline_name, baseline


def _show_score(result: Result) -> None:
    spec, targets = result.spec, result.spec.rows("validation").targets
    show_notices(notice for notice in result.run.notices if notice.level != "info")
    show_notices(notice for notice in spec.parts.notices if notice.code in _SPLIT_NOTICES)
    if not len(targets):
        st.markdown(_("**There is no score yet.** No example is kept back to check the model. You can still try it."))
        return
    right, metric = int(np.sum(spec.decision.labels(result.outputs("validation")) == targets)), spec.metric
    finding = ngettext(
        "It gets {right:,} of {count:,} hidden example right ({score}).",
        "It gets {right:,} of {count:,} hidden examples right ({score}).",
        len(targets),
        right=right,
        score=score_in_prose(metric, result.headline("validation")),
    )
    (rule, baseline), interval = guess_to_beat(result), result.interval("validation")
    more = []
    if interval:
        low, high = (format_score(metric, end) for end in interval)
        more.append(_("On new examples like these, it likely gets {low} to {high}.", low=low, high=high))
    more.append(_("A guess ({rule}) gets {score}.", rule=rule, score=format_score(metric, baseline)))
    if interval and baseline is not None and interval[0] <= baseline <= interval[1]:
        more.append(_("So the model may be no better than guessing. More examples will tell."))
    st.html(f'<p class="studio-score"><strong>{escape(finding)}</strong>{escape(joined(more))}</p>')
    why(
        _(
            "The model learned from {training:,} of your examples (the training rows), and was checked on "
            "{validation:,} others (the validation rows). Examples kept for a final test: {test:,}.",
            training=len(spec.parts.train),
            validation=len(targets),
            test=len(spec.parts.test),
        ),
        _("The guess never looks at the example (the baseline). A model has learned something only if it does better."),
        _("The range is a 95% interval. It is wide when few examples or recordings check the model."),
        _("The model: {model}. You can choose another on the Train page.", model=result.name),
    )
