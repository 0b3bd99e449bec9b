"""One bar of the three parts, with dividers to drag. The browser follows the drag, and reports where it ends."""

from typing import Any

import streamlit as st

from lab.evaluate.formatting import PART_NAMES
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import split_dataset
from lab.figures.colours import PARTS
from lab.i18n.text import msg, translated
from lab.prepare.split import FEWEST_TRAINING_ROWS, MOST_HELD_OUT, MOST_SHARE, rows_for
from lab.screening.names import given_parts
from pages.shared.component import component
from pages.shared.state import change_settings, current_project

_KEY, _ANSWERED = "dividers", "dividers answered"
_SHARES = ("validation", "test")
_CARDS = {
    "training": (msg("Training rows"), msg("The model learns from these.")),
    "validation": (msg("Validation rows"), msg("You check the model on these.")),
    "test": (msg("Test rows"), msg("These stay hidden until the end.")),
}


def show_dividers(spec: Spec) -> None:
    data: dict[str, Any] = _bar_data(spec) | {"answered": st.session_state.get(_ANSWERED)}

    def moved() -> None:
        match st.session_state[_KEY].get("shares"):
            case {"move": move, **shares}:
                st.session_state[_ANSWERED] = move  # so a refused move also changes the data, and the bar goes back
                change_settings("split", {name: shares[name] for name in data["movable"] if name in shares})

    component("dividers", html='<div class="dividers"></div>')(key=_KEY, data=data, on_shares_change=moved)


def _given_shares(spec: Spec) -> list[str]:
    """The parts that a zip's own folders settle."""
    given = given_parts(spec.dataset.paths) if spec.split.own_folders else None
    return [name for name in _SHARES if given is not None and name in given]


def movable_shares(spec: Spec) -> list[str]:
    project, given = current_project(), _given_shares(spec)
    return [
        name
        for name in _SHARES
        if not (name in given or project.hides("split", name) or project.is_locked("split", name))
    ]


def _bar_data(spec: Spec) -> dict[str, Any]:
    """`rows_at` is the rows for each whole share. Where rows stay together, only splitting them tells that."""
    total, given = len(spec.dataset.rows), _given_shares(spec)
    are_single = not given and split_dataset(spec.data, spec.split).units.max() + 1 == total
    return {
        "parts": {
            part: {
                "colour": PARTS[part],
                "name": translated(PART_NAMES[part]),
                "title": translated(_CARDS[part][0]),
                "purpose": translated(_CARDS[part][1]),
                "rows": len(rows),
            }
            for part, rows in spec.parts.parts.items()
        },
        "shares": {name: getattr(spec.split, name) for name in _SHARES},
        "given": given,
        "movable": movable_shares(spec),
        "rows_at": [rows_for(share, total) for share in range(MOST_SHARE + 1)] if are_single else None,
        "limits": {"share": MOST_SHARE, "held_out": MOST_HELD_OUT, "training_rows": FEWEST_TRAINING_ROWS},
    }
