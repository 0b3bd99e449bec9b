"""Rows as points, as pictures, and as the numbers that a model gets."""

from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
import pandas as pd

from lab.data.dataset import Dataset, Rows
from lab.evaluate.formatting import number
from lab.evaluate.projection import Projection
from lab.experiment.spec import Spec
from lab.experiment.vector import feature_vector
from lab.figures.features import number_tiles, photo_url
from lab.figures.maps import Map
from lab.figures.pictures import picture_url, pixel_numbers
from lab.i18n.text import _, data_name, joined, msg, ngettext, numeral, pattern
from lab.notices import short_names, shortened
from lab.views.blocks import Block, Caption, Chart, Table, why_html
from lab.views.drawn import drawn_once

MOST_PICTURES = 48
CHANNELS = msg("Red"), msg("Green"), msg("Blue")


def pretrained_view(row: pd.DataFrame, example: bytes | str | None = None) -> Iterator[Block]:
    values = row.to_numpy()[0]
    yield Caption(
        ngettext(
            "A pretrained model turns this example into {count:,} number (the feature vector).",
            "A pretrained model turns this example into {count:,} numbers (the feature vector).",
            len(values),
        )
    )
    yield (f'<div class="studio-seen">{example_beside(example, numbers_picture(values))}</div>')
    yield why_html(
        _("Each small square is one number. Blue is low, and orange is high."),
        _("The first numbers are {numbers}.", numbers=joined((number(float(value)) for value in values[:6]), ", ")),
        _("One number alone means little. But examples that are alike get lists that are alike."),
    )


def numbers_picture(values: np.ndarray, shape: tuple[int, ...] = ()) -> str:
    """HTML. With a `shape`, the numbers are pixels."""
    address = picture_url(values.reshape(shape)) if shape else number_tiles(values)
    count = escape(ngettext("{count:,} number", "{count:,} numbers", len(values)))
    return f'<img class="numbers" src="{address}" alt="{count}" title="{count}">'


def example_beside(example: bytes | str | None, features: str) -> str:
    """HTML: the photo or the text, an arrow, and the HTML of its features."""
    if example is None:
        return f"<div>{features}</div>"
    if isinstance(example, str):
        kind, given = "sentences", f'<q dir="auto">{escape(shortened(example, 70))}</q>'
    else:
        kind, given = "photos", f'<img src="{photo_url(example)}" alt="{escape(_("One of the photos"))}">'
    return f'<div class="{kind}">{given}<span aria-hidden="true">→</span>{features}</div>'


def pixels_view(pixels: np.ndarray, channel: int) -> Iterator[Block]:
    yield Caption(
        ngettext(
            "The picture is {count:,} number from 0 (dark) to 255 (bright). The model gets it divided by 255.",
            "The picture is {count:,} numbers from 0 (dark) to 255 (bright). The model gets each divided by 255.",
            pixels.size,
        )
    )
    yield Chart(pixel_numbers(pixels[..., channel]), _("The picture as a grid of numbers"))


def vector_view(spec: Spec, row: pd.DataFrame) -> Iterator[Block]:
    if spec.dataset.pretrained:
        yield from pretrained_view(row)
        return
    entries = feature_vector(spec.encoder, row, spec.model.input_plan.scale)
    labels = short_names(data_name(spec.data.key, entry.feature) for entry in entries)

    def numbers(pairs: list[tuple[str, float]]) -> str:
        parts = short_names((part for part, _value in pairs), 25)
        written: list[str] = [
            pattern("{part}: {value:.3g}", part=parts[part], value=value) if part else numeral(value, ".3g")
            for part, value in pairs
        ]
        if len(pairs) > 8:
            written = [text for text, (_part, value) in zip(written, pairs, strict=True) if value][:60]
            written.append(_("all others: 0"))
        return joined(written, ", ")

    yield Caption(
        ngettext(
            "A model sees only numbers. It gets this row as a list of {count:,} number (the feature vector).",
            "A model sees only numbers. It gets this row as a list of {count:,} numbers (the feature vector).",
            len(spec.encoder.names),
        )
    )
    yield Table(
        [_("Feature"), _("In the row"), _("What is done to it"), _("In the vector")],
        [[labels[e.feature], shortened(e.value, 300), e.steps, numbers(e.numbers)] for e in entries],
        pages_of="vector",
    )
    added = len(spec.encoder.names) - len(spec.encoder.origins)
    worked_out = ngettext(
        "{count:,} number in the vector is worked out from the others.",
        "{count:,} numbers in the vector are worked out from the others.",
        added,
    )
    yield why_html(
        worked_out if added else "",
        _("Scaling gives all features a similar size. It subtracts the mean, then divides by the standard deviation."),
        _("Medians, means, categories and words all come from the training rows alone."),
    )


def tiles_html(dataset: Dataset, rows: Rows, captions: Sequence[str]) -> str:
    """Pixels are shown as the model sees them. Pretrained features are no picture, so the photo stands for them."""
    shown = rows.features.iloc[:MOST_PICTURES]
    if dataset.picture:
        addresses = map(picture_url, shown.to_numpy().reshape(-1, *dataset.picture))
    else:
        places = dataset.rows.features.index.get_indexer(shown.index)
        addresses = map(photo_url, (dataset.examples[place] for place in places))
    tiles = (
        f'<figure><img src="{address}" alt=""><figcaption>{escape(caption)}</figcaption></figure>'
        for address, caption in zip(addresses, captions, strict=False)
    )
    return f'<div class="tiles small">{"".join(tiles)}</div>'


def training_map(spec: Spec, projection: Projection, height: int = 400) -> Chart:
    def draw() -> str:
        drawing = Map(spec.dataset, projection, height)
        drawing.rows(spec.rows("training"))
        return drawing.figure.to_json()

    return Chart(drawn_once(draw, spec.dataset, projection, height), _("The training rows"))


def preview_of(spec: Spec, projection: Projection) -> Block:
    """The training rows, to look at while guessing."""
    if not spec.dataset.picture:
        return training_map(spec, projection)
    rows = spec.rows("training")
    first = rows.take(np.arange(min(16, len(rows))))
    return tiles_html(spec.dataset, first, [spec.dataset.classes[target] for target in first.targets])
