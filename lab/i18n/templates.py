"""HTML templates, whose text is in the catalog too."""

from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lab.i18n.catalog import catalog_of, language_names
from lab.i18n.language import current_language, tag_of
from lab.i18n.text import _, joined, ngettext, numeral, translated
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
_HTML.globals.update(_=_, ngettext=ngettext, joined=joined, numeral=numeral, language_names=language_names)


def render_html(name: str, /, **values: Any) -> str:
    """`name` is a path under `assets`. The template may use `_`, `ngettext`, `joined`, `numeral` and `language`."""
    language = current_language()
    values = {"language": tag_of(language), "catalog": catalog_of(language), **values}
    return _HTML.get_template(name).render(**values)
