"""Columns that give the target away. A column that merely predicts it well is not a leak."""

from itertools import pairwise

import numpy as np
import pandas as pd

from lab.i18n.text import Message, msg

_FEWEST_ROWS, _MOST_ROWS, _MOST_AMOUNTS = 20, 5000, 300
_FEWEST_AMOUNTS = 12  # different values; fewer may be a count


def leak_sample(rows: int) -> np.ndarray:
    """The positions of enough rows for `find_leaks`."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS])


def find_leaks(features: pd.DataFrame, targets: np.ndarray, classifies: bool) -> dict[str, Message]:
    """Names, and how each gives the target away. Pass no test rows."""
    if len(targets) < _FEWEST_ROWS or not np.ptp(targets):
        return {}
    features = likeliest_columns(features, targets, classifies)
    found = {
        str(name): _leak_reason(cells, targets, classifies) for name, cells in features.items() if cells.dtype != "str"
    }
    return {name: reason for name, reason in found.items() if reason}


def likeliest_columns(features: pd.DataFrame, targets: np.ndarray, classifies: bool) -> pd.DataFrame:
    """Of very many amounts, those whose values or gaps go best with the target."""
    if (amounts := features.select_dtypes(float)).shape[1] <= _MOST_AMOUNTS:
        return features
    answers = np.eye(targets.max() + 1)[targets] if classifies else targets[:, None]
    answers = (answers - answers.mean(axis=0)) / answers.std(axis=0).clip(1e-300)
    relation = np.zeros(amounts.shape[1])
    for values in ((amounts - amounts.mean()).fillna(0).to_numpy(), amounts.isna().to_numpy(float)):
        relation = np.fmax(relation, abs(answers.T @ values).max(axis=0) / values.std(axis=0).clip(1e-9))
    return features.drop(columns=amounts.columns[np.argsort(-relation)[_MOST_AMOUNTS:]])


def _leak_reason(cells: pd.Series, targets: np.ndarray, classifies: bool) -> Message | None:
    amounts = cells.dtype == float
    values = cells.to_numpy() if amounts else pd.factorize(cells, use_na_sentinel=False)[0]
    present = ~np.isnan(values) if amounts else cells.notna().to_numpy()
    if classifies and not present.all() and _determines_class(present.astype(int), targets):
        return msg("You can tell the target from whether its cell is empty.")
    if classifies and _is_filled_for_one_class(present, targets):
        return msg("It is filled in for most rows of one class, and empty for the other class.")
    if not amounts or (classifies and len(np.unique(values)) <= np.count_nonzero(np.bincount(targets)) + 1):
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        determines = _determines_class(codes, targets) if classifies else _explained_variance(targets, codes) > 0.999
        return msg("Each of its values goes with just one value of the target.") if determines else None
    if classifies and (mark := _value_of_one_class(values, targets)) is not None:
        return msg("It is {value:z,.6g} for one class of the target, and almost never for another.", value=mark)
    values, targets = values[present], targets[present]
    if len(values) < max(_FEWEST_ROWS, len(present) / 2) or not np.ptp(values) or not np.ptp(targets):
        return None
    if not classifies:
        linear = abs(np.corrcoef(values, targets)[0, 1])
        same = linear > 0.9995 or (
            _rise_together(values, targets)
            and abs(np.corrcoef(pd.Series(values).rank(), pd.Series(targets).rank())[0, 1]) > 0.9999
        )
        return msg("It is the target in other units.") if same else None
    if _explained_variance(values, targets) > 0.99:
        return msg("It is the target, written as a number.")
    return msg("Each class is just a range of its values.") if classes_cut_from(values, targets) else None


def _is_filled_for_one_class(present: np.ndarray, labels: np.ndarray) -> bool:
    """As the day of leaving is, even if it was not always noted."""
    sizes = np.bincount(labels)
    shares = np.bincount(labels, present)[sizes > 0] / sizes[sizes > 0]
    return bool(len(shares) == 2 and sizes[sizes > 0].min() >= 10 and shares.min() <= 0.01 and shares.max() >= 0.75)


def _value_of_one_class(values: np.ndarray, labels: np.ndarray) -> float | None:
    """As a refund is 0 for all who stayed, and for nobody else. A measurement varies within every class."""
    present = ~np.isnan(values)
    # Of many classes, one may well be alone with its count, as snakes are with 0 legs.
    if len(np.unique(labels)) > 2 and len(np.unique(values[present])) < _FEWEST_AMOUNTS:
        return None
    for label in np.unique(labels[present]):
        own = labels == label
        distinct, counts = np.unique(values[own & present], return_counts=True)
        is_mark = values == (mark := distinct[counts.argmax()])
        if counts.max() < 0.9 * counts.sum():
            continue
        if _determines_class((is_mark | ~present).astype(int), own.astype(int)) or (
            present.mean() >= 0.5 and _determines_class(is_mark[present].astype(int), own[present].astype(int))
        ):
            return float(mark)
    return None


def _rise_together(values: np.ndarray, targets: np.ndarray) -> bool:
    """A quick look before the ranks are compared: the halves above the medians are mostly the same rows, or others."""
    above = values > np.median(values), targets > np.median(targets)
    return min(np.mean(above[0] & ~above[1]), np.mean(above[0] & above[1])) < 0.1


def _determines_class(groups: np.ndarray, labels: np.ndarray) -> bool:
    """A value that occurs once fits any class, so it counts for nothing."""
    repeated = np.bincount(groups)[groups] > 1
    if repeated.mean() < 0.8 or groups.max() > len(groups) / 3:
        return False
    table = np.zeros((groups.max() + 1, labels.max() + 1))
    np.add.at(table, (groups[repeated], labels[repeated]), 1)
    wrong, wrong_by_guessing = table.sum() - table.max(axis=1).sum(), table.sum() - table.sum(axis=0).max()
    return bool(wrong <= 0.02 * wrong_by_guessing and wrong_by_guessing >= 5)


def _explained_variance(amounts: np.ndarray, groups: np.ndarray) -> float:
    """The share of the amounts' variance that lies between the groups, adjusted for their number."""
    sizes = np.bincount(groups)
    means = (np.bincount(groups, amounts) / np.maximum(sizes, 1))[groups]
    freedom = len(amounts) - np.count_nonzero(sizes)
    return 1 - ((amounts - means) ** 2).sum() / freedom / amounts.var(ddof=1) if freedom > len(amounts) / 2 else 0


def classes_cut_from(values: np.ndarray, labels: np.ndarray, step: float = 0) -> bool:
    """Natural classes overlap or leave a gap. Those cut at a threshold, like a pass, touch or lie a `step` apart."""
    classes = sorted((values[labels == label] for label in np.flatnonzero(np.bincount(labels))), key=np.min)
    gaps = np.array([after.min() - before.max() for before, after in pairwise(classes)])
    touch = ((gaps < 0.05 * np.ptp(values)) | (gaps <= step)).all()
    return bool(len(values) >= 50 and min(map(len, classes)) >= 5 and (gaps > 0).all() and touch)
