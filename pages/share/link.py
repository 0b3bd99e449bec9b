"""The experiment as a link and a QR code."""

from dataclasses import replace
from functools import partial
from html import escape
from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st

from lab.classroom.hosting import HOSTING
from lab.i18n.text import _, translated
from lab.project.locks import KIND, Locks
from lab.project.project import Project
from lab.sharing.link import Link, as_text
from pages.shared.component import component
from pages.shared.sitemap import SITEMAP
from pages.shared.state import bound, change, current_project

_ADDRESSES = ("train", "data", "evaluate", "cross-validate", "compare", "overfitting")
_MOST_IN_A_QR_CODE = 1200  # characters; more can be encoded, but not read off a projector
_COPY = '<div class="copy"><button type="button"></button><span role="status"></span></div>'


def show_link() -> None:
    link = Link.to_share(current_project())
    left, right = st.columns([3, 2], gap="large")
    with left:
        st.header(_("Send a link"))
        st.markdown(
            _("Whoever opens it gets your split and settings, but not your rows.")
            if link.needs_file
            else _("Whoever opens it gets the same rows, split and settings as you.")
        )
        copying, options = st.container(gap="small"), st.container(border=True)
    with options:
        page = _choose_options()
    if page != "overfitting":
        link = replace(link, instrument=None)
    home = (
        HOSTING.addresses[0] + "/" if HOSTING.addresses else urljoin(st.context.url or "http://127.0.0.1:8501/", "./")
    )
    address = f"{home}{page}?{as_text(link.query())}"
    with copying:
        component("copy", html=_COPY)(key="copy the link", data={"text": address, "label": _("Copy the link")})
        with st.container(key="link-text"):
            st.code(address, language=None, wrap_lines=True)
        limits = []
        if link.needs_file:
            limits.append(_("A link never carries your own data. Send your data's file too, or send a saved file."))
            st.warning(limits[-1])
        if not HOSTING.addresses:
            limits.append(_reach(home))
            st.caption(limits[-1])
    with right, st.container(key="stage"):
        _qr_code(address, limits)


def _reach(home: str) -> str:
    if urlsplit(home).hostname in ("127.0.0.1", "localhost", "::1"):
        return _("It opens only on a computer that runs the lab itself. For phones, start a class.")
    return _("It opens on any device that can reach the lab at this address.")


def _qr_code(address: str, limits: list[str]) -> None:
    """The projector shows nothing else, so there the link's `limits` stand beside the code."""
    if len(address) > _MOST_IN_A_QR_CODE:
        st.caption(_("This link is too long for a QR code."))
        return
    picture = segno.make(address, error="l", micro=False).png_data_uri(scale=8)
    said = "".join(f"<p>{escape(limit)}</p>" for limit in limits)
    st.html(
        f'<figure class="link-code"><img src="{picture}" alt="{escape(_("The link as a QR code"))}">'
        f"<figcaption>{escape(_('The same link, as a QR code.'))}{said}</figcaption></figure>"
    )


def _choose_options() -> str:
    """Gives the address of the page that the link opens."""
    titles = {address: translated(SITEMAP[address].title) for address in _ADDRESSES}
    page = st.selectbox(_("It opens on"), titles, format_func=titles.__getitem__, filter_mode=None)
    if current_project().locks:
        st.info(_("The link that you opened hides or locks some controls."))
        st.button(_("Leave its limits"), on_click=lambda: change(Project.having, locks=Locks()))
    else:
        names, (left, right) = _control_names(), st.columns(2)
        with left:
            _lock_picker(_("Controls to hide"), _("Others do not see these controls."), "hidden", names)
        with right:
            _lock_picker(_("Controls to lock"), _("Others see these, but cannot change them."), "locked", names)
    return page


def _control_names() -> dict[str, str]:
    project, names = current_project(), {}
    for part, title in {"model": _("Model"), "data": _("Data"), "split": _("Split"), "folds": _("Folds")}.items():
        names[part] = _("{part}: everything", part=title)
        if part in ("data", "model"):
            names[f"{part}.{KIND}"] = _("{part}: which one", part=title)
        offered = project.settings(part).offered(project.spec.dataset.task, "dial", "shown", "folded")
        for name, control in offered.items():
            names[f"{part}.{name}"] = _("{part}: {control}", part=title, control=control.label)
    names["scoring.score"] = _("The score")
    return names | ({"scoring.threshold": _("Threshold")} if len(project.spec.dataset.classes) == 2 else {})


def _lock_picker(label: str, meaning: str, kind: str, names: dict[str, str]) -> None:
    def choose(project: Project, chosen: list[str]) -> Project:
        return project.having(locks_to_share=replace(project.locks_to_share, **{kind: frozenset(chosen)}))

    shown = [name for name in names if name in getattr(current_project().locks_to_share, kind)]
    tie = bound(f"{kind} controls", shown, partial(change, choose), "default")
    st.multiselect(
        label, names, format_func=names.__getitem__, placeholder=_("None"), help=meaning, select_all=False, **tie
    )
