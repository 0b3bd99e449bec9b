"""Rows shown as pictures."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from lab.data.dataset import Dataset, Rows
from lab.figures.features import photo_url
from lab.figures.pictures import picture_url

MOST_PICTURES = 48


def picture_tiles(dataset: Dataset, rows: Rows, captions: Sequence[str]) -> None:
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
    st.html(f'<div class="tiles small">{"".join(tiles)}</div>')
