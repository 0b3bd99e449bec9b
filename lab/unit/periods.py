"""The periods' plans. Each is a Markdown file, which names its lessons in a `unit` block."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from lab.i18n.language import current_language
from lab.i18n.text import _
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.lessons.translation import prose, translation_of
from lab.paths import ASSETS
from lab.reading.upload import decode

PLANS = ASSETS / "unit"
REFERENCE = re.compile(r"\{([\w-]+)(?:/(\d+))?\}")  # to a lesson, or to one of its steps
_BLOCK = re.compile(r"^```unit\s*$(.*?)^```\s*$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True, eq=False)
class Period:
    number: int
    title: str
    summary: str
    plan: str  # Markdown, with the lessons' and steps' present titles
    lessons: list[Lesson]  # for the class itself
    homework: list[Lesson]

    @property
    def name(self) -> str:
        return _("Period {number}: {title}", number=self.number, title=self.title)


def load_periods(lessons: Mapping[str, Lesson]) -> list[Period]:
    """A translation replaces the plan of the same name."""
    language, periods = current_language(), []
    for number, file in enumerate(sorted(PLANS.glob("*.md")), 1):
        translation = translation_of("unit", language) / file.name
        text = decode((translation if translation.exists() else file).read_bytes())[0]
        head, block, plan = _BLOCK.split("\n".join(text.splitlines()), maxsplit=1)
        title, _break, summary = prose(head.strip(), language).partition("\n")
        listed = {name.strip(): keys for name, _colon, keys in (line.partition(":") for line in block.splitlines())}
        in_class, at_home = (
            [lessons[key] for key in re.findall(r"[\w-]+", listed.get(name, ""))] for name in ("lessons", "homework")
        )
        plan = REFERENCE.sub(lambda match: _title(lessons, match), prose(plan, language))
        periods.append(Period(number, title.removeprefix("# "), summary.strip(), plan, in_class, at_home))
    return periods


def _title(lessons: Mapping[str, Lesson], reference: re.Match[str]) -> str:
    """A teacher's lesson may replace a bundled one, and have fewer steps."""
    lesson, number = lessons[reference[1]], int(reference[2] or 0)
    title = f"*{_literal(lesson.title)}*"
    if not 0 < number <= len(lesson.steps):
        return title
    step = _literal(lesson.steps[number - 1].title)
    return _("{lesson}, step {number} ({step})", lesson=title, number=number, step=step)


def _literal(title: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", plain_text(title))
