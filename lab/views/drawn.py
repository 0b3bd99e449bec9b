"""Pictures that are drawn once for all learners who have the same data, and for all their reruns."""

import hashlib
from collections.abc import Callable, Hashable, Iterable
from threading import Event
from typing import Any, TypeVar
from weakref import ref

import numpy as np

from lab.data.dataset import Dataset
from lab.evaluate.projection import Projection
from lab.i18n.language import current_language
from lab.instruments.instrument import Analysis
from lab.jobs.cache import SharedCache

T = TypeVar("T")
_DRAWN = SharedCache[Any](32 * 2**20, lambda drawn: len(repr(drawn)))


def drawn_once(draw: Callable[[], T], subject: Dataset | Analysis, *inputs: object) -> T:
    """`draw` gives text, or plain values that nobody may change. The inputs must hold all else that it reads.

    Only learners with equal files and settings hold the same subject, so nobody gets a picture of another's rows.
    """
    key = draw.__code__, current_language(), ref(subject), *_keys(inputs)
    return _DRAWN.once(key, draw, Event())


def _keys(inputs: Iterable[object]) -> Iterable[Hashable]:
    """They keep no rows in memory."""
    for each in inputs:
        if isinstance(each, np.ndarray):
            yield each.shape, each.dtype, hashlib.sha256(each.tobytes()).digest()
        else:
            yield ref(each) if isinstance(each, Projection) else each
