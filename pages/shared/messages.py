"""Notices, and text that must stay text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from lab.i18n.text import translated
from lab.notices import Notice, UserError
from pages.shared.state import change_settings

_BOXES = {"info": st.info, "warning": st.warning, "error": st.error}


def escaped(text: str) -> str:
    """Translated, for anything that renders Markdown. An unseen joiner keeps addresses and :codes: inert."""
    inert = re.sub(r"(:(?=\S)|@|www(?=\.))", "\\1\u2060", translated(text), flags=re.IGNORECASE)
    return re.sub(r"([\\`*_\[\]<>#|~$!&]|^[-+])", r"\\\1", " ".join(inert.splitlines()))


def show_notices(notices: Iterable[Notice]) -> None:
    for notice in {notice.text: notice for notice in notices}.values():
        _BOXES[notice.level](escaped(notice.text))
        if notice.fixes:
            with st.container(horizontal=True):
                for remedy in notice.fixes:
                    key = f"remedy {remedy.label} {notice.text}"
                    st.button(
                        escaped(remedy.label), key=key, on_click=change_settings, args=(remedy.part, remedy.changes)
                    )


@contextmanager
def errors_shown() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        show_notices([error.notice])
