"""HTML templates, whose text is in the catalog too."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lab.i18n.language import current_language
from lab.i18n.text import _, ngettext, translated
from lab.paths import ASSETS

_HTML = Environment(
    loader=FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=lambda value: translated(value) if isinstance(value, str) else value,
)


def render_html(name: str, /, **values: Any) -> str:
    """`name` is a path under `assets`. The template may use `_`, `ngettext` and `language`, and messages as values."""
    language = current_language().replace("_", "-")
    return _HTML.get_template(name).render(_=_, ngettext=ngettext, language=language, **values)
