"""Text for files that a spreadsheet will open."""

import csv
import re

import pandas as pd

from lab.columns.dates import MONTHS
from lab.columns.values import as_text

# Anything that starts like a formula, but for numbers, phone numbers and '- a point in a list'. Those call nothing.
FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d .,%()/-]*$|[\d.,]+[eE][-+]?\d+$|\s+\w[\w\s.,'?]*$))")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,8})(\.[0-9]{0,5}[1-9])?")


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it."""
    return "'" + text if FORMULA.match(text) else text


def kept_as_typed(text: str) -> str:
    """For an answer. The apostrophe also goes before what a spreadsheet would change, such as 1/2, 3 May or 007."""
    if _PLAIN_NUMBER.fullmatch(text):
        return text
    words = set(re.findall(r"[^\W\d_]+", text.casefold()))
    may_change = re.search(r"\d", text) and words <= {*MONTHS, "a", "p", "am", "pm", "e", "t", "z"}
    return "'" + text if may_change or text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(frame: pd.DataFrame) -> bytes:
    """With the mark that names its encoding."""
    columns = (cells if cells.dtype.kind in "fM" else as_text(cells).map(inert, "ignore") for _, cells in frame.items())
    header = [inert(str(name)) for name in frame.columns]
    text = pd.DataFrame(dict(enumerate(columns))).to_csv(
        index=False, header=header, float_format="%.15g", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n"
    )
    return text.encode("utf-8-sig")
