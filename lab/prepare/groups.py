"""Groups of rows that must stay together. Their numbers count from 0."""

import numpy as np
import pandas as pd


def joined_groups(first: np.ndarray, second: np.ndarray, rows: int) -> np.ndarray:
    """A number for each row, shared by all that the pairs of rows link."""
    from scipy import sparse

    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), (rows, rows))
    return sparse.csgraph.connected_components(links, directed=False)[1]


def merged_groups(groups: np.ndarray, others: np.ndarray | None) -> np.ndarray:
    """Each row's group, where groups become one if their rows share a number in `others`."""
    if others is not None:
        size = groups.max() + 1
        groups = joined_groups(groups, others + size, size + others.max() + 1)[groups]
    return pd.factorize(groups)[0]


def commonest_labels(targets: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each group."""
    counts = np.zeros((groups.max() + 1, targets.max() + 1), int)
    np.add.at(counts, (groups, targets), 1)
    return counts.argmax(axis=1)
