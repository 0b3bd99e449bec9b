"""Holdout Lab. Start it with `python start.py`, `holdout-lab` or `streamlit run app.py`."""

import streamlit as st

from lab.i18n.text import translated
from lab.jobs.turns import TURNS
from lab.paths import ASSETS
from lab.server.routes import MIDDLEWARE, ROUTES, lifespan


@TURNS.taken()
def main() -> None:
    # Imported late, so that the server listens before the numeric libraries are loaded.
    from pages.classroom.bar import class_bar
    from pages.data.target_question import ask_for_target, target_is_open
    from pages.shared.address import read_address, write_address
    from pages.shared.display import heading
    from pages.shared.messages import errors_shown
    from pages.shared.navigation import remember_page, top_bar
    from pages.shared.quit import quit_if_pressed
    from pages.shared.sitemap import SITEMAP, page_file, show_page
    from pages.shared.state import current_session, show_project
    from pages.write.lab_bar import lab_bar

    # No icons: Streamlit would fetch the open page's from Google, for the tab.
    pages = [
        st.Page(page_file(address), title=translated(each.title), url_path=address or None, default=not address)
        for address, each in SITEMAP.items()
    ]
    page = st.navigation(pages, position="hidden")
    st.set_page_config(page_title=f"{page.title} · Holdout Lab", page_icon=ASSETS / "icon.svg", layout="wide")
    quit_if_pressed()
    show_page(page.url_path)
    with errors_shown():  # of the store
        show_project(current_session().active)
        read_address()
        top_bar()
        with errors_shown():
            class_bar()
            lab_bar()
            if SITEMAP[page.url_path].needs_target and target_is_open():
                heading()
                ask_for_target()
            else:
                page.run()
        remember_page()
        write_address()


# Streamlit finds the server by looking for this very assignment.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
