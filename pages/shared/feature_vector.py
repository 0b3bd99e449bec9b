"""One row beside its feature vector."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from lab.evaluate.formatting import number
from lab.experiment.spec import Spec
from lab.experiment.vector import feature_vector
from lab.figures.features import number_tiles, photo_url
from lab.figures.pictures import picture_url, pixel_numbers
from lab.i18n.text import _, ngettext, translated
from lab.notices import short_names, shortened
from pages.shared.chart import chart
from pages.shared.display import table, why


@st.fragment
def what_the_model_sees(spec: Spec) -> None:
    st.header(_("What the model sees"))
    training = spec.rows("training")
    place = st.number_input(_("Training row"), 1, len(training), width=190, key=f"seen row {len(training)}")
    row = training.features.iloc[[place - 1]]
    if spec.dataset.picture:
        show_pixels(row.to_numpy().reshape(spec.dataset.picture))
    elif spec.dataset.pretrained:
        _show_pretrained(row, spec.dataset.examples[spec.parts.train[place - 1]])
    else:
        show_vector(spec, row)


def _show_pretrained(row: pd.DataFrame, example: bytes | str | None = None) -> None:
    values = row.to_numpy()[0]
    st.caption(
        ngettext(
            "A pretrained model turns this example into {count:,} number (the feature vector).",
            "A pretrained model turns this example into {count:,} numbers (the feature vector).",
            len(values),
        )
    )
    st.html(f'<div class="studio-seen">{example_beside(example, numbers_picture(values))}</div>')
    why(
        _("Each small square is one number. Blue is low, and orange is high."),
        _("The first numbers are {numbers}.", numbers=", ".join(number(float(value)) for value in values[:6])),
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


def show_pixels(pixels: np.ndarray) -> None:
    channel = 0
    if pixels.shape[2] == 3:
        names = [_("Red"), _("Green"), _("Blue")]
        channel = st.segmented_control(_("Colour"), range(3), default=0, format_func=names.__getitem__, required=True)
    st.caption(
        ngettext(
            "The picture is {count:,} number from 0 (dark) to 255 (bright). The model gets it divided by 255.",
            "The picture is {count:,} numbers from 0 (dark) to 255 (bright). The model gets each divided by 255.",
            pixels.size,
        )
    )
    chart(pixel_numbers(pixels[..., channel]), _("The picture as a grid of numbers"))


def show_vector(spec: Spec, row: pd.DataFrame) -> None:
    if spec.dataset.pretrained:
        _show_pretrained(row)
        return
    entries = feature_vector(spec.encoder, row, spec.model.input_plan.scale)
    labels = short_names(entry.feature for entry in entries)

    def numbers(pairs: list[tuple[str, float]]) -> str:
        parts = short_names((part for part, _value in pairs), 25)
        written = [f"{translated(parts[part])}: {value:.3g}" if part else f"{value:.3g}" for part, value in pairs]
        if len(pairs) > 8:
            written = [text for text, (_part, value) in zip(written, pairs, strict=True) if value][:60]
            written.append(_("all others: 0"))
        return ", ".join(written)

    st.caption(
        ngettext(
            "A model sees only numbers. It gets this row as a list of {count:,} number (the feature vector).",
            "A model sees only numbers. It gets this row as a list of {count:,} numbers (the feature vector).",
            len(spec.encoder.names),
        )
    )
    table(
        [_("Feature"), _("In the row"), _("What is done to it"), _("In the vector")],
        ([labels[e.feature], shortened(e.value, 300), e.steps, numbers(e.numbers)] for e in entries),
        pages_of="vector",
    )
    added = len(spec.encoder.names) - len(spec.encoder.origins)
    worked_out = ngettext(
        "{count:,} number in the vector is worked out from the others.",
        "{count:,} numbers in the vector are worked out from the others.",
        added,
    )
    why(
        worked_out if added else "",
        _("Scaling gives all features a similar size. It subtracts the mean, then divides by the standard deviation."),
        _("Medians, means, categories and words all come from the training rows alone."),
    )
