"""Hold out each fold in turn."""

import streamlit as st

from lab.experiment.cross_validation import CrossValidation
from lab.experiment.spec import changed_settings
from lab.i18n.text import _, ngettext
from lab.views.folds import baseline_meaning
from lab.workspace import analyses, folds
from pages.cross_validate import finding
from pages.cross_validate.details import show_all_folds
from pages.cross_validate.folds import follow_folds, shown_folds, summary_cards
from pages.shared.controls import controls, folded_controls, model_picker
from pages.shared.display import heading, why
from pages.shared.messages import escaped, show_notices
from pages.shared.scoring import score_picker
from pages.shared.state import current_workspace, guarded


def show_finding(validation: CrossValidation) -> None:
    if not validation.complete:
        return
    stands_in = folds.stands_in(validation, planned.spec)
    finding.show_finding(finding.headline(validation, stands_in), finding.spread(validation))
    why(
        _("The rows are cut into equal groups, called folds. Each fold is held out once, while a new model learns."),
        _("So the score uses many more rows than one split does, and depends less on luck."),
        baseline_meaning(validation),
        _("The test rows are never used here. Cross-validation measures overfitting, but it does not prevent it."),
    )


def offer_run(label: str, primary: bool) -> None:
    st.button(label, type="primary" if primary else "secondary", on_click=guarded, args=(analyses.run_folds, workspace))


def show_stand_in(validation: CrossValidation) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="stand-in"):
        text = _(
            "**This is not your model's score.** Yours is slow to train, so a lighter one is used: {model}.",
            model=escaped(validation.spec.model_name()),
        )
        st.warning(text)
        offer_run(_("Use my full model"), primary=False)


def show_model(validation: CrossValidation, is_current: bool) -> None:
    """Which model the folds train, and the button if there is something to run."""
    task = workspace.tasks.find("cross_validation")
    has_ended = not (task and task.running)
    if is_current and has_ended and not validation.complete:
        offer_run(run_label, primary=True)
    if not folds.stands_in(validation, planned.spec):
        with st.container(key="aside-model"):
            st.caption(escaped(_("Each fold trains: {model}.", model=validation.spec.model_name())))


workspace = current_workspace()
heading()
main, settings = st.columns([7, 2], gap="medium")
with settings:
    model_picker()
    score_picker(workspace.spec)
    controls("folds", "shown")
    folded_controls("folds")

with main:
    planned = CrossValidation(analyses.spec_to_refit(workspace), workspace.project.folds)
    run_label = ngettext("Run {count:,} fold", "Run {count:,} folds", len(planned.folds))
    folds.start_quick_folds(workspace)
    validation = shown_folds()
    is_current = bool(folds.up_to_date(validation, planned.spec, planned.plan))
    with st.container(key="stage", gap="xsmall"):
        with st.container():
            if not is_current:
                changes = planned.spec.differences(validation.spec)
                finding.show_changes(changes + changed_settings("folds", validation.plan, planned.plan))
                offer_run(run_label, primary=True)
            elif not workspace.project.cross_validation:
                st.info(_("These folds are slow to train, so they start only when you press the button below."))
            elif folds.stands_in(validation, planned.spec):
                show_stand_in(validation)
            show_notices((validation if is_current else planned).notices)
        validation = follow_folds(above=show_finding)
        show_model(validation, is_current)

if validation.complete:
    is_lighter = folds.stands_in(validation, planned.spec)
    st.header(_("All folds of the lighter model") if is_lighter else _("All folds together"))
    summary_cards(validation)
    show_all_folds(validation)
