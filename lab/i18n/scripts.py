"""The text of the browser's scripts."""

import json
from functools import cache

from lab.i18n.catalog import ENGLISH, translations
from lab.i18n.formats import for_region, number_locale, symbols
from lab.i18n.language import tag_of
from lab.paths import ASSETS

OPTIONS = {"parse_template_string": True}  # or Babel skips a call inside backticks


def script_values(language: str) -> str:
    """The statements that go before assets/live/gettext.js."""
    marks = symbols(language)
    values = {
        "labMessages": script_messages(language),
        "labNumbers": tag_of(number_locale(language)),
        "labSeparators": marks.decimal + marks.group,  # as Plotly takes them
    }
    return f"Object.assign(window, {json.dumps(values)});\n".replace("<", "\\u003c")


@cache
def script_messages(language: str) -> dict[str, str]:
    """The translations that `gettext` in assets/live/gettext.js needs."""
    if language == ENGLISH:
        return {}
    from babel.messages.extract import extract_from_dir  # late, as English needs no Babel

    found = extract_from_dir(ASSETS, [("**.js", "javascript")], {"**.js": OPTIONS}, {"gettext": None})
    texts = (str(text) for _file, _line, text, *_rest in found)
    return {text: for_region(translations(language).gettext(text), language, text) for text in texts}
