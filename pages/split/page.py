"""Split the rows into training, validation and test."""

from functools import partial
from threading import Event

import streamlit as st

from lab.experiment.checks import starting_split
from lab.instruments.recognition import Recognition
from lab.notices import shortened
from lab.prepare.split import PRESETS
from lab.screening.names import given_parts
from lab.screening.units import key_columns
from lab.screening.wording import as_found, finding_notices
from pages.overfitting.instruments import show_instrument
from pages.shared.controls import controls
from pages.shared.display import heading, next_page
from pages.shared.messages import errors_shown, show_notices
from pages.shared.state import bound, change_settings, current_workspace, selectbox
from pages.split.parts import show_parts

workspace = current_workspace()
spec = workspace.spec
dataset, plan = spec.dataset, spec.split
given = given_parts(dataset.paths)


def share_slider(name: str) -> None:
    control = plan.controls()[name]
    tie = bound(f"share {name}", round(getattr(plan, name)), lambda share: change_settings("split", {name: share}))
    is_given = plan.own_folders and given is not None and name in given
    if not (is_given or workspace.project.hides("split", name)):
        st.slider(
            control.label, 0, 90, help=control.help, disabled=workspace.project.locks.is_locked("split", name), **tie
        )


def choose_ratio(ratio: str | None) -> None:
    if ratio:
        change_settings("split", plan.with_ratio(ratio).model_dump(include={"validation", "test"}))


def split_by(way: str) -> None:
    """What the lab found is kept, or found again, so that its warning and its column come back."""
    found = plan if plan.found else starting_split(spec.data, plan, workspace.executor, Event())
    if found.found and way in ("random", found.found):
        change_settings("split", dict(found) | {"by": way, "own_folders": plan.own_folders})
    else:
        split_on(way, "" if way == "random" else next(iter(key_columns(dataset, way)), "\0order"))


def split_on(way: str, choice: str) -> None:
    """`choice` is a column, or a basis other than a column."""
    basis, column = (choice[1:], "") if choice.startswith("\0") else ("column", choice)
    changes = {"by": way, "basis": basis, "column": column, "pieces": "", "found": "", "drops_column": way == "group"}
    change_settings("split", changes)


def grouping_controls() -> None:
    controls = plan.controls()
    by, tie = controls["by"], bound("by", plan.by, split_by)
    selectbox(by.label, by.names or (), format_func=by.show, help=by.help, filter_mode=None, **tie)
    if plan.by == "random":
        return
    bases = ["order", *["near-copies"] * (plan.by == "group" and bool(dataset.picture or dataset.texts))]
    names = {name: shortened(name) for name in key_columns(dataset, plan.by)}
    names |= {f"\0{basis}": controls["basis"].show(basis) for basis in bases}
    chosen = plan.column if plan.basis == "column" else f"\0{plan.basis}"
    if plan.pieces:
        names[plan.column] = f"Part of {names[plan.column]}"
    tie = bound("split column", chosen, partial(split_on, plan.by))
    selectbox(controls["column"].label, names, format_func=names.__getitem__, help=controls["column"].help, **tie)


heading()
picture, settings = st.columns([3, 1], gap="medium")

with settings:
    if not any(workspace.project.locks.is_locked("split", share) for share in ("validation", "test")):
        st.pills(
            "Common splits",
            PRESETS,
            wrap=True,
            help="Shares in percent: training/test, or training/validation/test.",
            **bound(
                "ratio",
                plan.ratio if plan.ratio in PRESETS else None,
                choose_ratio,
                "default",
            ),
        )
    share_slider("validation")
    share_slider("test")
    can_group = (dataset.columns or dataset.originals is not None) and plan.basis != "given"
    if can_group and not workspace.project.locks.is_locked("split", "by"):
        grouping_controls()
    if given is not None:
        control, tie = (
            plan.controls()["own_folders"],
            bound("own folders", plan.own_folders, lambda on: change_settings("split", {"own_folders": on})),
        )
        st.toggle(
            control.label, help=control.help, disabled=workspace.project.locks.is_locked("split", "own_folders"), **tie
        )
    controls("split", "shown")
    next_page("train", "Next: fit a model")

with picture:
    show_notices(finding_notices(dataset, plan))
    if as_found(plan).by != "random":
        with errors_shown():
            show_instrument(Recognition())
    show_parts(spec)
