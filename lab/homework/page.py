"""The take-home file."""

import base64
import gzip
import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from lab.homework.recording import record
from lab.homework.scripts import ENTRY, import_map
from lab.i18n.language import current_language
from lab.i18n.scripts import script_values
from lab.i18n.templates import render_html
from lab.i18n.text import msg
from lab.jobs.cache import SharedCache
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.lessons.files import identity
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.notices import Cancelled, Notice
from lab.paths import ASSETS
from lab.views.blocks import PLOT_HTML
from lab.views.styles import style_sheets


@dataclass(frozen=True)
class TakeHome:
    name: str
    content: bytes
    notices: list[Notice]


class _Maker(NamedTuple):
    executor: Executor
    progress: Progress


_MAKERS: dict[Hashable, _Maker] = {}
_MADE: SharedCache[TakeHome] = SharedCache(64 * 2**20, lambda made: len(made.content))  # a class asks for the same


def take_home(lesson: Lesson, executor: Executor, progress: Progress) -> TakeHome:
    """In the present language. Setting `progress.stop` cancels it.

    Whoever asks while it is being made waits for that, unless its maker has closed their tab, which halts their work.
    """
    key, own = (identity(lesson), lesson.key, current_language()), _Maker(executor, progress)
    while not (made := _MADE.get(key)):
        maker = _MAKERS.setdefault(key, own)
        if maker is own or maker.executor.is_away:
            _MAKERS[key] = own
            try:
                _MADE.put(key, made := _made(lesson, executor, progress))
                return made
            finally:
                _MAKERS.pop(key, None)
        progress.report(maker.progress.parts.copy())
        if progress.stop.wait(0.25):
            raise Cancelled
    return made


def styles() -> str:
    sheets = (ASSETS / name for name in ("live.css", "homework/homework.css"))
    return style_sheets() + "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def _made(lesson: Lesson, executor: Executor, progress: Progress) -> TakeHome:
    recording = record(lesson, executor, progress)
    scripts = {
        "first": script_values(current_language()) + _text("live/gettext.js") + _text("live/browser.js"),
        "imports": import_map(),
        "entry": f'import "{ENTRY}";',
    }
    hashes = " ".join(f"'sha256-{_base64(hashlib.sha256(text.encode()).digest())}'" for text in scripts.values())
    page = render_html(
        "homework/page.html",
        title=plain_text(lesson.title),
        summary=plain_text(lesson.summary),
        hashes=hashes,
        scripts={name: Markup(text) for name, text in scripts.items()},
        styles=Markup(styles()),
        train=msg("Play"),
        plot=Markup(PLOT_HTML),
        recording=_base64(gzip.compress(recording.content, 6, mtime=0)),
        plotly=_base64((ASSETS / "plotly" / "plotly-cartesian.min.js.gz").read_bytes()),
    )
    return TakeHome(f"{lesson.key}.html", page.encode(), recording.notices)


def _text(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
