"""Every message in the source, also those that no other test makes."""

import ast
from string import Formatter

from babel.messages.pofile import read_po

from lab.i18n.extract import TEMPLATE, extracted
from lab.i18n.text import _SAFE_TEMPLATE
from lab.paths import APP_ROOT

TEMPLATES_OF = {"_": slice(1), "msg": slice(1), "pmsg": slice(1, 2), "ngettext": slice(2), "nmsg": slice(2)}


def calls():
    for path in sorted([*(APP_ROOT / "lab").rglob("*.py"), *(APP_ROOT / "pages").rglob("*.py")]):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in TEMPLATES_OF:
                yield f"{path.relative_to(APP_ROOT)}:{node.lineno}", node


def fault_of(call):
    templates = call.args[TEMPLATES_OF[call.func.id]]
    if not all(isinstance(each, ast.Constant) for each in templates):
        return "the template is no literal"
    if call.func.id.endswith("msg") and not all(_SAFE_TEMPLATE.fullmatch(each.value) for each in templates):
        return "it could not be read back from the store"
    wanted = {field for each in templates for _, field, _, _ in Formatter().parse(each.value) if field is not None}
    given = {keyword.arg for keyword in call.keywords}
    if None not in given and wanted | {"count"} != given | {"count"}:
        return f"it has the places {sorted(wanted)}, and is given {sorted(given)}"
    return None if "count" not in wanted - given or len(templates) == 2 or None in given else "it is given no count"


def test_each_message_is_a_literal_whose_places_are_all_filled():
    found = dict(calls())
    assert len(found) > 1000
    assert {place: fault for place, call in found.items() if (fault := fault_of(call))} == {}


def test_the_catalogs_template_is_up_to_date():
    """If not, run `python -m lab.i18n.extract`."""
    with TEMPLATE.open("rb") as file:
        stored, present = ({(each.context, each.id) for each in catalog} for catalog in (read_po(file), extracted()))
    assert stored ^ present == set()
    singulars = {text if isinstance(text, str) else text[0] for _, text in stored}
    assert {call.args[TEMPLATES_OF[call.func.id]][0].value for _, call in calls()} <= singulars
