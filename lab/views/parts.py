"""Which rows went to which part."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from lab.evaluate.formatting import PART_NAMES
from lab.evaluate.projection import Projection
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import split_dataset
from lab.figures.colours import PARTS
from lab.figures.maps import Dots, Map, thinned
from lab.figures.miniatures import strip
from lab.i18n.text import _, msg, ngettext, pattern, translated
from lab.prepare.split import FEWEST_TRAINING_ROWS, MOST_HELD_OUT, MOST_SHARE, rows_for
from lab.screening.names import given_parts
from lab.views.blocks import Block, Caption, Chart, Table, strip_html

SHARES = ("validation", "test")


_CARDS = {
    "training": (msg("Training rows"), msg("The model learns from these.")),
    "validation": (msg("Validation rows"), msg("You check the model on these.")),
    "test": (msg("Test rows"), msg("These stay hidden until the end.")),
}


_LOOKS = {"training": ("circle", 5), "validation": ("diamond", 6), "test": ("square", 6)}


def given_shares(spec: Spec) -> list[str]:
    """The parts that a zip's own folders settle."""
    given = given_parts(spec.dataset.paths) if spec.split.own_folders else None
    return [name for name in SHARES if given is not None and name in given]


def bar_data(spec: Spec, movable: list[str]) -> dict[str, Any]:
    """`rows_at` is the rows for each whole share. Where rows stay together, only splitting them tells that."""
    total, given = len(spec.dataset.rows), given_shares(spec)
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
        "shares": {name: getattr(spec.split, name) for name in SHARES},
        "given": given,
        "movable": movable,
        "rows_at": [rows_for(share, total) for share in range(MOST_SHARE + 1)] if are_single else None,
        "limits": {"share": MOST_SHARE, "held_out": MOST_HELD_OUT, "training_rows": FEWEST_TRAINING_ROWS},
    }


def parts_map(spec: Spec, projection: Projection, height: int) -> Iterator[Block]:
    dataset, drawn = spec.dataset, thinned(len(spec.dataset.rows))
    drawing = Map(dataset, projection, height)
    places = {
        part: projection.place(dataset.rows.take(np.intersect1d(rows, drawn)))
        for part, rows in spec.parts.parts.items()
    }
    drawing.dots(
        Dots(points, translated(PART_NAMES[part]), PARTS[part], *_LOOKS[part]) for part, points in places.items()
    )
    yield Chart(drawing.figure, _("Each row as a point, in the colour of its part"))
    if len(drawn) < len(dataset.rows):
        yield Caption(
            ngettext("The picture shows {count:,} random row.", "The picture shows {count:,} random rows.", len(drawn))
        )


def parts_strip(spec: Spec) -> Iterator[Block]:
    yield Caption(_("Each stripe is one row, from the first to the last. Its colour shows its part."))
    yield strip_html(
        strip(len(spec.dataset.rows), spec.parts.parts), _("The rows in order, each in the colour of its part")
    )


def class_counts(spec: Spec) -> Iterator[Block]:
    if not (classes := spec.dataset.classes):
        return
    counts = {part: np.bincount(spec.rows(part).targets, minlength=len(classes)) for part in spec.parts.parts}

    def cell(each: np.ndarray, label: int) -> str:
        return (
            pattern("{rows:,} ({share:.0%})", rows=each[label], share=each[label] / each.sum()) if each.any() else "–"
        )

    yield Table(
        [_("Class"), *(PART_NAMES[part] for part in counts)],
        [[name, *(cell(each, label) for each in counts.values())] for label, name in enumerate(classes)],
    )
