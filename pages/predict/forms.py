"""The ways to put a question to a model."""

import math
from contextlib import suppress
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from lab.data.dataset import Column, Rows
from lab.data.new_columns import asked_columns
from lab.evaluate.view import typical_row
from lab.experiment.new_rows import features_from
from lab.experiment.result import Result
from lab.figures.colours import INK
from lab.figures.maps import Map
from lab.i18n.text import _, ngettext
from lab.notices import UserError, short_names
from lab.reading.table import Table
from lab.reading.typed import written_number
from lab.trying.examples import EXAMPLE_TEXTS
from pages.predict.answer import coloured_words, show_answer, show_question
from pages.shared.chart import chart
from pages.shared.examples import picture_tiles
from pages.shared.feature_vector import show_pixels, show_vector
from pages.shared.messages import escaped
from pages.shared.number_box import number_box
from pages.shared.state import current_workspace
from pages.shared.trying import try_live

MOST_BOXES = 60
_BOX_WIDTH = 170  # two fit side by side on a phone


def ask_about_spot(result: Result) -> None:
    spec, projection = result.spec, current_workspace().projection(result.spec)
    names, middle = list(spec.dataset.rows.features), projection.at_shares(np.array([0.5, 0.5]))
    keys = [f"spot {name} {projection.box}" for name in names]
    step = (projection.box[2] - projection.box[0]) / 50
    decimals = max(3, 1 - math.floor(math.log10(step)))  # a small region needs more

    def clicked(*spot: float) -> None:
        st.session_state.update(zip(keys, (written_number(round(each, decimals)) for each in spot), strict=False))

    with st.container(key="stage-spot"):
        picture, boxes = st.columns([3, 2], gap="medium")
    with boxes:
        answer = st.container()
        st.markdown(_("Click the picture to ask about another spot."))
        with st.container(key="aside-spot", horizontal=True):
            values = [
                number_box(escaped(name), round(float(start), decimals), key)
                for name, start, key in zip(names, middle, keys, strict=False)
            ]
    features = pd.DataFrame([values], columns=names, dtype=float)
    is_spot = features.notna().all(axis=None)
    with answer:
        if is_spot:
            show_answer(result, features)
        else:
            show_question(_("Type a number first."))
    with picture:
        drawing = Map(spec.dataset, projection, 470)
        drawing.surface(result.surface(projection, 40_000))
        if is_spot:
            asked = Rows(features, result.predict(features) if projection.is_curve else np.zeros(1))
            drawing.marks(projection.place(asked), _("your spot"), symbol="x", size=16, color=INK)
        chart(drawing.figure, _("The model's answers. Click to ask about a spot."), clicked)


def _box(column: Column, label: str, typical: Any) -> Any:
    label, key = escaped(label), f"ask {column.name} {column.kind}"
    if column.kind == "text":
        return " ".join(st.text_area(label, max_chars=5000, key=key, placeholder=_("Type some text")).split())
    if column.kind == "date":
        day = st.date_input(
            label,
            date(int(np.clip(np.nan_to_num(typical), 1800, 2200)), 7, 1),
            date(1800, 1, 1),
            date(2201, 1, 1),
            key=key,
            width=_BOX_WIDTH,
        )
        return day and day.isoformat()
    if column.kind == "quantitative":
        if unit := column.conversion.numbers.unit if column.conversion else "":
            label += escaped(f" ({unit})") * (unit not in column.name.lower())
        return number_box(label, None if pd.isna(typical) else float(typical), key, _BOX_WIDTH)
    levels = list(column.values.cat.categories)
    return st.selectbox(label, levels, levels.index(typical) if typical in levels else None, key=key, width=_BOX_WIDTH)


def ask_about_row(result: Result) -> None:
    spec, dataset = result.spec, result.spec.dataset
    columns = asked_columns(dataset)
    every = dataset.rows.features if dataset.every_column is None else dataset.every_column
    typical = typical_row(every.iloc[spec.parts.train[:5000]][[column.name for column in columns]]).iloc[0]
    labels = short_names((column.name for column in columns[:MOST_BOXES]), 80)
    only_text = all(column.kind == "text" for column in columns)
    with st.container(key="stage-row"):
        form, answer = st.columns([3, 2], gap="medium")
    with form:
        if only_text:
            st.markdown(_("Type a message, then click outside the box."))
        else:
            st.markdown(_("Change a value, and see what the model says. The values start as those of a typical row."))
        with st.container(horizontal=True):
            given = {c.name: _box(c, labels[c.name], typical[c.name]) for c in columns[:MOST_BOXES]}
        if (others := len(columns) - MOST_BOXES) > 0:
            st.caption(
                ngettext(
                    "{count:,} more feature keeps its typical value.",
                    "{count:,} more features keep their typical values.",
                    others,
                )
            )
    if any(isinstance(value, float) and math.isnan(value) for value in given.values()):
        with answer:
            show_question(_("Type a number first."))
        return
    cells = pd.DataFrame([dict(typical) | {name: np.nan if value is None else value for name, value in given.items()}])
    features, _notices = features_from(Table(cells), dataset)
    typed = [name for name in dataset.texts if given.get(name)]
    with answer:
        if only_text and not any(given.values()):
            show_question(_("Type something first."))
        else:
            show_answer(result, features)
        for name in typed:
            coloured_words(result, features, name)
    with st.expander(_("What the model sees")):
        show_vector(spec, features)


def ask_about_example(result: Result) -> None:
    """For a photo or a sentence."""
    spec = result.spec
    with st.container(key="stage-example"):
        given = try_live(result, EXAMPLE_TEXTS.get(spec.data.key, [""])[0], reports=True)
    if not given or spec.dataset.pretrained:
        return
    with st.expander(_("What the model sees")), suppress(UserError):  # the place of the answer says what is wrong
        features = spec.data.rows_for([given])
        if spec.dataset.picture:
            picture_tiles(spec.dataset, Rows(features, np.zeros(1)), [_("As the model sees it")])
            show_pixels(features.to_numpy().reshape(spec.dataset.picture))
        else:
            show_vector(spec, features)


def ask_about(result: Result) -> None:
    dataset = result.spec.dataset
    (ask_about_example if dataset.medium else ask_about_row if dataset.columns else ask_about_spot)(result)
