"""Split the rows into training, validation and test."""

from functools import partial
from threading import Event

import streamlit as st

from lab.experiment.checks import starting_split
from lab.i18n.text import _, translated
from lab.instruments.recognition import Recognition
from lab.notices import shortened
from lab.prepare.split import PRESETS
from lab.screening.names import given_parts
from lab.screening.units import key_columns, ways_to_split
from lab.screening.wording import as_found, column_label, finding_notices
from pages.overfitting.instruments import show_instrument
from pages.shared.controls import folded_controls
from pages.shared.display import heading
from pages.shared.messages import errors_shown, show_notices
from pages.shared.state import bound, change_settings, current_workspace, selectbox
from pages.split.dividers import movable_shares, show_dividers
from pages.split.parts import class_mix, parts_picture, rows_in_order

workspace = current_workspace()
spec = workspace.spec
dataset, plan = spec.dataset, spec.split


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
    selectbox(by.label, ways_to_split(dataset), format_func=by.show, help=by.help, filter_mode=None, **tie)
    if plan.by == "random":
        return
    bases = ["order", *["near-copies"] * (plan.by == "group" and bool(dataset.medium or dataset.texts))]
    names = {name: shortened(column_label(name)) for name in key_columns(dataset, plan.by)}
    names |= {f"\0{basis}": controls["basis"].show(basis) for basis in bases}
    chosen = plan.column if plan.basis == "column" else f"\0{plan.basis}"
    if plan.pieces:
        names[plan.column] = _("Part of {column}", column=names[plan.column])
    tie = bound("split column", chosen, partial(split_on, plan.by))
    selectbox(controls["column"].label, names, format_func=names.__getitem__, help=controls["column"].help, **tie)


def common_splits() -> None:
    st.pills(
        _("Common splits"),
        PRESETS,
        wrap=True,
        help=_("The shares are in percent: training/test, or training/validation/test."),
        **bound("ratio", plan.ratio if plan.ratio in PRESETS else None, choose_ratio, "default"),
    )


def own_folders_toggle() -> None:
    control = plan.controls()["own_folders"]
    st.toggle(
        translated(control.label),
        help=translated(control.help),
        disabled=workspace.project.locks.is_locked("split", "own_folders"),
        **bound("own folders", plan.own_folders, lambda on: change_settings("split", {"own_folders": on})),
    )


heading()
main, side = st.columns([5, 2], gap="large")
movable = movable_shares(spec)

with main, st.container(key="stage", gap="xsmall"):
    if movable:
        st.container(key="aside-hint").markdown(_("**Drag a divider** to change how many rows each part gets."))
    show_dividers(spec)
    parts_picture(spec, 455)

with side:
    show_notices([*finding_notices(dataset, plan), *spec.parts.notices])
    if len(movable) == 2:
        common_splits()
    can_group = (dataset.columns or dataset.originals is not None) and plan.basis != "given"
    if can_group and not workspace.project.locks.is_locked("split", "by"):
        grouping_controls()
    if given_parts(dataset.paths) is not None and not workspace.project.hides("split", "own_folders"):
        own_folders_toggle()
    folded_controls("split")

if as_found(plan).by != "random":
    with errors_shown():
        show_instrument(Recognition())
st.header(_("What is in each part"))
rows_in_order(spec)
class_mix(spec)
