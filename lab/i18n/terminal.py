"""Text for the terminal, in the system's language."""

import ctypes
import io
import locale
import os
import sys
import textwrap
from contextlib import AbstractContextManager
from typing import TextIO

from lab.i18n.language import negotiated, using_language
from lab.i18n.text import translated

_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order


def terminal_language() -> AbstractContextManager[None]:
    named = next(filter(None, map(os.environ.get, _VARIABLES)), "")
    if not named and sys.platform == "win32":  # Windows sets none of them
        named = locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return using_language(negotiated(",".join(each.partition(".")[0] for each in named.split(":"))))


def use_utf8_output() -> None:
    """Windows gives a file or a pipe an old code page, which lacks most letters. Its console has them all."""
    for stream in (sys.stdout, sys.stderr):
        if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def say(*lines: str, indent: str = "", file: TextIO | None = None, end: str = "\n") -> None:
    with terminal_language():
        text = "\n".join(map(translated, lines))
    print(textwrap.indent(text, indent), end=end, file=file, flush=True)
