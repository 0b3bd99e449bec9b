"""Bringing one's own data. If it cannot be used, the experiment stays as it is."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import streamlit as st

from lab.data.collection import Collection
from lab.data.dataset import Source
from lab.data.own import Own, OwnRegion, OwnTable, source_for, with_best_features
from lab.i18n.text import _, msg, ngettext
from lab.notices import Notice, UserError, shortened
from lab.reading.upload import Upload
from lab.sharing.link import file_id
from lab.workspace.reading import TASK, start_reading
from lab.workspace.studio import ZIPS, start_opening
from pages.data.reading import sheet_choice, show_reading, show_refused
from pages.shared.address import follow_link
from pages.shared.display import next_page
from pages.shared.messages import escaped, show_notices
from pages.shared.state import (
    SECONDS_WITHOUT_PROGRESS,
    bound,
    choose_data,
    current_session,
    current_workspace,
    guarded,
    selectbox,
    show_project,
)
from pages.shared.uploads import file_uploader, where_files_go

_REQUESTED, _ERROR, _IN_USE = "requested data", "data error", "data in use"
_WAY = "how to bring it"
_MOST_BUTTONS = 3
_WAITING = "waiting data"  # a file that is not in use, until the learner has said more about how to read it


def _forget_refusal() -> None:
    st.session_state[_ERROR] = st.session_state[_WAITING] = None


def _request(make: Callable[[], Source]) -> None:
    """`make` runs in the background. A file that a link waits for, or a map of several layers, is not used at once."""
    session = current_session()
    awaited = (session.awaited_link or {}).get("file.id")

    def is_wanted(source: Source) -> bool:
        has_layers = isinstance(source, OwnRegion) and not source.layer and len(source.layers) > 1
        return not has_layers and file_id(source) != awaited

    session.open(session.own_key)
    show_project(session.own_key)
    _forget_refusal()
    st.session_state[_REQUESTED] = task = start_reading(session.own, make, is_wanted)
    task.wait(SECONDS_WITHOUT_PROGRESS)


def _read_requested() -> None:
    if (task := st.session_state.get(_REQUESTED)) and not task.running:
        del st.session_state[_REQUESTED]
        current_session().own.tasks.forget(task)  # its refusal is shown here, and not under the heading
        if task.failure:
            _refused(task.value.source, task.failure)
        elif task.cancelled and not task.value.in_use:
            text = msg("Reading was cancelled. Your data is as it was.")
            st.session_state[_ERROR] = Notice("cancelled", "info", text)
        elif not task.value.in_use:
            _use_later(task.value.source)
    if st.session_state.get(_IN_USE) != (in_use := current_workspace().spec.data) and not task:
        _forget_refusal()  # they were about a file before this one
    st.session_state[_IN_USE] = in_use


def _use_later(source: Source) -> None:
    awaited = current_session().awaited_link
    if not awaited or awaited.get("file.id") != file_id(source):
        st.session_state[_WAITING] = source
        return
    try:
        with st.spinner(_("Reading…"), show_time=True):
            follow_link(awaited, source)
    except UserError as error:
        _refused(source, error.notice)


def _refused(source: Source | None, notice: Notice) -> None:
    st.session_state[_ERROR], st.session_state[_WAITING] = notice, source if _has_choices(source) else None


def _has_choices(source: Source | None) -> bool:
    return isinstance(source, OwnTable) or (isinstance(source, OwnRegion) and bool(source.layer))


def _go_back_to(source: Source) -> None:
    _forget_refusal()
    choose_data(source)


def _origin(source: Source) -> str:
    """The studio has one set of each kind. Its earlier states come back with their runs."""
    return source.kind if isinstance(source, Collection) else file_id(source)


def _earlier_data() -> None:
    in_use, sources = current_workspace().spec.data, current_session().own.project.sources
    latest = {(each.name, _origin(each)): each for each in reversed(sources) if isinstance(each, Own)}
    others = [
        each for each in reversed(latest.items()) if not (isinstance(in_use, Own) and _origin(in_use) == each[0][1])
    ]
    with st.container(horizontal=True):
        many = len(others) > _MOST_BUTTONS
        with st.popover(_("Back to an earlier file"), icon=":material/undo:") if many else nullcontext():
            for (name, key), source in others:
                namesakes = [each for each in latest if each[0] == name]
                label = (
                    _("Back to {file} ({number})", file=shortened(name), number=namesakes.index((name, key)) + 1)
                    if len(namesakes) > 1
                    else _("Back to {file}", file=shortened(name))
                )
                label, icon = escaped(label), ":material/undo:"
                st.button(label, f"back to {name} {key}", icon=icon, on_click=guarded, args=(_go_back_to, source))


def bring_your_own() -> None:
    if _WAY not in st.session_state:  # Streamlit forgets a widget that is not drawn, so the learner has been elsewhere
        _forget_refusal()
    names = {"file": _("A file"), "paste": _("Paste a table")}
    way = st.radio(
        _("How to bring it"), list(names), format_func=names.__getitem__, key=_WAY, label_visibility="collapsed"
    )
    {"file": _from_file, "paste": _from_clipboard}[way]()
    _read_requested()
    source = st.session_state.get(_WAITING) or current_workspace().spec.data
    if isinstance(source, OwnRegion) and not is_reading():
        _layer_choice(source)
    elif isinstance(source, OwnTable) and not is_reading():
        sheet_choice(source, partial(_reread, source))
    _earlier_data()
    _way_to_studio()


def is_reading() -> bool:
    task = current_workspace().tasks.find(TASK)
    return bool(task and task.running)


def show_refusal() -> bool:
    """Why the last file is not in use. Gives whether that file still waits for an answer from the learner."""
    show_notices(filter(None, [st.session_state.get(_ERROR)]))
    if waiting := st.session_state.get(_WAITING):
        if isinstance(waiting, OwnTable):
            show_refused(waiting, partial(_reread, waiting))
        elif not st.session_state.get(_ERROR):
            st.info(_("Choose the layer that holds the outline. Then the lab draws your map."))
        st.caption(escaped(_("For now, your experiment still uses {data}.", data=current_workspace().spec.data.name)))
    return bool(waiting)


def show_how_it_is_read() -> None:
    if isinstance(source := current_workspace().spec.data, OwnTable):
        show_reading(source, partial(_reread, source))


def _from_file() -> None:
    def chosen() -> None:
        if file := st.session_state["own file"]:
            _request(lambda: with_best_features(source_for(Upload(file.name, file.getvalue()))))

    file_uploader(
        _("A table, a map or a zip of folders"),
        help=_(
            "A table can be CSV, Excel, JSON or SPSS, and more. A map can be GeoJSON or KML, and more. "
            "A zip needs one folder of pictures or messages for each class."
        ),
        key="own file",
        on_change=chosen,
    )


def _from_clipboard() -> None:
    def pasted() -> None:
        text = st.session_state["pasted"]  # it arrives with the click
        name = _("Pasted table")
        _request(lambda: with_best_features(OwnTable(file=Upload(name, text.encode()))))

    st.text_area(_("Copy cells in a spreadsheet, with the column names. Paste them here."), height=130, key="pasted")
    where_files_go()
    st.button(_("Use this table"), type="primary", on_click=pasted)


def _way_to_studio() -> None:
    if type(source := current_workspace().spec.data) in ZIPS and st.button(_("Open these examples in the Studio")):
        start_opening(current_workspace(), source)
        st.switch_page("pages/studio/page.py")
    next_page("studio", _("Photos or sentences: use the Studio"))


def _reread(source: OwnTable, option: str, value: object) -> None:
    _request(partial(source.read_with, **{option: value}))


def _layer_choice(source: OwnRegion) -> None:
    if len(source.layers) > 1:
        tie = bound("layer", source.layer or None, lambda layer: _request(partial(source.changed, layer=layer)))
        label = escaped(
            ngettext(
                "{file} has {count} layer. Which one holds the outline?",
                "{file} has {count} layers. Which one holds the outline?",
                len(source.layers),
                file=shortened(source.name),
            )
        )
        selectbox(label, source.layers, format_func=shortened, placeholder=_("Choose a layer"), **tie)
