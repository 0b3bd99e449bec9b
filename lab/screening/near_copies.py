"""Pictures and texts that are nearly the same."""

import numpy as np
import pandas as pd

from lab.caches import weak_key_cache
from lab.data.dataset import Dataset
from lab.prepare.groups import joined_groups

_THUMBNAIL_SIDE, _ROWS_AT_A_TIME = 8, 200
_SAMPLE_PICTURES, _PATTERNS = 1000, 48
_PICTURE_GAPS = (0.7, 0.6, 0.5, 0.4, 0.3, 0.15)  # of the usual distance to the pictures around
_HASHES, _BAND, _SHINGLE, _MOST_CHARACTERS = 30, 3, 5, 300
_LARGEST_GROUP = 0.15  # of the rows; beyond it, links have run through things that are merely similar


@weak_key_cache
def near_copy_groups(dataset: Dataset) -> np.ndarray:
    """A number for each row that its near-copies share."""
    if dataset.originals is not None:
        return _picture_groups(dataset.originals)
    dataset = dataset.in_words
    return text_groups(dataset.rows.features[dataset.texts]) if dataset.texts else np.arange(len(dataset.rows))


def _loosest_groups(pairs: np.ndarray, gaps: np.ndarray, limits: tuple[float, ...], rows: int) -> np.ndarray:
    """By the first limit on a pair's gap that makes no huge group."""
    for limit in limits:
        groups = joined_groups(pairs[0, gaps <= limit], pairs[1, gaps <= limit], rows)
        if np.bincount(groups).max() <= _LARGEST_GROUP * rows:
            return groups
    return np.arange(rows)


def _picture_groups(pixels: np.ndarray) -> np.ndarray:
    """Two pictures are linked if they are much nearer to each other than to the pictures around them."""
    rows, block = len(pixels), pixels.shape[1] // _THUMBNAIL_SIDE
    if rows < 10:
        return np.arange(rows)
    # Small and without their mean, so that a shaken camera or another exposure changes little.
    strips = pixels.reshape(rows, _THUMBNAIL_SIDE, block, -1).sum(axis=2, dtype=np.uint16)
    squares = strips.reshape(rows, _THUMBNAIL_SIDE**2, block, -1)
    small = np.divide(sum(squares[:, :, column] for column in range(block)), block**2, dtype=np.float32).reshape(
        rows, -1
    )
    small -= small.mean(axis=1, keepdims=True)
    sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE_PICTURES]
    if rows > _SAMPLE_PICTURES:  # the main patterns tell near-copies as well, in a quarter of the time
        small = small @ np.linalg.eigh(np.cov(small[sample].T))[1][:, -_PATTERNS:].astype(np.float32)
    # The product of one row of each is the two pictures' squared distance.
    lengths, ones = (small**2).sum(axis=1, keepdims=True), np.ones((rows, 1), np.float32)
    left, right = np.hstack([small, lengths, ones]), np.hstack([-2 * small, ones, lengths])
    count = max(6, min(60, rows // 6) * len(sample) // rows)
    usual = np.partition(left @ right[sample].T, count, axis=1)[:, count].clip(0) + 1
    pairs, gaps = [], []
    for start in range(0, rows, _ROWS_AT_A_TIME):
        apart = left[start : start + _ROWS_AT_A_TIME] @ right[start:].T
        near = np.flatnonzero(apart <= _PICTURE_GAPS[0] ** 2 * usual[start:])
        pairs.append(np.array(np.divmod(near, rows - start)) + start)
        gaps.append((apart.ravel()[near].clip(0) / usual[pairs[-1]].min(axis=0)) ** 0.5)
    return _loosest_groups(np.hstack(pairs), np.hstack(gaps), _PICTURE_GAPS, rows)


def signatures(texts: pd.Series) -> np.ndarray:
    """MinHash of runs of five bytes: two rows agree in about the share of such runs that their texts have in common."""
    encoded = [text.encode(errors="replace").ljust(_SHINGLE) for text in texts.str[:_MOST_CHARACTERS].str.lower()]
    ends = np.cumsum([len(each) for each in encoded])
    data = np.frombuffer(b"".join(encoded) + bytes(_SHINGLE), np.uint8).astype(np.uint32)
    shingles = np.zeros(ends[-1], np.uint32)
    for place in range(_SHINGLE):
        shingles = (shingles ^ data[place : place + ends[-1]]) * np.uint32(0x9E3779B1)
        shingles ^= shingles >> 15
    shingles = np.delete(
        shingles, (ends[:, None] - np.arange(1, _SHINGLE)).ravel()
    )  # those that run into the next text
    starts = np.append(0, ends[:-1]) - (_SHINGLE - 1) * np.arange(len(ends))
    factors = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32) | 1
    return np.column_stack([np.minimum.reduceat(shingles * factor, starts) for factor in factors])


def text_groups(columns: pd.DataFrame) -> np.ndarray:
    """Rows that agree in a band of their signatures are compared. Short texts are alike by chance, and stay single."""
    texts = columns.iloc[:, 0]
    for _, more in columns.iloc[:, 1:].items():
        texts = texts + " " + more
    long = np.flatnonzero(texts.str.len() >= 20)
    if len(long) < 2:
        return np.arange(len(texts))
    marks, pairs = signatures(texts.iloc[long]), []
    for start in range(0, _HASHES, _BAND):
        keys = marks[:, start : start + _BAND] @ np.array([1, 2**16, 2**32], np.uint64)
        order = keys.argsort(kind="stable")
        same = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        pairs.append([order[same], order[same + 1]])
    first, second = paired = np.hstack(pairs)
    return _loosest_groups(long[paired], (marks[first] != marks[second]).mean(axis=1), (0.5, 0.35, 0.2), len(texts))
