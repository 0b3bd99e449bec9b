"""One row beside its feature vector."""

import numpy as np
import pandas as pd
import streamlit as st

from lab.experiment.spec import Spec
from lab.i18n.text import _, translated
from lab.views.rows import CHANNELS, pixels_view, pretrained_view, vector_view
from pages.shared.blocks import draw_blocks


@st.fragment
def what_the_model_sees(spec: Spec) -> None:
    st.header(_("What the model sees"))
    training = spec.rows("training")
    place = st.number_input(_("Training row"), 1, len(training), width=190, key=f"seen row {len(training)}")
    row = training.features.iloc[[place - 1]]
    if spec.dataset.picture:
        show_pixels(row.to_numpy().reshape(spec.dataset.picture))
    elif spec.dataset.pretrained:
        draw_blocks(pretrained_view(row, spec.dataset.examples[spec.parts.train[place - 1]]))
    else:
        show_vector(spec, row)


def show_pixels(pixels: np.ndarray) -> None:
    channel = 0
    if pixels.shape[2] == 3:
        names = [translated(name) for name in CHANNELS]
        channel = st.segmented_control(_("Colour"), range(3), default=0, format_func=names.__getitem__, required=True)
    draw_blocks(pixels_view(pixels, channel))


def show_vector(spec: Spec, row: pd.DataFrame) -> None:
    draw_blocks(vector_view(spec, row))
