"""Every built-in data set. A new one is a `Source` subclass, listed here."""

from functools import lru_cache

from lab.data.curves import Hills, Line, Saddle, Sine, Step
from lab.data.dataset import Dataset, Source
from lab.data.regions import Singapore
from lab.data.shapes import Blobs, Checkerboard, Circles, Moons, Spiral, Xor

_ENTRIES: tuple[type[Source], ...] = (
    *(Singapore, Moons, Circles, Xor, Blobs, Spiral, Checkerboard),
    *(Line, Sine, Step, Hills, Saddle),
)
SOURCES = {entry.key: entry for entry in _ENTRIES}


@lru_cache(maxsize=16)
def load(source: Source) -> Dataset:
    return source.load()
