"""The bundled lessons, and a teacher's own."""

import os
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from lab.i18n.catalog import languages
from lab.i18n.formats import without_region
from lab.i18n.language import current_language
from lab.i18n.text import msg
from lab.lessons.files import SUFFIXES, read_file
from lab.lessons.lesson import Lesson
from lab.lessons.translation import prose, translation_of, with_english_key
from lab.lessons.writer import to_markdown
from lab.notices import Notice, UserError
from lab.paths import ASSETS, OWN_LESSONS
from lab.reading.upload import decode

BUNDLED = ASSETS / "lessons"


@lru_cache(maxsize=200)
def _read(name: str, content: bytes, language: str, english: Path | None) -> Lesson:
    if english:
        content = with_english_key(decode(content)[0], english.read_text(encoding="utf-8")).encode()
    return read_file(name, content).reworded(partial(prose, language=language))


def read_folder(folder: Path, translates: Path | None = None) -> tuple[list[Lesson], list[Notice]]:
    """Files are read anew each time, so an edit shows at once. One with a mistake does not keep the rest out."""
    lessons, mistakes = [], []
    for file in sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in SUFFIXES):
        try:
            english = translates / file.name if translates else None
            lessons.append(_read(file.name, file.read_bytes(), current_language(), english))
        except (UserError, OSError) as fault:
            reason = fault.text if isinstance(fault, UserError) else fault.strerror
            mistakes.append(Notice("lesson", "error", msg("{file}, {reason}", file=file.name, reason=reason)))
    return lessons, mistakes


def load_lessons() -> tuple[dict[str, Lesson], list[Notice]]:
    """A translation replaces the bundled lesson of the same name, and a teacher's lesson replaces both."""
    translated = read_folder(translation_of("lessons", current_language()), BUNDLED)[0]
    own, mistakes = read_folder(Path(folder)) if (folder := os.environ.get(OWN_LESSONS)) else ([], [])
    return {lesson.key: lesson for lesson in (*read_folder(BUNDLED)[0], *translated, *own)}, mistakes


def in_each_language(lesson: Lesson) -> list[Lesson]:
    """The translations of a copy of a bundled lesson. There are none if its words have changed since."""
    versions = [found for language in languages() if (found := _bundled(lesson.key, language))]
    is_copy = not lesson.pictures and _wording(lesson) in map(_wording, versions)
    return versions if is_copy else []


def for_reader(lesson: Lesson) -> Lesson:
    """A class has one copy of a lesson, and each member reads it in their own language if it is a bundled one."""
    return (in_each_language(lesson) and _bundled(lesson.key, current_language())) or lesson


def _bundled(key: str, language: str) -> Lesson | None:
    english = next((file for file in BUNDLED.glob("*.md") if file.stem.partition("-")[2] == key), None)
    if not english:
        return None
    if (own := translation_of("lessons", language) / english.name).exists():
        with suppress(UserError):
            return _read(own.name, own.read_bytes(), language, english)
    return _read(english.name, english.read_bytes(), language, None)


def _wording(lesson: Lesson) -> str:
    return without_region(to_markdown(lesson))
