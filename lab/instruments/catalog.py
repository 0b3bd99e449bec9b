"""Every instrument that refits the model. A new one is an `Instrument` subclass, listed here."""

from lab.instruments.complexity import Complexity
from lab.instruments.fooling import Fooling
from lab.instruments.instrument import Instrument
from lab.instruments.lottery import Lottery
from lab.instruments.more_data import MoreData
from lab.instruments.variance import BiasVariance
from lab.instruments.world import World

_ENTRIES: tuple[type[Instrument], ...] = (Complexity, MoreData, BiasVariance, Lottery, Fooling, World)
INSTRUMENTS = {entry.key: entry for entry in _ENTRIES}
