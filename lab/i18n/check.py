"""`python -m lab.i18n.check [LANGUAGE]` lists what a translation lacks, or has otherwise than the English."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from string import Formatter

from babel.messages.catalog import Catalog, Message

from lab.i18n.catalog import languages, read_catalog
from lab.i18n.extract import extracted
from lab.i18n.marks import differences, marks
from lab.lessons.translation_check import file_faults


def faults(language: str, template: Catalog) -> list[str]:
    return [*(f"messages.po: {fault}" for fault in catalog_faults(language, template)), *file_faults(language)]


def catalog_faults(language: str, template: Catalog) -> Iterator[str]:
    catalog = read_catalog(language)
    wanted, present = ({(each.context, each.id): each for each in source if each.id} for source in (template, catalog))
    for key in wanted:
        found = _entry_faults(present[key]) if key in present else ["missing"]
        yield from (f"{fault}: {key[1]!r}" for fault in found)
    for entry in (*(present[key] for key in present if key not in wanted), *catalog.obsolete.values()):
        yield f"obsolete: {entry.id!r}"


def _entry_faults(entry: Message) -> Iterator[str]:
    english = [entry.id] if isinstance(entry.id, str) else list(entry.id)
    forms = [entry.string] if isinstance(entry.string, str) else list(entry.string or [""])
    if not all(form.strip() for form in forms):
        yield "missing"
        return
    if entry.fuzzy:
        yield "fuzzy"
    for place, form in enumerate(forms):
        try:
            found = [list(differences(_places(each) + marks(each), _places(form) + marks(form))) for each in english]
        except ValueError:
            yield "has a brace without its partner"
            continue
        # The first of several forms may follow the English singular, which often has no count.
        if found[-1] and (found[0] or place > 0 or len(forms) == 1):
            yield from found[-1]


def _places(template: str) -> Counter[str]:
    """Each with its format. A translation may repeat one."""
    fields = (field[1:] for field in Formatter().parse(template) if field[1] is not None)
    return Counter({f"{{{name}{f'!{how}' if how else ''}{f':{spec}' if spec else ''}}}" for name, spec, how in fields})


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lab.i18n.check", description=__doc__)
    parser.add_argument("language", nargs="?", choices=languages()[1:])
    chosen, template = parser.parse_args().language, extracted()
    found = [
        f"{each}/{fault}" for each in ([chosen] if chosen else languages()[1:]) for fault in faults(each, template)
    ]
    print(*found, f"Faults: {len(found)}", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
