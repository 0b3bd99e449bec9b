"""Parts of a page that one of our own scripts draws."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lab.i18n.language import current_language


def component(
    script: str, export: str = "default", html: str | None = None, css: str | None = None
) -> Callable[..., Any]:
    """Streamlit takes one inline script, which fetches the real module. On one line, it would pass for a path."""
    # No top-level await: while a module waits, WebKit hands it unfinished to all but its first importer.
    loader = (
        f'const all = import(siteUrl("/live/scripts/{script}.js"));\n'
        f"export default async (component) => (await all).{export}(component);"
    )
    name = f"{script}_{export}_{current_language()}"  # all readers share one registry, and the HTML may be translated
    return st.components.v2.component(name, html=html, css=css, js=loader, isolate_styles=False)


def place_of(box: DeltaGenerator) -> str:
    """Only its place on the page tells a table or a chart from its twin, and stays the same when a fragment reruns."""
    return box._get_delta_path_str()
