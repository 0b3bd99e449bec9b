"""The model's answer for one row."""

from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from lab.evaluate.formatting import number
from lab.experiment.result import Result
from lab.experiment.text_effects import effects_in_text
from lab.figures.colours import NEUTRAL, class_colour
from lab.i18n.text import _
from lab.notices import short_names, shortened

_MOST_CLASSES = 3
_STRONGEST_ALPHA = 110  # of 255; more would make the words hard to read on a dark page


def _answer_box(opening: str, answer: str, colour: str = NEUTRAL, bars: str = "", remark: str = "") -> None:
    st.html(
        f'<div class="answer" role="status" style="border-color: {colour}">{escape(opening)} '
        f"<strong>{escape(answer)}</strong>{bars}<small>{escape(remark)}</small></div>"
    )


def show_question(prompt: str) -> None:
    """Holds the answer's place until there is something to ask about."""
    _answer_box(_("The model says"), "?", remark=prompt)


def show_answer(result: Result, features: pd.DataFrame) -> None:
    spec, outputs = result.spec, result.predict(features)
    if not (classes := spec.dataset.classes):
        opening = _("The model says {target} is", target=shortened(spec.dataset.target))
        return _answer_box(opening, number(float(outputs[0])))
    label, labels, bars = int(spec.decision.labels(outputs)[0]), short_names(classes, 25), ""
    remark = _("The bars show how sure it is.")
    if spec.model.gives_probabilities:
        for each in np.argsort(-outputs[0], kind="stable")[:_MOST_CLASSES]:
            chance = f"{np.exp(outputs[0, each]):.0%}"
            bar = f'<i style="width: {chance}; background: {class_colour(each)}"></i>'
            bars += f"<span>{escape(labels[classes[each]])}</span><div>{bar}</div><span>{chance}</span>"
        bars = f'<div class="chances">{bars}</div>'
        if spec.decision.threshold != 0.5:
            name, threshold = labels[classes[spec.decision.positive]], spec.format_threshold(spec.decision.threshold)
            remark = _("It says {name} above {threshold}.", name=name, threshold=threshold)
    else:
        remark = _("This model does not say how sure it is.")
    return _answer_box(_("The model says"), short_names(classes)[classes[label]], class_colour(label), bars, remark)


def coloured_words(result: Result, features: pd.DataFrame, column: str) -> None:
    classes, pieces = result.spec.dataset.classes, effects_in_text(features, column, result.predict)
    strongest = max(max(abs(pull).max() for _text, pull in pieces), 1e-12)
    names = classes or (_("lower"), _("higher"))

    def marked(text: str, towards: int, strength: float) -> str:
        alpha = round(_STRONGEST_ALPHA * strength)
        return f'<span style="background: {class_colour(towards)}{alpha:02x}">{escape(text)}</span>'

    spans = (
        marked(
            text, int(pull.argmax() if classes else pull[0] > 0), (pull.max() if classes else abs(pull[0])) / strongest
        )
        for text, pull in pieces
    )
    key = " ".join(marked(name, place, 0.7) for place, name in enumerate(short_names(names[:10], 20).values()))
    meaning = escape(_("The stronger a word's colour, the more it points to that answer."))
    st.html(f'<p class="message">{"".join(spans)}</p><small>{meaning} {key}</small>')
