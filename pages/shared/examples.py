"""Rows shown as what they are: pictures, messages or lines of a table."""

from collections.abc import Sequence
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from lab.data.dataset import Dataset, Rows
from lab.figures.features import photo_url
from lab.figures.pictures import picture_url
from lab.i18n.text import _
from pages.shared.display import dataframe_table

MOST_PICTURES, MOST_LINES = 48, 15


def picture_tiles(dataset: Dataset, rows: Rows, captions: Sequence[str]) -> None:
    """Pixels are shown as the model sees them. Pretrained features are no picture, so the photo stands for them."""
    shown = rows.features.iloc[:MOST_PICTURES]
    if dataset.picture:
        addresses = map(picture_url, shown.to_numpy().reshape(-1, *dataset.picture))
    else:
        addresses = map(photo_url, _examples(dataset, shown))
    tiles = (
        f'<figure><img src="{address}" alt=""><figcaption>{escape(caption)}</figcaption></figure>'
        for address, caption in zip(addresses, captions, strict=False)
    )
    st.html(f'<div class="tiles small">{"".join(tiles)}</div>')


def _examples(dataset: Dataset, features: pd.DataFrame) -> list[Any]:
    return [dataset.examples[place] for place in dataset.rows.features.index.get_indexer(features.index)]


def show_rows(dataset: Dataset, rows: Rows, said: Sequence[str]) -> None:
    """With their actual classes, and what the model said."""
    actual = [dataset.classes[label] for label in rows.targets]
    if dataset.medium == "photos":
        pairs = zip(actual, said, strict=True)
        picture_tiles(dataset, rows, [_("{truth}, but the model says {guess}", truth=t, guess=g) for t, g in pairs])
        if len(rows) > MOST_PICTURES:
            st.caption(_("These are the first {shown} of {total:,}.", shown=MOST_PICTURES, total=len(rows)))
    else:
        frame = rows.features.copy()
        if dataset.pretrained:
            frame = pd.DataFrame({_("Text"): _examples(dataset, frame)})
        frame.insert(0, _("Predicted"), said, allow_duplicates=True)
        frame.insert(0, _("Actual"), actual, allow_duplicates=True)
        dataframe_table(frame, MOST_LINES)
