"""Every row, to sort and filter."""

import numpy as np
import pandas as pd
from streamlit.delta_generator import DeltaGenerator

from lab.columns.selection import GridColumn
from lab.evaluate.formatting import PART_NAMES
from lab.experiment.spec import Spec
from lab.figures.features import photo_url
from lab.i18n.text import _, translated
from pages.shared.display import why
from pages.shared.grid import grid
from pages.shared.messages import show_notices
from pages.table.overview import Overview


def _parts(spec: Spec) -> GridColumn:
    codes = np.full(len(spec.dataset.rows), -1, np.int8)
    for code, rows in enumerate(spec.parts.parts.values()):
        codes[rows] = code
    names = pd.Index([translated(PART_NAMES[part]) for part in spec.parts.parts])
    return GridColumn(_("Part"), pd.Series(pd.Categorical.from_codes(codes, names)))


def show_rows(spec: Spec, overview: Overview, remarks: DeltaGenerator) -> None:
    dataset, table, parts = spec.dataset, overview.table, _parts(spec)
    has_photos = dataset.medium == "photos"
    grid(
        [table.columns[0], parts, *table.columns[1:]],
        "rows",
        _("All the rows"),
        version=overview.version,
        order=table.order,
        thumbnail=(lambda row: photo_url(dataset.examples[row])) if has_photos else None,
        page_rows=6 if has_photos else 12,
        file_name="rows.csv",
    )
    if len(spec.parts.test):
        remarks.caption(_("The target of each test row is sealed, so that the last check of your model stays fair."))
        sorted_file = _("The order of the rows tells their target. So the test rows come last, without their numbers.")
        why(
            _("If you saw these answers, you could choose a model that suits them by luck."),
            _("Columns that are left out, or that give the target away, are sealed in the test rows too."),
            sorted_file if table.order_tells else "",
        )
    show_notices(notice for notice in dataset.notices if notice.code == "no-target")
