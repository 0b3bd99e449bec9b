"""The bar at the top of every page, and the line of titles below it."""

import streamlit as st

from lab.experiment.spec import Spec
from lab.i18n.templates import render_html
from lab.i18n.text import _
from lab.notices import shortened
from lab.workspace.stages import note_visit, stages_done
from pages.shared.glossary import show_glossary
from pages.shared.quit import quit_button
from pages.shared.sitemap import SITEMAP, STAGES, current_address, stage_of
from pages.shared.state import current_session


def top_bar() -> None:
    session, address = current_session(), current_address()
    spec = session.workspace(session.active).spec
    name = spec.data.name
    choices = {"data": name if name == spec.data.title else shortened(name, 24), "split": _shares(spec)}
    links = render_html(
        "shell/bar.html",
        pages=SITEMAP,
        stages=STAGES,
        here=address,
        done=stages_done(session),
        choices=choices | {"train": spec.model.title},
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap=None, key="top-bar"):
        st.html(links)
        if st.button(_("Glossary"), type="tertiary", icon=":material/menu_book:"):
            show_glossary()
        quit_button()


def _shares(spec: Spec) -> str:
    """A zip's own folders overrule the plan's shares."""
    if not spec.split.own_folders:
        return spec.split.ratio
    sizes = [len(rows) for rows in spec.parts.parts.values()]
    return "/".join(f"{100 * size / sum(sizes):.0f}" for size in sizes if size)


def title_line() -> None:
    address = current_address()
    stage = stage_of(address)
    siblings = STAGES[stage][1] if stage else (address,)
    st.html(render_html("shell/title.html", pages=SITEMAP, here=address, siblings=siblings))


def next_link() -> None:
    """It stands out where the page has nothing else to press: on Data, on Split, and on Train once there is a model."""
    address = current_address()
    if following := SITEMAP[address].next:
        ready = address in ("data", "split") or (address == "train" and "train" in stages_done(current_session()))
        st.html(render_html("shell/next.html", address=following[0], label=following[1], ready=ready), width="content")


def remember_page() -> None:
    if address := current_address():
        lesson = {name: text[:100] for name, text in st.query_params.items() if name in ("lesson", "step")}
        note_visit(current_session(), address, lesson, None if address == "my-work" else stage_of(address))
