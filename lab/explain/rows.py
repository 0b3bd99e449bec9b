"""Finding the row to explain. A test row is never found."""

import numpy as np

from lab.columns.values import as_text
from lab.data.row_names import row_names
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.notices import UserError, listed


def open_row(spec: Spec, position: int) -> int:
    """Raises `UserError` unless it is a training row or a validation row."""
    if position in spec.parts.parts["test"]:
        raise UserError(msg("That row is in the test set, which stays sealed here. Choose another row."))
    if position not in spec.parts.outside_test:
        raise UserError(msg("This experiment has no such row. Choose another row."))
    return position


def find_row(spec: Spec, typed: str) -> int:
    """By its id, or else by its number. A number that is both means the id, unless it follows a word, as in 'Row 5'."""
    names, typed = row_names(spec.data, spec.dataset), typed.strip()
    found = np.empty(0, int)
    if names.ids is not None:
        found = np.flatnonzero((as_text(names.ids).str.casefold() == typed.casefold()).fillna(False))
    word, _space, number = typed.rpartition(" ")
    if not len(found) and number.isdecimal() and len(number) < 12 and (not word or word.isalpha()):
        found = np.flatnonzero(names.numbers == int(number))
    if not len(found):
        raise UserError(msg("No row with a target has the id or the number {typed}.", typed=listed([typed])))
    return open_row(spec, int(found[np.isin(found, spec.parts.outside_test).argmax()]))
