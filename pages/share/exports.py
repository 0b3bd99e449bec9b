"""The downloads of a result: its report, its code and its animation."""

from functools import partial

import streamlit as st

from lab.experiment.result import Result
from lab.export.animation import animation
from lab.export.frames import unwritable_names
from lab.export.report import Report
from lab.export.script import Program
from lab.i18n.language import current_language, in_current_language
from lab.i18n.text import _
from lab.notices import Notice, listed
from lab.workspace.tasks import BackgroundTask
from pages.share.download import download_report
from pages.shared.messages import escaped
from pages.shared.state import current_project, current_workspace
from pages.shared.tasks import follow


def show_exports(result: Result, verdict: Notice | None) -> None:
    """No file is made until it is asked for."""
    project = current_project()
    report, code, gif = st.columns(3, border=True)
    with report:
        st.header(_("A report for your teacher"))
        st.caption(_("It holds your data, settings, scores, charts and notes. Open it in a browser to print it."))
        download_report(lambda notebook: Report(project, result, notebook, verdict).html())
    with code:
        st.header(_("The experiment in Python"))
        st.caption(_("A script and a notebook train this model without the lab. The zip file holds the data too."))
        program = Program(result.spec, result.step, project.opening(result.spec, result.step) is not None)
        st.download_button(
            _("Download the code"), program.zipped, "experiment.zip", "application/zip", on_click="ignore"
        )
    with gif:
        st.header(_("An animation for slides"))
        if result.step < 2:
            st.caption(_("This model learns in one step, so there is nothing to animate. Try a network or a forest."))
        else:
            st.caption(_("It shows the model as it learns, beside its curves. It is a GIF, so it plays by itself."))
            _offer_animation(result)


def _offer_animation(result: Result) -> None:
    tasks, projection = current_workspace().tasks, current_workspace().projection(result.spec)
    task = tasks.find("animation", key := (result.key, projection, current_language()))

    def start() -> None:
        tasks.forget(task)
        tasks.get(
            "animation", key, partial(BackgroundTask, in_current_language(partial(animation, result, projection)))
        )

    follow(task, _("Drawing the frames"))
    if task and task.value:
        st.download_button(_("Download the animation"), task.value, "training.gif", "image/gif", on_click="ignore")
        st.image(task.value, alt=_("The training run, animated"))
        if names := unwritable_names(result.spec, projection):
            text = _("The lab found no font for some letters of {names}. They are shown as '?'.", names=listed(names))
            st.warning(escaped(text))
    elif not (task and task.running):
        st.button(_("Make the animation"), on_click=start)
