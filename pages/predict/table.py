"""Predictions for a whole file of new rows."""

import time
from contextlib import suppress
from functools import partial

import streamlit as st

from lab.experiment.new_rows import predicted
from lab.experiment.result import Result
from lab.export.predictions import Predictions, Summary, file_of, read_features, summary_of
from lab.i18n.text import _, ngettext
from lab.jobs.progress import Progress
from lab.notices import UserError, listed
from lab.reading.isolation import running_with
from lab.reading.kinds import kind_of
from lab.reading.tables import sheet_names
from lab.reading.upload import Upload
from lab.workspace.pool import reader_on
from lab.workspace.tasks import BackgroundTask
from pages.shared.display import dataframe_table
from pages.shared.messages import escaped, show_notices
from pages.shared.state import SECONDS_WITHOUT_PROGRESS, current_workspace
from pages.shared.tasks import follow
from pages.shared.uploads import file_uploader

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_ROWS_SHOWN = 10
_STEP = "step for the file of new rows"


def _predict(result: Result, upload: Upload, sheet: str | None, progress: Progress) -> tuple[Predictions, Summary]:
    spec = result.spec
    with running_with(reader_on(result.remote.executor, progress.stop)):
        rows, features, notices = read_features(spec, upload, sheet, lambda done: progress.report({"rows": 0.6 * done}))
        predictions = Predictions.of(rows, spec, predicted(result, features))
        progress.report({"rows": 0.8})
        summary = summary_of(predictions, _ROWS_SHOWN)
        return predictions, summary._replace(notices=[*notices, *summary.notices])


def _held_still(result: Result, upload: Upload) -> Result:
    """A model in training, as it was when the file came. Otherwise a large file would never be finished."""
    asked = upload.digest, result.run.number
    if st.session_state.get(_STEP, (None,))[0] != asked:
        st.session_state[_STEP] = asked, result.step
    held = result.at(min(result.step, st.session_state[_STEP][1]))
    with st.container(horizontal=True, vertical_alignment="center"):
        text = _(
            "These predictions come from {model_at_step}. They are made again when training stops.",
            model_at_step=held.spec.model.at_step(held.step),
        )
        st.caption(escaped(text), width="content")
        st.button(_("Use the newest model"), on_click=st.session_state.pop, args=(_STEP, None))
    return held


def ask_about_table(result: Result, moving: bool) -> None:
    label, dataset = (
        _("Upload a table of new rows. Its columns need the same names as the features."),
        result.spec.dataset,
    )
    if dataset.medium == "sentences":
        label = _("Upload a table of new texts, in a column called {column}.", column=listed(dataset.in_words.texts))
    file = file_uploader(escaped(label), kept=False)
    if not (file and moving):
        st.session_state.pop(_STEP, None)
    if not file:
        current_workspace().tasks.forget_all("new rows")
        return
    upload, workspace = Upload(file.name, file.getvalue()), current_workspace()
    with st.container():
        result = _held_still(result, upload) if moving else result
    key = f"sheet of {upload.digest}"
    sheet = st.session_state.get(key)
    work = partial(_predict, result, upload, sheet)
    if not workspace.tasks.find("new rows", asked := (result.key, upload, sheet)):
        workspace.tasks.forget_all("new rows")  # each holds a whole file
    task = workspace.tasks.get("new rows", asked, partial(BackgroundTask, work))
    task.wait(task.started + SECONDS_WITHOUT_PROGRESS - time.monotonic())
    follow(task, _("Reading and predicting"), again=_("Start again"))
    if task.failure:
        with suppress(UserError):  # another sheet may do
            _sheet_choice(upload, sheet, key)
    if not task.value:
        return
    predictions, summary = task.value
    _sheet_choice(upload, predictions.rows.table.assumed.sheet, key)
    show_notices(summary.notices)
    ending, mime = ("xlsx", _XLSX) if predictions.is_workbook else ("csv", "text/csv")
    content = partial(file_of, predictions, predictions.is_workbook)
    label = ngettext("Download {count:,} prediction", "Download {count:,} predictions", summary.rows)
    st.download_button(label, content, f"predictions.{ending}", mime, type="primary", on_click="ignore")
    dataframe_table(summary.preview, _ROWS_SHOWN, partial(file_of, predictions, False))
    if summary.rows > _ROWS_SHOWN:
        st.caption(ngettext("This is the first {count} row.", "These are the first {count} rows.", _ROWS_SHOWN))


def _sheet_choice(upload: Upload, sheet: str | None, key: str) -> None:
    if sheets := sheet_names(upload) if kind_of(upload) == "table" else ():
        st.selectbox(_("Sheet"), sheets, sheets.index(sheet) if sheet in sheets else None, key=key, width=360)
