"""Finding the header among a table's first rows. It may take several rows, and have a title above it."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile

from lab.i18n.text import msg, nmsg
from lab.notices import Notice, UserError, listed
from lab.reading.cells import MOST_DISTINCT_SHARE, NUMBER_GAPS
from lab.reading.grid import Header, TextRows, filled_width
from lab.reading.numbers import is_number
from lab.reading.programs import import_id_row, own_columns

SAMPLE_ROWS = 120
_SAMPLE_COLUMNS = 100  # enough to tell a row of names from a row of data
_UNIT = re.compile(
    r"[(\[].*[)\]]|in .{1,12}|.*\?|[^\w\s]+[CF]?|\w{1,5}/\w{1,5}|[kcmdµμn]?(?:m|g|l|s|w|wh|j|v|a|pa|hz|mol|cal)[23²³]?"
    r"|10\^\S+|1,?000s? ?\w{1,5}|1/\w+"
    r"|h|hrs?|mins?|secs?|(?:year|month|week|day|hour|minute|second|point|degree|dollar|euro)s?|lbs?|ft|in|mph|usd|eur",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_:+ ]*")  # a line drawn under the names
_RESPONSE_LABELS = ("Response", "Open-Ended Response")  # SurveyMonkey's, under a question of one column
# How many words that fit no row below make a second header: with another sign of one, and without.
_MISFITS_WITH_A_SIGN, _MISFITS_ALONE = 2, 4


class _Sample:
    """The first rows, all as wide as the widest, and what the later of them show about each column."""

    def __init__(self, first_rows: TextRows) -> None:
        width = max(map(filled_width, first_rows), default=0)
        rows = [[cell.strip() if cell.strip(" ,;") else "" for cell in row[:width]] for row in first_rows]
        self.rows = [row + [""] * (width - len(row)) for row in rows]
        self.filled = {place: count for place, row in enumerate(self.rows) if (count := width - row.count(""))}
        if not self.filled:
            raise UserError(msg("The table is empty."))
        later = [self.rows[place][:_SAMPLE_COLUMNS] for place in list(self.filled)[len(self.filled) // 2 :]]
        self.numeric = [place for place, cells in enumerate(zip(*later, strict=True)) if _are_numbers(cells)]

    def below(self, row: int, column: int) -> list[str]:
        return [self.rows[place][column] for place in self.filled if place > row]

    def words_for_numbers(self, row: int) -> list[str]:
        return [self.rows[row][place] for place in self.numeric if _is_word(self.rows[row][place])]

    def has_category(self, row: int) -> bool:
        """Whether a word of this row comes again in its column, among others. A tick box has only its own name."""
        above = self.rows[: row + 1]  # these come again where files were joined end to end
        later = [cells for cells in self.rows[row + 1 :] if cells not in above]
        for place, cell in enumerate(self.rows[row][:_SAMPLE_COLUMNS]):
            words = {cells[place] for cells in later}
            if cell in words and _is_word(cell) and any(map(_is_word, words - {cell})):
                return True
        return False

    def counts_up(self, row: int) -> bool:
        """Years, or 0, 1, 2: numbers that name columns."""
        cells = [self.rows[row][place] for place in self.numeric if self.rows[row][place]]
        if len(cells) < 3 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
            return False
        steps = {int(after) - int(before) for before, after in pairwise(cells)}
        every_cell = len(cells) == len(self.rows[row][:_SAMPLE_COLUMNS])
        return (min(steps) > 0 and int(cells[0]) > 1800) or (steps == {1} and cells[0] == "0" and every_cell)

    def has_numbers(self, row: int) -> bool:
        return any(is_number(self.rows[row][place]) for place in self.numeric) and not self.counts_up(row)

    def has_amounts(self, row: int) -> bool:
        """Numbers other than the 2023, 2024 or the 1, 2, 3 that may head the parts of a question."""
        numbers = [cell for cell in self.rows[row][:_SAMPLE_COLUMNS] if is_number(cell)]
        if len(numbers) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in numbers):
            return self.has_numbers(row)
        steps = [(int(before), int(after)) for before, after in pairwise(numbers)]
        return self.has_numbers(row) and not all(b == a + 1 or b == steps[0][0] < a for a, b in steps)


def find_header(first_rows: TextRows, chosen: int | None, every_row: bool = False) -> Header:
    """With `every_row`, a row under the names is data unless the names need it."""
    sample = _Sample(first_rows)
    if chosen and chosen - 1 not in sample.filled:
        raise UserError(msg("Row {row} is empty, so it cannot be the header.", row=chosen))
    top = chosen - 1 if chosen else _first_row(sample)
    if chosen == 0 and every_row:
        top = 0
    if chosen == 0 or (chosen is None and not _holds_names(sample, top)):
        notice = Notice(
            "no-header",
            "info",
            msg("The first row looks like data and not like names, so the lab numbers the columns."),
        )
        return _with_title(sample, Header([], (), top, notices=(notice,)), top)
    while not chosen and top - 1 in sample.filled and _groups_names(sample, top - 1):
        top -= 1
    names, body = sample.rows[top], top + 1
    while body in sample.filled and body < top + 3 and _completes(sample, names, body):
        names, body = _joined(names, sample.rows[body]), body + 1
    header = Header(names[: max(filled_width(names), len(first_rows[top]))], tuple(range(top, body)), body)
    header = _with_second_headers(sample, replace(header, notices=_joined_notices(header)), every_row)
    header = _with_row_names(header, len(first_rows[top]), first_rows[header.body :])
    ignored = own_columns(header.names, sample.rows[top : header.body], sample.rows[header.body :])
    return _with_title(sample, replace(header, ignored=(*header.ignored, *ignored)), top)


def _first_row(sample: _Sample) -> int:
    """A title is narrower than the table, or a comment."""
    filled = sample.filled
    usual = sorted(filled.values())[len(filled) // 2]
    comments = ("# ", "//")
    wide = [row for row in filled if filled[row] > usual / 2 and not sample.rows[row][0].startswith(comments)]
    first, *others = wide or filled
    for below in others[:3]:
        words = len(sample.words_for_numbers(below)) > len(sample.numeric) / 2 or not sample.words_for_numbers(first)
        if filled[below] > filled[first] and ((words and sample.words_for_numbers(below)) or sample.counts_up(below)):
            first = below
    return first


def _holds_names(sample: _Sample, row: int) -> bool:
    cells = sample.rows[row]
    if sample.numeric:
        unnamed_counter = sample.numeric == [0] and not cells[0]
        return bool(sample.words_for_numbers(row)) or sample.counts_up(row) or unnamed_counter
    recurring = sum(bool(cell) and cell in sample.below(row, place) for place, cell in enumerate(cells))
    return recurring < sample.filled[row] / 2 or cells in sample.rows[row + 1 :]


def _groups_names(sample: _Sample, row: int) -> bool:
    """Whether a row above the names is no title, since without it some names would be empty or the same."""
    upper, lower = sample.rows[row], sample.rows[row + 1]
    if sample.filled[row] < 2 or sample.has_amounts(row) or not _completes(sample, upper, row + 1):
        return False
    names = [name for name in lower if name]
    return len(set(names)) < len(names) or any(above and not name for above, name in zip(upper, lower, strict=True))


def _completes(sample: _Sample, names: list[str], row: int) -> bool:
    """Whether this row names the parts of a heading that spans several columns: tick boxes, or merged cells."""
    cells = sample.rows[row]
    start = next(place for place, name in enumerate(names) if name)
    unnamed = [place for place in range(start, len(names)) if not names[place] and any(sample.below(row, place))]
    if not unnamed or not all(cells[place] for place in unnamed) or sample.has_amounts(row):
        return False
    if sample.has_category(row):
        return False
    if sample.words_for_numbers(row) or sample.counts_up(row) or any(cell in _RESPONSE_LABELS for cell in cells):
        return True
    # Without columns of numbers to tell by, the row is empty where no row of data is.
    return any(not cells[place] and all(sample.below(row, place)) for place in range(len(names)))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """'Heading [part]', as Google Forms writes it. A heading of one column needs no part."""
    names, heading = [], ""
    for place, (above, below) in enumerate(zip(upper, lower, strict=True)):
        heading = above or (heading if below else "")
        spans = not above or (upper[place + 1 : place + 2] == [""] and lower[place + 1])
        names.append(f"{heading} [{below}]" if heading and below and spans else heading or below)
    return names


def _joined_notices(header: Header) -> tuple[Notice, ...]:
    if len(header.rows) < 2:
        return ()
    example = next((name for name in header.names if name.endswith("]")), header.names[-1])
    text = msg(
        "Rows {first} to {last} together give the names of the columns, such as {example}. "
        "If row {last} is data, give every column a name in row {first}.",
        first=header.row,
        last=header.body,
        example=listed([example]),
    )
    return (Notice("joined-header", "info", text),)


def _with_second_headers(sample: _Sample, header: Header, every_row: bool) -> Header:
    end = header.body + import_id_row(sample.rows[header.body : header.body + 2])
    following = [] if every_row else [row for row in sample.filled if row >= end][:-1][:3]
    for row in takewhile(lambda row: _describes_columns(sample, header.names, row), following):
        end = row + 1
    if not (rows := [row for row in range(header.body, end) if row in sample.filled]):
        return header
    text = (
        msg("Row {row} is left out. It looks like a second header, with units or questions.", row=end)
        if len(rows) == 1
        else msg(
            "Rows {first} to {last} are left out. They look like a second header, with units or questions.",
            first=rows[0] + 1,
            last=end,
        )
    )
    notice = Notice("second-header", "info", text)
    return replace(header, body=end, left_out={"second-header": rows}, notices=(*header.notices, notice))


def _describes_columns(sample: _Sample, names: list[str], row: int) -> bool:
    """Whether a row holds units or questions. A row of data with words for its numbers is still like the others."""
    cells = sample.rows[row][:_SAMPLE_COLUMNS]
    if cells[: len(names)] == names[:_SAMPLE_COLUMNS]:
        return False
    if all(map(_RULE.fullmatch, cells)):
        return any(len(cell) > 2 for cell in cells)
    said = {place: cell for place, cell in enumerate(cells) if _is_word(cell)}
    # The row comes again, under its header, where files were joined end to end.
    later = [
        sample.rows[at]
        for at in sample.filled
        if at > row and sample.rows[at - 1 : at + 1] != sample.rows[row - 1 : row + 1]
    ]
    below = {place: [cells[place] for cells in later if cells[place]] for place in said}
    if sum(cell in _RESPONSE_LABELS and cell not in below[place] for place, cell in said.items()) > 1:
        return True
    words = sample.words_for_numbers(row)
    numbers = {cells[place] for place in sample.numeric if is_number(cells[place])}
    if numbers - ({"1"} if len(set(words)) > 1 else set()):  # 1 is the unit of a ratio
        return False
    if any(cell in below[place] or (cell[0].isdigit() and not _UNIT.fullmatch(cell)) for place, cell in said.items()):
        return False
    others = [below[place] for place in said if place not in sample.numeric]
    # Words that would stand alone among a few categories, or among dates.
    misfits = sum(
        len(set(rest)) < len(rest) * MOST_DISTINCT_SHARE or all(cell[0].isdigit() for cell in rest)
        for rest in others
        if rest
    )
    if words:
        return not others or misfits > 0 or len(set(words)) > 1 or any(map(_UNIT.fullmatch, words))
    restated = sum(_letters(cell) == _letters(name) != "" for cell, name in zip(cells, names, strict=False))
    questions = sum(cell[-1] in "?？" for cell in said.values())
    repeated = len(set(said.values())) < len(said)
    enough = _MISFITS_WITH_A_SIGN if restated or repeated else _MISFITS_ALONE
    return restated > 1 or questions == len(said) > 1 or misfits >= enough


def _with_row_names(header: Header, written: int, body: TextRows) -> Header:
    """R writes each row's name first, and may leave that column out of the header altogether."""
    rows = [row for row in body if any(row)]
    firsts = [row[0].strip() for row in rows]
    if len(rows) < 2 or len(set(firsts)) < len(firsts) or any(is_number(c) and not c.isdecimal() for c in firsts):
        return header
    names = header.names[:written]
    if (
        all(names)
        and all(len(row) == written + 1 for row in rows)
        and sum(bool(row[-1]) for row in rows) > len(rows) / 2
    ):
        text = msg(
            "The header has one name too few, as in files from the program R. "
            "So the lab takes the first column as the names of the rows."
        )
        notices = (*header.notices, Notice("row-names", "info", text))
        return replace(header, names=["", *names], ignored=(0,), notices=notices)
    unnamed = len(names) > 2 and not names[0] and all(names[1:]) and max(cell.count(" ") for cell in firsts) < 4
    return replace(header, ignored=(0,)) if unnamed else header


def _with_title(sample: _Sample, header: Header, top: int) -> Header:
    title = [row for row in range(top) if row in sample.filled]
    blank = [row for row in range(header.body) if row not in sample.filled]
    left_out = {"title": title, "blank": blank} | header.left_out
    return replace(header, left_out=left_out, notices=(*title_notices(title), *header.notices))


def title_notices(rows: list[int]) -> tuple[Notice, ...]:
    text = nmsg(
        "{count:,} line above the table is left out. It looks like a title.",
        "{count:,} lines above the table are left out. They look like a title.",
        len(rows),
    )
    return (Notice("title", "info", text),) if rows else ()


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).casefold()


def _is_word(cell: str) -> bool:
    return bool(cell) and cell.lower() not in NUMBER_GAPS and not is_number(cell)


def _are_numbers(cells: tuple[str, ...]) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and numbers >= 4 * sum(map(_is_word, cells))
