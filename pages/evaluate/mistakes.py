"""Every mistake, in a table to sort and filter."""

from collections.abc import Hashable

import numpy as np
import streamlit as st

from lab.experiment.mistakes import answer_table, mistakes
from lab.experiment.result import Result
from lab.figures.features import photo_url
from lab.i18n.text import _, ngettext
from pages.evaluate.summary import show_finding
from pages.shared.grid import grid
from pages.shared.sitemap import page_file


def show_mistakes(result: Result, part: str) -> None:
    wrong, total = mistakes(result, part), len(result.spec.rows(part))
    if not result.spec.dataset.classes:
        finding = _("These are the model's answers, with the largest misses first.")
    elif len(wrong):
        finding = ngettext(
            "The model gets {count:,} row of {total:,} wrong.",
            "The model gets {count:,} rows of {total:,} wrong. The most confident mistakes come first.",
            len(wrong),
            total=total,
        )
    else:
        finding = _("The model makes no mistake on these rows.")
    with st.container(key="finding"):
        show_finding(finding, part)
    if len(wrong):
        show_answers(result, part, wrong, "mistakes")
        with st.container(key="aside-mistakes"):
            st.caption(_("Do the worst rows have something in common? Check their labels too, as those can be wrong."))


def show_answers(result: Result, part: str, places: np.ndarray, name: Hashable, explain: bool = True) -> None:
    """`name` stands for the choice of rows. Test rows cannot be explained, as that would spend them."""
    dataset, positions = result.spec.dataset, result.spec.parts.parts[part][places]
    columns, worst = answer_table(result, part, places)

    def open_row(row: int) -> None:
        st.switch_page(page_file("explain"), query_params={"row": str(positions[row])})

    grid(
        columns,
        "answers",
        _("The model's answers for these rows"),
        version=(result.key, part, name),
        sort=(worst, True),
        leading=range(worst - (2 if dataset.classes else 3), worst + 1),
        thumbnail=(lambda row: photo_url(dataset.examples[positions[row]])) if dataset.medium == "photos" else None,
        on_open=open_row if explain and part != "test" else None,
        open_label=_("Why?"),
        page_rows=10,
        file_name="mistakes.csv" if name == "mistakes" else "rows.csv",
    )
