"""Widgets made from the declarations of settings."""

from typing import Any

import streamlit as st

from lab.models.catalog import MODELS, models_for
from lab.settings import Control, Place
from pages.ui.state import bound, change, settings_of, workspace


def controls(part: str, *places: Place) -> None:
    settings = settings_of(part)
    offered = settings.offered(workspace().spec.dataset.task, *places)
    for name, control in sorted(offered.items(), key=lambda item: item[0] == "seed"):
        _widget(part, name, control, getattr(settings, name), f"{part}.{type(settings).__name__}.{name}")


def folded_controls(part: str) -> None:
    if settings_of(part).offered(workspace().spec.dataset.task, "folded"):
        with st.expander("More settings"):
            controls(part, "folded")


def model_picker() -> None:
    lab = workspace()
    st.selectbox(
        "Model",
        [entry.key for entry in models_for(lab.spec.dataset.task)],
        format_func=lambda key: MODELS[key].title,
        help="The kind of rule that is learned from the training rows.",
        filter_mode=None,
        **bound("model", lab.spec.model.key, lambda key: lab.put("model", lab.model_settings(key))),
    )


def _widget(part: str, name: str, control: Control, value: Any, key: str) -> None:
    def tied(shown: object) -> dict[str, Any]:
        return {"help": control.help, **bound(key, shown, lambda new: change(part, {name: new}))}

    if isinstance(value, bool):
        st.toggle(control.label, **tied(value))
    elif control.stops:
        st.select_slider(control.label, control.stops_with(value), format_func=control.show, **tied(value))
    elif control.names and isinstance(value, tuple):
        options = list(control.names)
        st.pills(
            control.label, options, selection_mode="multi", wrap=True, format_func=control.show, **tied(list(value))
        )
    elif control.names:
        st.selectbox(control.label, list(control.names), format_func=control.show, filter_mode=None, **tied(value))
    elif isinstance(value, tuple):
        st.text_input(control.label, max_chars=200, **tied(", ".join(map(str, value))))
    else:
        st.number_input(control.label, control.low, control.high, **tied(value))
