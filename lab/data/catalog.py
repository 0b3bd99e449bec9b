"""Every built-in data set. A new one is a `Source` subclass, listed here."""

from lab.data import tables
from lab.data.curves import Hills, Line, Saddle, Sine, Step
from lab.data.dataset import Source, load
from lab.data.dependent import Prices, Voices
from lab.data.drawing import Drawing
from lab.data.people import Clinic
from lab.data.pictures import Digits, Fashion, Fruit
from lab.data.regions import Country, Singapore
from lab.data.shapes import Blobs, Checkerboard, Circles, Moons, Spiral, Xor
from lab.data.shortcut import Shortcut

__all__ = ["SOURCES", "load"]

_ENTRIES: tuple[type[Source], ...] = (
    *(Singapore, Country, Moons, Circles, Xor, Blobs, Spiral, Checkerboard, Drawing),
    *(Line, Sine, Step, Hills, Saddle),
    *(tables.Penguins, tables.Footballers, tables.Olympians, tables.Iris, tables.Wine, tables.BreastCancer),
    *(tables.Hypothyroid, tables.Diamonds, tables.Cars, tables.Concrete, tables.Diabetes, Voices, Prices, Clinic),
    tables.Spam,
    *(Fruit, Shortcut, Digits, Fashion),
)
SOURCES = {entry.key: entry for entry in _ENTRIES}
