"""The style sheets of all pages, as one element."""

from functools import cache

from lab.paths import ASSETS


@cache
def styles() -> str:
    """`base.css` comes first, so that a page's own sheet can override it."""
    sheets = sorted((ASSETS / "styles").glob("*.css"), key=lambda path: (path.stem != "base", path.stem))
    return f"<style>{''.join(path.read_text(encoding='utf-8') for path in sheets)}</style>"
