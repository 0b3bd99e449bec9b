"""Numbers that a reader types, with the decimal mark of their own locale."""

import math
import re
import unicodedata

from lab.i18n.formats import symbols
from lab.i18n.language import current_language
from lab.i18n.text import msg, numeral, translated
from lab.notices import UserError, listed

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def swap_marks(text: str) -> str:
    """From the reader's marks to the English ones, or back."""
    return text.translate(str.maketrans(".,", ",.")) if symbols(current_language()).decimal == "," else text


def _in_english(text: str) -> str:
    return swap_marks(unicodedata.normalize("NFKC", text).replace("−", "-").strip())


def read_number(text: str) -> float:
    """Either mark is a decimal mark, unless it parts thousands as in the reader's locale. Raises `ValueError`."""
    text = _in_english(text)
    number = float(text.replace(",", "" if _THOUSANDS.fullmatch(text) else "."))
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def typed_number(text: str) -> float | None:
    """None for an empty box. It refuses 1,250 in English and 1.250 in Spanish: either may mean one and a quarter."""
    if not text.strip():
        return None
    try:
        number = read_number(text)
    except ValueError:
        raise UserError(
            msg("{text} is not a number. Type one such as {example}.", text=listed([text]), example=1234.5)
        ) from None
    if _TWO_WAYS.fullmatch(_in_english(text)):
        large, small = numeral(number, "g"), numeral(number / 1000, "g")
        refusal = msg("{text} can be read in two ways. Type {large} or {small}.", text=text, large=large, small=small)
        raise UserError(refusal)
    return number


def written_number(number: float | None) -> str:
    """As `typed_number` reads it back, and so without a mark for thousands."""
    return "" if number is None else translated(numeral(number, "z.12g"))
