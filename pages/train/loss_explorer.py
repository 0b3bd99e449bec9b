"""Move one prediction and watch each loss respond."""

import numpy as np
import streamlit as st

from lab.evaluate.formatting import number
from lab.figures.losses import TRUE_AMOUNT, loss_curve, loss_of
from lab.i18n.text import _
from lab.models.losses import Loss
from pages.shared.chart import chart


def _loss_at(prediction: float, span: np.ndarray, loss: Loss, name: str, across: str) -> None:
    st.markdown(f"{name}: **{number(abs(float(loss_of(np.array([prediction]), loss)[0])))}**")
    chart(loss_curve(span, prediction, loss, across), _("How the loss changes with the prediction: {loss}", loss=name))


@st.fragment
def loss_explorer() -> None:
    fold = st.expander(_("What is a loss? Try one out"), on_change="rerun", key="loss explorer")
    if not fold.open:
        return
    with fold:
        st.markdown(_("A loss is a number that says how bad a prediction is. Training tries to make it small."))
        explore_losses()


def explore_losses() -> None:
    amounts, classes = st.columns([2, 1], gap="medium")
    with amounts:
        guess = st.slider(_("The true amount is {amount:g}. You predict", amount=TRUE_AMOUNT), 30, 70, 60)
        left, right = st.columns(2)
        with left:
            _loss_at(guess, np.linspace(30, 70, 81), "l1", _("L1, the miss"), _("Prediction"))
        with right:
            _loss_at(guess, np.linspace(30, 70, 81), "l2", _("L2, the miss squared"), _("Prediction"))
    with classes:
        sureness = st.slider(_("The probability you gave the right class"), 0.01, 1.0, 0.8)
        _loss_at(sureness, np.linspace(0.01, 1, 100), "cross-entropy", _("Cross-entropy"), _("Probability"))
