"""Every model on the same folds."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from lab.experiment.cross_validation import CrossValidation
from lab.experiment.spec import Spec, changed_settings
from lab.i18n.text import _, joined, msg
from lab.notices import all_of
from lab.prepare.folds import FoldPlan
from lab.workspace import analyses, folds
from pages.compare.standings import show_details, show_standings
from pages.cross_validate.finding import show_changes
from pages.shared.messages import escaped, show_notices
from pages.shared.state import current_workspace, guarded
from pages.shared.tasks import follow


def show_comparison() -> None:
    workspace = current_workspace()
    folds.start_quick_comparison(workspace)
    wanted, plan = analyses.specs_to_compare(workspace), workspace.project.folds
    if not (validations := _compared(wanted, plan)):
        st.info(_("These models are slow to train on this data, so they start only when you press the button."))
        return _offer_run(_("Run all models"), primary=True)
    task = workspace.tasks.find("comparison")
    running, is_current = bool(task and task.running), folds.all_up_to_date("comparison", validations, wanted, plan)
    lighter = {
        spec.model.key for spec in wanted if is_current and any(folds.stands_in(each, spec) for each in validations)
    }
    unfinished = not running and not all(each.complete or each.failure for each in validations)
    with st.container(key="stage", gap="xsmall"):
        with st.container():
            if not is_current:
                show_changes(_changes(validations, wanted, plan))
            if unfinished or not is_current:
                _offer_run(_("Run all models"), primary=True)
            if any(each.spec.scoring.threshold != 0.5 for each in validations):
                st.info(_("Only your model has a moved threshold. For a fair test, set it back on the Evaluate page."))
        follow(task, draw=lambda: show_standings(_compared(wanted, plan), True, lighter, details=False))
        if is_current:
            _show_shortcuts(validations, wanted, lighter)
    show_notices(notice for validation in validations for notice in validation.notices)
    if not running:
        show_details(validations, lighter)
    return None


def _compared(wanted: list[Spec], plan: FoldPlan) -> list[CrossValidation]:
    """The project's comparison, with the present score."""
    specs, stored = {spec.model.key: spec for spec in wanted}, current_workspace().project.comparison
    found = [folds.up_to_date(each, specs.get(each.spec.model.key, each.spec), plan) for each in stored]
    if not (model := next(filter(None, found), None)):
        return list(stored)
    asked = model.spec.scoring.changed(score=model.metric, threshold=0.5)  # an outdated one is judged like the others
    return [new or replace(old, spec=old.spec.having(scoring=asked)) for old, new in zip(stored, found, strict=True)]


def _offer_run(label: str, primary: bool) -> None:
    run = (analyses.run_comparison, current_workspace())
    st.button(label, type="primary" if primary else "secondary", on_click=guarded, args=run)


def _show_shortcuts(validations: Sequence[CrossValidation], wanted: list[Spec], lighter: set[str]) -> None:
    """What was done to be quick, and the way to the full comparison."""
    compared = {each.spec.model.key for each in validations}
    remarks = [
        msg("One model is slow, so this lighter version takes its place: {model}.", model=each.spec.model_name())
        for each in validations
        if each.spec.model.key in lighter
    ]
    if missing := [spec.model.title for spec in wanted if spec.model.key not in compared]:
        remarks.append(msg("Left out, as too slow on this data: {models}.", models=all_of(missing)))
    if remarks:
        with st.container(horizontal=True, vertical_alignment="center", key="aside-shortcuts"):
            st.caption(escaped(joined(remarks)))
            _offer_run(_("Compare the full models"), primary=False)


def _changes(validations: Sequence[CrossValidation], wanted: list[Spec], plan: FoldPlan) -> list[str]:
    earlier = {each.spec.model.key: each for each in validations}
    changes = [*changed_settings("folds", validations[0].plan, plan)]
    changes += wanted[0].having(model=validations[0].spec.model).differences(validations[0].spec)
    for spec in wanted:
        old = earlier.get(spec.model.key)
        if old and not folds.stands_in(old, spec) and (own := changed_settings("model", old.spec.model, spec.model)):
            changes.append(msg("{model} ({changes})", model=spec.model.title, changes=joined(own, ", ")))
    return [*changes]
