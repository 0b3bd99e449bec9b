"""Getting a pretrained model, and choosing between its features and plain ones."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.data.catalog import load
from lab.data.pretrained import PLAIN_NAMES, MayBePretrained
from lab.i18n.text import _, translated
from lab.jobs.progress import Progress
from lab.optional_torch import HAS_TORCH, NO_PRETRAINED
from lab.pretrained import download, install_from, status
from lab.pretrained.catalog import PRETRAINED, Medium
from lab.workspace.tasks import BackgroundTask, Tasks
from pages.shared.membership import current_member
from pages.shared.state import bound, change_settings, current_project
from pages.shared.tasks import follow

_INSTALLS = Tasks()  # the server's, as every project gets the model


def offer_pretrained(kind: Medium) -> bool:
    """Whether the model is installed. If it is not, this draws the way to get it."""
    model = status(kind)
    if model.installed:
        return True
    with st.container(key=f"aside-pretrained-{kind}", gap="xsmall"):
        if not HAS_TORCH:
            st.caption(translated(NO_PRETRAINED))
            return False
        if not _may_install():
            st.caption(
                _("The pretrained model is not part of this demo.")
                if HOSTING.demo
                else _("The pretrained model is not on the class's computer. Your teacher can get it.")
            )
            return False
        task = _INSTALLS.find(kind)
        if not (task and task.running):
            _buttons(kind)
        if task and not task.cancelled:
            follow(task, _("Getting {model}", model=model.name))
    return False


def _may_install() -> bool:
    member = current_member()
    return not HOSTING.members_only if member is None else member.teaches


def _buttons(kind: Medium) -> None:
    model = status(kind)
    st.caption(
        _("A pretrained model has already seen a million photos. With it, a few photos of yours may be enough.")
        if kind == "photos"
        else _("A pretrained model already knows 50 languages. With it, a few sentences of yours may be enough.")
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            _("Download the model ({size:,} MB)", size=model.megabytes),
            icon=":material/download:",
            help=_(
                "The lab gets {model} (licence: {licence}) from huggingface.co, once. None of your data is sent.",
                model=model.name,
                licence=model.licence,
            ),
            key=f"download {kind} model",
            on_click=_start,
            args=(kind, partial(download, kind)),
        )
        with st.popover(_("No internet?"), type="tertiary"):
            _from_folder(kind)


def _from_folder(kind: Medium) -> None:
    model, key = PRETRAINED[kind], f"{kind} model folder"

    def install() -> None:
        if typed := st.session_state[key].strip().strip('"'):
            _start(kind, lambda progress: install_from(Path(typed), kind))

    st.write(
        _(
            "On a computer with internet, download {files} from `{address}`. Put them in a folder on the computer "
            "that runs the lab.",
            files=", ".join(f"`{file.name}`" for file in model.files),
            address=f"huggingface.co/{model.repository}",
        )
    )
    with st.form(f"{key} form", border=False):
        st.text_input(_("The folder's full path"), max_chars=1000, key=key)
        st.form_submit_button(_("Install from this folder"), on_click=install)


def _start(kind: Medium, work: Callable[[Progress], object]) -> None:
    task = _INSTALLS.find(kind)
    if _may_install() and not (task and task.running):
        _INSTALLS.forget(task)
        _INSTALLS.get(kind, None, partial(BackgroundTask, work))


def choose_features() -> None:
    """For the project's data, if that is the learner's own photos or sentences."""
    project = current_project()
    source = project.spec.data
    if (
        not isinstance(source, MayBePretrained)
        or not (kind := load(source).medium)
        or project.hides("data", "features")
    ):
        return
    if status(kind).installed or source.vectors:
        names = {"pretrained": _("Pretrained"), "plain": translated(PLAIN_NAMES[kind])}
        st.segmented_control(
            _("What the model sees (features)"),
            names,
            format_func=names.__getitem__,
            required=True,
            help=translated(source.controls()["features"].help),
            disabled=project.locks.is_locked("data", "features"),
            **bound(
                "features", source.features, lambda chosen: change_settings("data", {"features": chosen}), "default"
            ),
        )
    offer_pretrained(kind)
