"""`python -m lab.i18n.extract` collects the lab's text into messages.pot, and updates each language's catalog."""

import ast
from collections.abc import Container, Iterator
from typing import Any, BinaryIO

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po, write_po

from lab.i18n.catalog import LOCALE
from lab.i18n.scripts import OPTIONS
from lab.paths import APP_ROOT

TEMPLATE = LOCALE / "messages.pot"
_COMMENT = "Translators:"


def _python_calls(file: BinaryIO, keywords: Container[str], tags: object, options: object) -> Iterator[tuple[Any, ...]]:
    """Before Python 3.12, Babel's own extractor misses the calls inside an f-string."""
    source = file.read().decode()
    lines = source.splitlines()
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if (name := getattr(call.func, "id", "")) in keywords:
            above = lines[call.lineno - 2].strip().removeprefix("# ")
            texts = tuple(each.value if isinstance(each, ast.Constant) else None for each in call.args)
            yield call.lineno, name, texts, [above] if above.startswith(_COMMENT) else []


_JINJA = "jinja2.ext:babel_extract"
_SOURCES: dict[str, list[tuple[str, Any]]] = {
    "lab": [("**.py", _python_calls)],
    "pages": [("**.py", _python_calls)],
    "assets": [
        ("live/*.js", "javascript"),
        ("homework/*.js", "javascript"),
        ("**.html", _JINJA),
        ("**.html.jinja", _JINJA),
    ],
}
_KEYWORDS = {"_": None, "gettext": None, "msg": None, "ngettext": (1, 2), "nmsg": (1, 2), "pmsg": ((1, "c"), 2)}


def extracted() -> Catalog:
    catalog = Catalog(project="Holdout Lab", header_comment="", fuzzy=False, charset="utf-8")
    for folder, methods in _SOURCES.items():
        found = extract_from_dir(
            APP_ROOT / folder,
            methods,
            {pattern: {"silent": "false", **OPTIONS} for pattern, _method in methods},
            _KEYWORDS,
            comment_tags=(_COMMENT,),
        )
        for file, line, text, comments, context in found:
            entry = catalog.add(text, None, [(f"{folder}/{file}", line)], auto_comments=comments, context=context)
            entry.flags.discard("python-format")  # Babel takes "50% of" for one
    return catalog


def main() -> None:
    template = extracted()
    with TEMPLATE.open("wb") as file:
        write_po(file, template, width=120, include_lineno=False)
    for path in LOCALE.glob("*/messages.po"):
        with path.open("rb") as source:
            catalog = read_po(source)
        catalog.update(template)
        with path.open("wb") as file:
            write_po(file, catalog, width=120, include_lineno=False, ignore_obsolete=True)


if __name__ == "__main__":
    main()
