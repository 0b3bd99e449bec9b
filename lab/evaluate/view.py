"""Choosing the projection of a data set. The choice of axes never uses test rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.caches import weak_value_cache
from lab.data.dataset import Dataset, Rows
from lab.evaluate.projection import PcaProjection, Projection, TextProjection
from lab.i18n.text import Message, joined, msg, nmsg

_SAMPLE = 3000


@dataclass(frozen=True)
class View:
    """The axes that the learner chose. Choices that do not fit the data are ignored."""

    across: str = ""
    up: str = ""
    row: int | None = None  # hold the other features at this row's values


def drawable_features(dataset: Dataset) -> list[str]:
    dtypes = {} if dataset.picture or dataset.pretrained else dataset.rows.features.dtypes
    return [name for name, dtype in dtypes.items() if dtype != "str"]


@weak_value_cache(recent=8)
def projection_of(dataset: Dataset, view: View = View()) -> Projection:
    known = dataset.known
    sample = known.take(np.arange(0, len(known), len(known) // _SAMPLE + 1))
    names, features = drawable_features(dataset), dataset.rows.features
    if dataset.picture or dataset.pretrained:
        projection: Projection = _pca(sample, bool(dataset.picture))
    elif not names or len(names) == 1 < features.shape[1]:
        projection = TextProjection(
            across=msg("length in characters"),
            up=msg("capitals and digits (%)"),
            held=features.iloc[:1],
            column=next(name for name in features if name not in names),
            remark=msg("The model sees words, not these two measures, so there is no boundary to draw."),
            has_surface=False,
        )
    else:
        projection = _slice(dataset, sample, names, view)
    points = projection.place(dataset.rows if len(dataset.rows) <= 20_000 and not dataset.picture else sample)
    corners = pd.DataFrame(np.vstack([points, np.reshape(dataset.box or (), (-1, 2))]))
    low, high = (np.nan_to_num(corners.quantile(q).to_numpy()) for q in (0, 1 if projection.has_surface else 0.99))
    margin = np.where(high > low, 0.025 * (high - low), 0.5)
    left, bottom, right, top = map(float, (*(low - margin), *(high + margin)))
    return projection.zoomed((left, bottom, right, top))


def _slice(dataset: Dataset, sample: Rows, names: list[str], view: View) -> Projection:
    features = dataset.rows.features
    ranked = (
        names
        if len(names) <= 2
        else [names[at] for at in np.argsort(-_axis_scores(dataset, sample, names), kind="stable")]
    )
    chosen = [name for wanted in (view.across, view.up) for name in names if name == wanted]  # they may be messages
    across, up, *_ = [*dict.fromkeys([*chosen, *ranked]), ""]
    is_curve, others = not up and not dataset.classes, features.shape[1] - 2
    row = view.row if others > 0 and view.row in dataset.known.features.index else None
    held = features.iloc[[row]] if row is not None else typical_row(sample.features)
    categorical = [name for name in (across, up) if name and held[name].dtype == "category"]
    return Projection(
        across=across,
        up=dataset.target if is_curve else up,
        aspect=dataset.aspect,
        is_curve=is_curve,
        held=held,
        categories={name: list(held[name].cat.categories) for name in categorical},
        held_row=row,
        remark=_slice_remark(others, row) if others > 0 else "",
    )


def _slice_remark(others: int, row: int | None) -> Message:
    if row is None:
        held = nmsg(
            "The other feature stays at a typical value.",
            "The other {count:,} features stay at typical values.",
            others,
        )
    else:
        held = nmsg(
            "The other feature keeps its value in row {row:,}.",
            "The other {count:,} features keep their values in row {row:,}.",
            others,
            row=row + 1,
        )
    start = msg("The shading is a slice of the real model.")
    return joined([start, held, msg("So a point can lie in the wrong colour and still be predicted correctly.")])


def typical_row(features: pd.DataFrame) -> pd.DataFrame:
    """Medians, commonest categories and no text."""

    def typical(cells: pd.Series) -> pd.Series:
        value = "" if cells.dtype == "str" else [*cells.mode(), None][0]
        return pd.Series([value], dtype=cells.dtype)

    medians = features.select_dtypes(float).median().to_frame().T
    others = {name: typical(features[name]) for name in features.columns.difference(medians.columns)}
    return medians.assign(**others)[features.columns]


def _axis_scores(dataset: Dataset, sample: Rows, names: list[str]) -> np.ndarray:
    """How well each feature would serve as an axis: it should correlate with the target and have many values."""
    if not np.ptp(sample.targets):
        return np.zeros(len(names))
    cells = sample.features[names]
    amounts = np.array([dtype.kind == "f" for dtype in cells.dtypes])
    codes = cells.assign(**{name: cells[name].cat.codes for name in cells.columns[~amounts]})
    ranks = pd.DataFrame(codes.to_numpy(float)).rank().fillna(len(cells) / 2)
    distinct = 1 + np.count_nonzero(np.diff(np.sort(ranks.to_numpy(), axis=0), axis=0), axis=0)
    centred = (ranks - ranks.mean()).to_numpy()
    if dataset.classes:
        groups = pd.DataFrame(centred).groupby(sample.targets)
        explained = groups.size().to_numpy() @ groups.mean().to_numpy() ** 2
    else:
        targets = sample.targets - sample.targets.mean()
        explained = (targets @ centred) ** 2 / (targets @ targets)
    related = explained / np.maximum((centred**2).sum(axis=0), 1e-12)
    return np.where(distinct > 1, related * cells.notna().to_numpy().mean(axis=0) + (amounts & (distinct > 10)), 0)


def _pca(sample: Rows, are_pixels: bool) -> PcaProjection:
    pixels = sample.features.to_numpy(np.float32)[:: len(sample) // 400 + 1]
    mean = pixels.mean(axis=0, keepdims=True)
    centred = pixels - mean
    components = np.linalg.eigh(centred @ centred.T)[1][:, :-3:-1].T @ centred
    components /= np.maximum(np.linalg.norm(components, axis=1, keepdims=True), 1e-6)
    return PcaProjection(
        across=msg("main pattern"),
        up=msg("second pattern"),
        held=pd.DataFrame(mean, columns=sample.features.columns),
        components=components,
        are_pixels=are_pixels,
        remark=msg(
            "Pictures are placed by the two patterns in which they differ most. The shading is a slice of the real "
            "model, which sees every pixel."
        )
        if are_pixels
        else msg(
            "Examples are placed by the two patterns in which their pretrained features differ most. The shading is "
            "a slice of the real model, which sees all the features."
        ),
    )
