"""Photos and sentences are explained one example at a time, on other pages."""

import streamlit as st

from lab.data.collection import Collection
from lab.experiment.result import Result
from lab.i18n.text import _, numeral
from lab.notices import shortened
from pages.explain.common import finding
from pages.shared.display import next_page, table
from pages.shared.examples import picture_tiles

_PHOTOS, _TEXTS = 12, 5


def lead_elsewhere(result: Result) -> None:
    spec, dataset = result.spec, result.spec.dataset
    photos, inputs = dataset.medium == "photos", spec.size[1]
    if dataset.pretrained:
        reason = _("It sees numbers from a pretrained model ({inputs:,} in all). They have no names.", inputs=inputs)
    elif photos:
        reason = _("It sees the values of pixels ({inputs:,} in all). One pixel says very little.", inputs=inputs)
    else:
        reason = _("It sees words ({inputs:,} in all). Each text has only a few of them.", inputs=inputs)
    with st.container(key="stage-explain"):
        if photos:
            finding(_("This model has no columns to explain. Ask it about one picture."), reason)
        else:
            finding(_("This model has no columns to explain. Ask it about one text."), reason)
        with st.container(horizontal=True):
            next_page("predict", _("See which part of a picture decides") if photos else _("See which words decide"))
            if isinstance(spec.data, Collection):
                next_page("studio", _("Try it in the Studio"))
        st.caption(_("These are some of its training examples."))
        train, count = spec.parts.train, _PHOTOS if photos else _TEXTS
        positions = train[:: max(1, len(train) // count)][:count]
        rows = dataset.rows.take(positions)
        targets = [dataset.classes[each] if dataset.classes else numeral(each, "g") for each in rows.targets]
        if photos:
            picture_tiles(dataset, rows, targets)
        else:
            texts = (shortened(dataset.examples[position], 160) for position in positions)
            table([shortened(dataset.target), _("Text")], zip(targets, texts, strict=True))
