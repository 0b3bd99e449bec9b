"""How a language's lessons, plans and glossary differ from the English ones."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from lab.i18n.marks import differences, marks
from lab.lessons.claims import CONDITION, FIGURE
from lab.lessons.glossary import entries
from lab.lessons.lesson import Step
from lab.lessons.parser import parse
from lab.lessons.translation import block, sections, ticks, translation_of, with_english_key
from lab.notices import UserError
from lab.paths import ASSETS

_UNIT_BLOCK = re.compile(r"^```unit\s*$.*?^```", re.MULTILINE | re.DOTALL)
Compare = Callable[[str, str], Iterator[str]]


def file_faults(language: str) -> Iterator[str]:
    yield from _folder_faults("lessons", language, _lesson_faults)
    yield from _folder_faults("unit", language, _plan_faults)
    yield from _faults(ASSETS / "glossary.md", translation_of("glossary.md", language), _glossary_faults)


def _folder_faults(name: str, language: str, compare: Compare) -> Iterator[str]:
    english, translated = ASSETS / name, translation_of(name, language)
    for file in sorted({each.name for folder in (english, translated) for each in folder.glob("*.md")}):
        yield from (f"{name}/{fault}" for fault in _faults(english / file, translated / file, compare))


def _faults(english: Path, translated: Path, compare: Compare) -> Iterator[str]:
    if not translated.exists():
        yield f"{english.name}: missing"
    elif not english.exists():
        yield f"{english.name}: obsolete, as there is no English file of this name"
    else:
        texts = (file.read_text(encoding="utf-8-sig") for file in (english, translated))
        yield from (f"{english.name}: {fault}" for fault in compare(*texts))


def _lesson_faults(english: str, translation: str) -> Iterator[str]:
    theirs, ours = sections(english), sections(translation)
    if len(ours) != len(theirs):
        yield f"has {len(ours) - 1} steps, and the English has {len(theirs) - 1}"
        return
    for number, (original, section) in enumerate(zip(theirs, ours, strict=True)):
        for kind in ("lab", "answer"):
            if [line.text for line in block(section, kind)] not in ([], [line.text for line in block(original, kind)]):
                yield f"step {number}: its `{kind}` block differs from the English. Leave the block out."
        if len(ticks(section)) != len(ticks(original)):
            yield f"step {number}: has {len(ticks(section))} options, and the English has {len(ticks(original))}"
        elif any(ticks(section)) and ticks(section) != ticks(original):
            yield f"step {number}: another option is ticked than in the English"
    try:
        lessons = parse("lesson.md", english), parse("lesson.md", with_english_key(translation, english))
    except UserError as error:
        yield f"with the English blocks put in: {error.text}"
        return
    for number, steps in enumerate(zip(lessons[0].steps, lessons[1].steps, strict=True), 1):
        yield from (f"step {number}: {fault}" for fault in differences(*map(_step_marks, steps)))


def _step_marks(step: Step) -> Counter[str]:
    found = Counter(["a question"] * bool(step.question))
    found.update(f"a reason for option {place}" for place, option in enumerate(step.options, 1) if option.reason)
    for name, text in {"before the answers": step.before, "after the answers": step.after}.items():
        found.update([f"prose {name}"] * bool(text.strip()))
    conditions = (" and ".join(CONDITION.findall(line)) for line in step.text.splitlines())
    found.update(f"a line with the condition '{each}'" for each in conditions if each)
    found.update({match[0] for match in FIGURE.finditer(step.text)})
    return found + marks(CONDITION.sub("", step.text))


def _plan_faults(english: str, translation: str) -> Iterator[str]:
    if _UNIT_BLOCK.findall(translation) != _UNIT_BLOCK.findall(english):
        yield "its `unit` block differs from the English"
    yield from differences(_plan_marks(english), _plan_marks(translation))


def _plan_marks(text: str) -> Counter[str]:
    starts = re.findall(r"^(#+ |- |\| *\d* *)", text, re.MULTILINE)  # headings, items, and rows with their minutes
    found = Counter(f"a line that starts '{start.replace(' ', '')}'" for start in starts)
    return found + Counter(re.findall(r"\{[^{}]*\}", text)) + marks(text)


def _glossary_faults(english: str, translation: str) -> Iterator[str]:
    theirs, ours = entries(english), entries(translation)
    yield from differences(*(Counter(f"<!-- {each.english} -->" for each in found) for found in (theirs, ours)))
    yield from (f"has '{term}' twice" for term, count in Counter(each.term for each in ours).items() if count > 1)
