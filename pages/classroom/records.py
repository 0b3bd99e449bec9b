"""The records of a class, as tables and as files."""

from functools import partial

import streamlit as st

from lab.classroom.archive import export, row_counts, table_of
from lab.classroom.room import Classroom
from lab.i18n.text import _, msg, pmsg, translated
from pages.shared.display import dataframe_table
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
    "lesson title": msg("Lesson"),
    "step": pmsg("of a lesson", "Step"),
    "question": msg("Question"),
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


def show_records(room: Classroom) -> None:
    records, number = room.records, room.id
    names = {name: translated(texts[0]) for name, texts in _RECORDS.items()}
    counts = row_counts(records, number)
    name = st.segmented_control(_("Record"), counts, default="learners", required=True, format_func=names.__getitem__)
    _title, download, empty = map(translated, _RECORDS[name])
    file = partial(export, records, number, name)
    if counts[name]:
        shown = table_of(records, number, name).drop(columns="settings", errors="ignore").round(4)
        if name == "guesses":
            shown = shown[["nickname", "lesson title", "step", "question", "guess", "made (UTC)"]]
        dataframe_table(shown.rename(columns=lambda header: translated(_HEADERS[header])), 12, file)
    else:
        st.markdown(empty)
    st.download_button(download, file, f"class-{number}-{name}.csv", "text/csv", on_click="ignore")
    st.caption(escaped(_("Records are kept in {path}.", path=records.path)))
