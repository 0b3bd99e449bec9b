"""The text of the browser's scripts."""

from functools import cache

from lab.i18n.catalog import ENGLISH, translations
from lab.paths import ASSETS

OPTIONS = {"parse_template_string": True}  # or Babel skips a call inside backticks


@cache
def script_messages(language: str) -> dict[str, str]:
    """The translations that `gettext` in assets/live/gettext.js needs."""
    if language == ENGLISH:
        return {}
    from babel.messages.extract import extract_from_dir  # late, as English needs no Babel

    found = extract_from_dir(ASSETS, [("**.js", "javascript")], {"**.js": OPTIONS}, {"gettext": None})
    return {str(text): translations(language).gettext(str(text)) for _file, _line, text, *_rest in found}
