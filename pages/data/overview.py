"""The data in use: its question, its picture, and the controls and notices beside that."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from lab.data.dataset import Dataset, Source
from lab.data.drawing import Drawing
from lab.data.tabular import Tabular
from lab.figures.maps import MOST_POINTS, Map
from lab.i18n.text import _, joined, msg, ngettext, nmsg, numeral
from lab.notices import Notice, short_names
from lab.views.drawn import drawn_once
from pages.data.columns import target_controls
from pages.shared.chart import chart
from pages.shared.controls import controls, folded_controls, view_controls
from pages.shared.display import next_page
from pages.shared.examples import picture_tiles
from pages.shared.messages import escaped, show_notices
from pages.shared.pretrained import choose_features
from pages.shared.state import choose_data, current_workspace, guarded

_PICTURES, _MOST_CLASSES_COUNTED, _MOST_DRAWINGS = 30, 12, 5


def show_overview(source: Source, dataset: Dataset) -> None:
    is_table = isinstance(source, Tabular)
    with st.container(key="stage", gap="xsmall"):
        st.header(escaped(source.question))
        if source.teaches:
            st.markdown(escaped(source.teaches))
        if isinstance(source, Tabular) and not current_workspace().project.locks.is_locked("data", "target"):
            with st.container(horizontal=True, vertical_alignment="bottom", key="aside-target"):
                target_controls(source, dataset)
        picture, side = st.columns([3, 2] if is_table else [5, 2], gap="medium")
        with picture:
            _picture(dataset, 440 if is_table else 500)
        with side:
            choose_features()
            controls("data", "shown")
            if is_table:
                with st.container(key="aside-table"):
                    next_page("table", _("See the charts and all the rows"))
            with st.container(key="aside-notices"):
                _notices(dataset.notices)
            view_controls(slicing=False)
            with st.container(key="aside-settings"):
                if isinstance(source, Drawing):
                    _drawing_buttons(source)
                folded_controls("data")
    st.caption(escaped(joined([*_size(dataset), source.credit])))


def _picture(dataset: Dataset, height: int) -> None:
    if dataset.medium == "photos":
        known, classes = dataset.known, dataset.classes
        each = max(1, _PICTURES // len(classes))
        firsts = np.concatenate([np.flatnonzero(known.targets == label)[:each] for label in range(len(classes))])
        picture_tiles(dataset, known.take(firsts), [classes[label] for label in known.targets[firsts]])
    else:
        workspace = current_workspace()
        projection = workspace.projection(workspace.spec)

        def draw() -> str:
            drawing = Map(dataset, projection, height)
            drawing.rows(dataset.known if dataset.columns else dataset.rows)
            return drawing.figure.to_json()

        chart(drawn_once(draw, dataset, projection, height), _("Each row as a point, coloured by its target"))


def _size(dataset: Dataset) -> list[str]:
    rows, labels = len(dataset.rows), short_names(dataset.classes[:_MOST_CLASSES_COUNTED]).values()
    mix = joined(
        (
            joined([numeral(np.sum(dataset.rows.targets == label)), msg("'{name}'", name=name)])
            for label, name in enumerate(labels)
        ),
        ", ",
    )
    size = (
        nmsg("{count:,} row: {classes}.", "{count:,} rows: {classes}.", rows, classes=mix)
        if mix
        else nmsg("{count:,} row.", "{count:,} rows.", rows)
    )
    sampled = nmsg("The picture shows {count:,} random row.", "The picture shows {count:,} random rows.", MOST_POINTS)
    if dataset.medium == "photos":
        return [size]
    drawn = len(dataset.open_rows) if dataset.columns and dataset.open_rows is not None else rows
    sealed = _("The test rows are not in the picture.") if drawn < rows else ""
    return [size, sampled if drawn > MOST_POINTS else "", sealed]


def _needs_attention(notice: Notice) -> bool:
    """A warning, a question, or a finding that changes what the scores mean."""
    return notice.level != "info" or notice.code == "rating" or any(fix.part == "split" for fix in notice.fixes)


def _notices(notices: Sequence[Notice]) -> None:
    """The fold comes first, so that many warnings cannot push it out of sight."""
    if notes := list({each.text: each for each in notices if not _needs_attention(each)}.values()):
        label = ngettext(
            "{count} note on what the lab found or changed",
            "{count} notes on what the lab found or changed",
            len(notes),
        )
        with st.expander(label, icon=":material/info:", key="data notes"):
            show_notices(notes)
    show_notices(filter(_needs_attention, notices))


def _drawing_buttons(source: Drawing) -> None:
    st.page_link("pages/train/page.py", label=_("Draw on the Train page"), icon=":material/brush:")
    st.button(_("Start again"), on_click=guarded, args=(choose_data, Drawing(classes=source.classes)))
    drawings = [each for each in current_workspace().project.earlier_data if isinstance(each, Drawing)]
    for place, each in enumerate(drawings[::-1][:_MOST_DRAWINGS]):
        label = ngettext(
            "Back to your drawing of {count:,} point", "Back to your drawing of {count:,} points", len(each.marks)
        )
        st.button(label, f"drawing {place}", icon=":material/undo:", on_click=guarded, args=(choose_data, each))
