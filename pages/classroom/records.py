"""Stored classes: see, export and delete them."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from lab.classroom.archive import export, stored_classes, table_of
from lab.classroom.records import Records
from lab.i18n.text import _, msg, pmsg, translated
from pages.shared.display import confirmed, dataframe_table
from pages.shared.messages import escaped

# For each record: its name, its download button, and what is said when it is empty.
_RECORDS = {
    "learners": (msg("Learners"), msg("Download the learners"), msg("This class has no learners.")),
    "guesses": (msg("Guesses"), msg("Download the guesses"), msg("This class has no guesses.")),
    "submissions": (msg("Submissions"), msg("Download the submissions"), msg("This class has no submissions.")),
}
# The files keep the English headers, as teachers' spreadsheets rely on them.
_HEADERS = {
    "nickname": msg("Nickname"),
    "joined (UTC)": msg("Joined (UTC)"),
    "lesson": msg("Lesson"),
    "step": pmsg("of a lesson", "Step"),
    "option": msg("Answer number"),
    "guess": pmsg("noun", "Guess"),
    "made (UTC)": msg("Time (UTC)"),
    "challenge": msg("Challenge"),
    "data": msg("Data"),
    "try": msg("Try"),
    "model": msg("Model"),
    "metric": msg("Score"),
    "validation": msg("Validation"),
    "test": msg("Test"),
    "failure": msg("Problem"),
}


def show_records(records: Records, delete: Callable[[int], None]) -> None:
    classes = {each.id: each for each in stored_classes(records)}
    if not classes:
        st.markdown(_("No class is stored."))
        return
    labels = {
        number: _("Class {number}, started {time}", number=number, time=each.started)
        for number, each in classes.items()
    }
    names = {name: translated(texts[0]) for name, texts in _RECORDS.items()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        number = st.selectbox(
            translated(pmsg("of learners", "Class")),
            classes,
            format_func=labels.__getitem__,
            filter_mode=None,
            width=320,
            key=f"stored class {list(classes)}",
        )
        counts = classes[number].counts
        name = st.segmented_control(
            _("Record"), counts, default="learners", required=True, format_func=names.__getitem__
        )
    _title, download, empty = map(translated, _RECORDS[name])
    file = partial(export, records, number, name)
    if counts[name]:
        shown = table_of(records, number, name).drop(columns="settings", errors="ignore").round(4)
        dataframe_table(shown.rename(columns=lambda header: translated(_HEADERS[header])), 12, file)
    else:
        st.markdown(empty)
    with st.container(horizontal=True):
        st.download_button(download, file, f"class-{number}-{name}.csv", "text/csv", on_click="ignore")
        warning = _("This deletes its learners, their work, guesses, challenges and submissions. You cannot undo it.")
        confirmed(_("Delete this class"), warning, _("Delete forever"), partial(delete, number), f"delete {number}")
    st.caption(escaped(_("Records are kept in {path}.", path=records.path)))
