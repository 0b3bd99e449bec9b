"""Widgets made from the declarations of settings."""

from collections.abc import Container
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import streamlit as st

from lab.evaluate.view import View, drawable_features
from lab.i18n.text import _, translated
from lab.models.catalog import MODELS, models_for
from lab.notices import shortened
from lab.project.locks import KIND
from lab.project.project import Project
from lab.settings import Control, Place
from pages.shared.state import ERROR, bound, change, change_settings, current_project, current_workspace, selectbox

REFUSALS = "settings refused"  # how many. The live view does not train after one
_MOST_ROWS_OFFERED = 2000


def offered(part: str, *places: Place) -> dict[str, Control]:
    """The controls in those places that have an effect and are not hidden, with the seed last."""
    project = current_project()
    found = project.settings(part).offered(project.spec.dataset.task, *places)
    return {
        name: found[name] for name in sorted(found, key=lambda name: name == "seed") if not project.hides(part, name)
    }


def controls(part: str, *places: Place, names: Container[str] | None = None) -> None:
    settings = current_project().settings(part)
    for name, control in offered(part, *places).items():
        if names is None or name in names:
            _widget(part, name, control, getattr(settings, name), f"{part}.{type(settings).__name__}.{name}")


def folded_controls(part: str) -> None:
    if offered(part, "folded"):
        # Drawn only when open: a dozen hidden sliders would slow every answer of the page.
        with st.expander(_("More settings"), key=f"more {part}", on_change="rerun"):
            if st.session_state[f"more {part}"]:
                controls(part, "folded")


def model_picker() -> None:
    workspace = current_workspace()
    if workspace.project.hides("model", KIND):
        return
    keys, own = [entry.key for entry in models_for(workspace.spec.dataset.task)], workspace.spec.model.key
    selectbox(
        _("Model"),
        keys if own in keys else [own, *keys],  # a network from a file or a link, on a computer without torch
        format_func=lambda key: MODELS[key].title,
        help=_("The kind of rule that the computer learns from the training rows."),
        filter_mode=None,
        disabled=workspace.project.is_locked("model", KIND),
        **bound("model", workspace.spec.model.key, lambda key: change(Project.with_model, key)),
    )


def view_controls(slicing: bool = True, folded: bool = True) -> None:
    """For more than two features: which two are drawn, and where the rest are held."""
    workspace = current_workspace()
    projection, names = workspace.projection(workspace.spec), drawable_features(workspace.spec.dataset)
    if len(names) <= 2:
        return
    view = View(projection.across, projection.up, projection.held_row)

    def look(**changes: Any) -> None:
        change(Project.having, view=replace(view, **changes))

    with st.expander(_("Which features are drawn"), expanded=not slicing) if folded else nullcontext():
        selectbox(
            _("Across the map"), names, format_func=shortened, **bound("across", view.across, lambda n: look(across=n))
        )
        others = [name for name in names if name != view.across]
        selectbox(_("Up the map"), others, format_func=shortened, **bound("up", view.up, lambda name: look(up=name)))
        if slicing:
            rows = workspace.spec.parts.train[:_MOST_ROWS_OFFERED].tolist()
            selectbox(
                _("Values of the other features"),
                [-1, *rows],
                format_func=lambda row: _("Typical values") if row < 0 else _("Row {number}", number=row + 1),
                **bound("held row", view.row if view.row in rows else -1, lambda row: look(row=row)),
            )


def _widget(part: str, name: str, control: Control, value: Any, key: str) -> None:
    def apply(new: object) -> None:
        change_settings(part, {name: new})
        st.session_state[REFUSALS] = st.session_state.get(REFUSALS, 0) + (ERROR in st.session_state)

    def tied(shown: object, given_as: str = "value") -> dict[str, Any]:
        locked = current_project().locks.is_locked(part, name)
        return {
            "help": translated(control.help),
            "disabled": locked,
            **bound(key, shown, apply, given_as),
        }

    def written(option: object) -> str:
        return translated(control.show(option))

    label = translated(control.label)
    if isinstance(value, bool):
        st.toggle(label, **tied(value))
    elif control.choices:
        selectbox(label, control.choices(), **tied(value))
    elif control.stops:
        st.select_slider(label, control.stops_with(value), format_func=written, **tied(value))
    elif control.names and isinstance(value, tuple):
        options = list(control.names)
        st.pills(
            label,
            options,
            selection_mode="multi",
            wrap=True,
            format_func=written,
            **tied(list(value), "default"),
        )
    elif control.names:
        selectbox(label, list(control.names), format_func=written, filter_mode=None, **tied(value))
    elif isinstance(value, tuple):
        st.text_input(label, max_chars=200, **tied(", ".join(map(str, value))))
    else:
        st.number_input(label, control.low, control.high, **tied(value))
