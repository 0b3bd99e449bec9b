"""`python -m lab.i18n.extract` collects the lab's text into messages.pot, and updates each language's catalog."""

import argparse
import ast
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import write_po

from lab.i18n.catalog import LOCALE, languages, read_catalog
from lab.i18n.names import NAMES, context_of, names_by_data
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
        ("live/**.js", "javascript"),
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
    for key, names in names_by_data().items():
        for name in names:
            catalog.add(name, None, [(NAMES.relative_to(APP_ROOT).as_posix(), 0)], context=context_of(key))
    return catalog


def update(language: str, template: Catalog) -> None:
    """Makes the language's catalog if it has none. A changed English text leaves an empty entry."""
    path = LOCALE / language / "messages.po"
    catalog = read_catalog(language) if path.exists() else Catalog(language, project=template.project, fuzzy=False)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    catalog.header_comment = ""
    for entry in catalog:
        entry.flags.discard("python-format")
    _write(path, catalog)


def _write(path: Path, catalog: Catalog) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalog, width=120, include_lineno=False, ignore_obsolete=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lab.i18n.extract", description=__doc__)
    parser.add_argument("language", nargs="?", help="update or start only this catalog, such as pt or zh_Hant")
    chosen, template = parser.parse_args().language, extracted()
    if not chosen:
        _write(TEMPLATE, template)
    for language in [chosen] if chosen else languages()[1:]:
        update(language, template)


if __name__ == "__main__":
    main()
