"""Holdout Lab. Start it with `python start.py`, `holdout-lab` or `streamlit run app.py`."""

import streamlit as st

from lab.paths import ASSETS, PAGES, page_address
from lab.server.routes import MIDDLEWARE, ROUTES, lifespan


def main() -> None:
    # Imported late, so that the server listens before the numeric libraries are loaded.
    from pages.classroom.bar import class_bar
    from pages.data.target_question import asks_in_place_of
    from pages.shared.address import read_address, write_address
    from pages.shared.messages import errors_shown
    from pages.shared.state import current_session, show_project
    from pages.shared.styles import styles

    # No icons: Streamlit would fetch the open page's from Google, for the tab.
    pages = [
        st.Page(f"pages/{folder}/page.py", title=title, url_path=page_address(title), default=title == "Train")
        for title, folder in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Holdout Lab", page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(ASSETS / "logo.svg")
    st.html(styles())
    st.session_state.page_title = page.title
    with errors_shown():  # of the store
        show_project(current_session().active)
        read_address()
        with errors_shown():
            class_bar()
            if not asks_in_place_of(page.title):
                page.run()
        write_address()


# Streamlit finds the server by looking for this very assignment.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
