"""Lessons, plans and the glossary are not in the catalog. A language brings its own files, beside its messages.po."""

import re
from pathlib import Path

from lab.i18n.catalog import LOCALE, PSEUDO, catalog_of, pseudo
from lab.i18n.formats import for_region
from lab.i18n.text import msg
from lab.lessons.parser import Line, classified_lines
from lab.notices import UserError

_BOX = re.compile(r"(\s*[-*+] )\[([ xX]?)\]")


def translation_of(name: str, language: str) -> Path:
    """Where that language has its `lessons` or `unit` folder or its `glossary.md`, if it has one."""
    return LOCALE / catalog_of(language) / name


def prose(text: str, language: str) -> str:
    """With the region's decimal mark. The pseudo-language has no files, so it gives the English prose its accents."""
    return pseudo(text) if language == PSEUDO else for_region(text, language)


def with_english_key(translation: str, english: str) -> str:
    """A translated lesson with the English file's `lab` and `answer` blocks and ticks, which are thus written once."""
    ours, theirs = sections(translation), sections(english)
    if [len(ticks(each)) for each in ours] != [len(ticks(each)) for each in theirs]:
        raise UserError(msg("This translation has other steps or answers than the English lesson."))
    lines = []
    for section, original in zip(ours, theirs, strict=True):
        right = iter(ticks(original))
        blocks = {*block(section, "lab"), *block(section, "answer")}
        for line in section:
            if line in blocks:
                continue
            box = _BOX.match(line.text) if line.kind == "item" else None
            lines.append(f"{box[1]}[{'x' if next(right) else ' '}]{line.text[box.end() :]}" if box else line.text)
            if line.kind in ("h2", "h3"):
                lines += [each.text for each in block(original, "lab" if line.kind == "h2" else "answer")]
    return "\n".join(lines) + "\n"


def sections(text: str) -> list[list[Line]]:
    """The lines of a lesson's head, and then of each step."""
    found: list[list[Line]] = [[]]
    for line in classified_lines(text):
        if line.kind == "h2":
            found.append([])
        found[-1].append(line)
    return found


def block(section: list[Line], kind: str) -> list[Line]:
    """A step's `lab` or `answer` block, with its fences."""
    kinds = [line.kind for line in section]
    if kind not in kinds or "end" not in kinds[(start := kinds.index(kind)) :]:
        return []
    return section[start : kinds.index("end", start) + 1]


def ticks(section: list[Line]) -> list[bool]:
    boxes = (_BOX.match(line.text) for line in section if line.kind == "item")
    return [box[2] in ("x", "X") for box in boxes if box]
