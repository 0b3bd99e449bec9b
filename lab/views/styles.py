"""The style sheets of all pages."""

from functools import cache

from lab.paths import ASSETS


@cache
def style_sheets() -> str:
    """`base.css` comes first, so that a page's own sheet can override it."""
    sheets = sorted((ASSETS / "styles").glob("*.css"), key=lambda path: (path.stem != "base", path.stem))
    return "".join(path.read_text(encoding="utf-8") for path in sheets)
