"""A step's experiment: where it comes from, what it shows, what learners may change, and its claims."""

import streamlit as st

from lab.i18n.text import _, msg
from lab.instruments.catalog import INSTRUMENTS
from lab.lessons import editing
from lab.lessons.checking import checking
from lab.lessons.drafts import experiment_of
from lab.lessons.lesson import Step
from lab.lessons.marking import experiment_key
from lab.notices import Notice, UserError
from lab.project.draft import Draft, DraftStep
from lab.project.locks import KIND
from pages.shared.messages import escaped, show_notices
from pages.shared.state import bound, current_session, current_workspace, project_name, selectbox
from pages.shared.tasks import follow
from pages.write.conditions import Experiment, condition_list
from pages.write.fields import edit, edit_step, step_line
from pages.write.lab_bar import choose_in_the_lab

_SHOWS = {
    "train": msg("The model while it learns"),
    "evaluate": msg("The scores and the mistakes"),
    "rows": msg("What the model sees of a row"),
    "split": msg("The split"),
    "ask": msg("A prediction"),
    "test": msg("The test set"),
    "truth": msg("The model beside the truth"),
    "cure": msg("A cure for overfitting"),
    "groups": msg("The scores of groups"),
    "folds": msg("Cross-validation"),
    "compare": msg("All models, compared"),
    "rule": msg("A rule drawn by hand"),
    "loss": msg("The cost of a mistake"),
    "shortcut": msg("New pictures that fool it"),
    **{key: entry.title for key, entry in INSTRUMENTS.items()},
}
_PARTS = {"model": msg("Model"), "data": msg("Data"), "split": msg("Split"), "folds": msg("Folds")}


def show_experiment_form(draft: Draft, step: DraftStep, number: int) -> Experiment | None:
    parsed = None
    try:
        parsed = experiment_of(draft, step) if step.show else None
        summary = parsed.link.spec.summary if parsed and parsed.link else ""
    except UserError as error:
        parsed, summary = None, error.text
    own = current_session().own.project
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        said = escaped(summary) if step.show else _("None yet. In your project now: {summary}", summary=escaped(_now()))
        st.markdown(f"**{_('Experiment')}**  \n{said}", width="stretch")
        if not step.show:
            using = editing.with_experiment, step.id, own, "train"
            st.button(_("Use this experiment"), icon=":material/science:", on_click=edit, args=using)
        if st.button(_("Change it in the lab") if step.show else _("Set one up in the lab")):
            choose_in_the_lab(project_name(), step, number, parsed.link if parsed else None)
        if step.show:
            st.button(
                _("Remove"), "remove experiment", type="tertiary", on_click=edit_step, args=(step,), kwargs={"show": ""}
            )
    if not step.show:
        return None
    with st.container(horizontal=True, vertical_alignment="top"):
        showing = bound(f"show {step.id}", step.show, lambda show: edit(editing.with_show, step, show))
        selectbox(_("Learners see"), _SHOWS, format_func=_SHOWS.__getitem__, **showing)
        if parsed:
            _controls(step, parsed)
    if step.show == "groups":
        with st.container(horizontal=True):
            step_line(_("The column that makes the groups"), step, "column")
            step_line(_("The group to look at"), step, "group")
    return _claims(step, parsed) if parsed else None


def _now() -> str:
    try:
        return current_session().own.spec.summary
    except UserError as error:
        return error.text


def _controls(step: DraftStep, parsed: Step) -> None:
    link = parsed.link
    assert link
    parts = {"model": link.spec.model, "data": link.spec.data, "split": link.spec.split, "folds": link.folds}
    names = {f"model.{KIND}": _("The kind of model")}
    for part, settings in parts.items():
        if part == "model" or (step.asks != "goal" and (part != "folds" or step.show in ("folds", "compare"))):
            for name, control in settings.offered(link.spec.dataset.task, "dial", "shown", "folded").items():
                names[f"{part}.{name}"] = _("{part}: {setting}", part=_PARTS[part], setting=control.label)
    names |= {name: name for name in step.controls if name not in names}
    choose = bound(
        f"controls {step.id}", list(step.controls), lambda new: edit_step(step, controls=tuple(new)), "default"
    )
    st.multiselect(_("Learners may change"), names, format_func=names.__getitem__, placeholder=_("Nothing"), **choose)


def _claims(step: DraftStep, parsed: Step) -> Experiment:
    task = checking(current_workspace(), "this step", [parsed])
    follow(task, _("Running the experiment"), again=_("Run the experiment"))
    found = (task.value or {}).get(experiment_key(parsed))
    if isinstance(found, Notice):
        show_notices([found])
    elif found and found.get("refused"):
        st.warning(_("This model cannot be trained with these settings. Preview the step to see why."))
    experiment = Experiment(parsed, None if isinstance(found, Notice) else found)
    condition_list(step, "claims", experiment)
    return experiment
