"""Holdout Lab. Start it with `python start.py`, `holdout-lab` or `streamlit run app.py`."""

import streamlit as st

from lab.live.server import MIDDLEWARE, ROUTES, lifespan
from lab.paths import ASSETS

# No icons: Streamlit would fetch the open page's from Google, for the tab.
PAGES = (
    "Data",
    "Split",
    "Train",
    "Evaluate",
    "Cross-validate",
    "Compare",
    "Overfitting",
    "Predict",
    "Share",
    "Lessons",
    "Class",
)


def main() -> None:
    # Imported late, so that the server listens before the numeric libraries are loaded.
    from pages.ui.address import read_address, write_address
    from pages.ui.class_bar import class_bar
    from pages.ui.messages import refusals_shown
    from pages.ui.state import workspace

    pages = [
        st.Page(f"pages/{name.replace('-', '_')}.py", title=title, url_path=name, default=name == "train")
        for title in PAGES
        for name in [title.lower()]
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Holdout Lab", page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(ASSETS / "logo.svg")
    st.html(ASSETS / "page.css")
    read_address()
    if page.title != "Lessons":
        workspace().lesson_step = workspace().focus = None
    with refusals_shown():
        class_bar()
        page.run()
    write_address()


# Streamlit finds the server by looking for this very assignment.
app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)
