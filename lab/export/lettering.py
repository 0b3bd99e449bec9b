"""Text on a picture. The bundled font writes what it can, and other letters come from the system's fonts."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby

from PIL import ImageDraw, ImageFont, features

from lab.paths import ASSETS

BUNDLED_FONT = ASSETS / "fonts" / "NotoSansCJKsc-subset.otf"  # Spanish and Chinese, on a computer without fonts
Font = ImageFont.FreeTypeFont
UNKNOWN = "?"  # in place of a letter that no font has
# Pillow looks for these in the system's font folders.
_FONT_FILES = (
    *(str(BUNDLED_FONT), "DejaVuSans.ttf", "NotoSans-Regular.ttf"),
    *("NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf"),  # Linux
    *(f"NotoSans{script}-Regular.ttf" for script in ("Arabic", "Bengali", "Devanagari", "Hebrew", "Tamil", "Thai")),
    *("Arial Unicode.ttf", "Helvetica.ttc"),  # macOS
    *("arial.ttf", "msyh.ttc", "YuGothR.ttc", "malgun.ttf", "Nirmala.ttf", "Nirmala.ttc", "LeelawUI.ttf"),  # Windows
)
_NO_LETTER = "\U0010ffff"


@cache
def _font(file: str, size: int, layout: ImageFont.Layout | None = None) -> Font | None:
    with suppress(OSError):
        return ImageFont.truetype(file, size, layout_engine=layout)
    return None


def _has(file: str, letter: str) -> bool:
    """A font draws the same sign for every letter that it lacks."""
    font = _font(file, 24, ImageFont.Layout.BASIC)  # Raqm would add a ring to a lone accent
    return font is not None and bytes(font.getmask(letter)) != bytes(font.getmask(_NO_LETTER))


@lru_cache(maxsize=4096)
def _file_for(letter: str) -> str | None:
    """Without Raqm, Pillow cannot join letters or write from right to left, and would misspell such words."""
    needs_shaping = unicodedata.bidirectional(letter) in ("R", "AL") or unicodedata.category(letter).startswith("M")
    if needs_shaping and not features.check("raqm"):
        return None
    if letter.isascii():
        return str(BUNDLED_FONT)
    return next((file for file in _FONT_FILES if _has(file, letter)), None)


def _letters(text: str) -> str:
    """On one line, and without the signs that have no shape."""
    composed = " ".join(unicodedata.normalize("NFC", text.replace("−", "-")).split())
    return "".join(letter for letter in composed if unicodedata.category(letter) not in ("Cc", "Cf"))


def can_write(text: str) -> bool:
    return all(_file_for(letter) is not None for letter in _letters(text))


def _pieces(text: str, size: int) -> list[tuple[str, Font]]:
    """One font writes all of the text if it can, as only then is a mix of both directions in the right order."""
    text = "".join(UNKNOWN if _file_for(letter) is None else letter for letter in _letters(text))
    files = [_file_for(letter) or str(BUNDLED_FONT) for letter in text]
    for file in dict.fromkeys(files):
        if all(_has(file, letter) for letter in set(text) - {" "}):
            files = [file] * len(text)
            break
    runs = groupby(zip(text, files, strict=True), key=lambda pair: pair[1])
    return [("".join(letter for letter, _file in run), font) for file, run in runs if (font := _font(file, size))]


def width_of(text: str, size: int) -> float:
    return sum(font.getlength(piece) for piece, font in _pieces(text, size))


def write(draw: ImageDraw.ImageDraw, at: tuple[float, float], text: str, anchor: str, size: int, colour: str) -> None:
    """`anchor` is Pillow's, and starts with l or r."""
    left = at[0] - (width_of(text, size) if anchor[0] == "r" else 0)
    for piece, font in _pieces(text, size):
        draw.text((left, at[1]), piece, colour, font, "l" + anchor[1])
        left += font.getlength(piece)
