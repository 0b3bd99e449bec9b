"""How much the lab takes in. Sizes count after unpacking."""

from lab.i18n.text import Message, joined, msg, nmsg
from lab.notices import UserError

MOST_BYTES = 200 * 1024**2
MOST_WORKBOOK_BYTES = 5 * MOST_BYTES  # its XML is about five times its CSV
LIMITS = {"rows": 1_000_000, "columns": 5000, "cells": 100_000_000, "pictures": 10_000, "files": 100_000}
MOST_PIXELS = 120_000_000


class OverLimit(UserError):
    """The file is sound, but too large."""


def check_bytes(size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        text = msg(
            "This is too large: {size:,.0f} MB when unpacked. The limit is {most:,} MB.",
            size=size / 1024**2,
            most=most // 1024**2,
        )
        raise OverLimit(text)


def check(**counts: int) -> None:
    for what, count in counts.items():
        if count > LIMITS[what]:
            advice = msg("The limit is {most:,}. Use a part of it.", most=LIMITS[what])
            raise OverLimit(joined([_size_text(what, count), advice]))


def _size_text(what: str, count: int) -> Message:
    return {
        "rows": nmsg("This holds {count:,} row.", "This holds {count:,} rows.", count),
        "columns": nmsg("This holds {count:,} column.", "This holds {count:,} columns.", count),
        "cells": nmsg("This holds {count:,} cell.", "This holds {count:,} cells.", count),
        "pictures": nmsg("This holds {count:,} picture.", "This holds {count:,} pictures.", count),
        "files": nmsg("This holds {count:,} file.", "This holds {count:,} files.", count),
    }[what]


def check_table(rows: int, columns: int) -> None:
    check(rows=rows, columns=columns, cells=rows * columns)


def check_grid(height: int, width: int) -> None:
    """For a file's rows before the header and the empty ones are told apart, which may be as many again."""
    if height > 3 * LIMITS["rows"] or width > LIMITS["columns"] or height * width > 2 * LIMITS["cells"]:
        check_table(height, width)
