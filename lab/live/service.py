"""The part of the server that needs the numeric libraries."""

import gc
import os
from threading import Timer

from lab.classroom.hosting import hosted
from lab.experiment.presets import RECIPE
from lab.live.class_news import serve_news
from lab.live.presence import Presence
from lab.live.socket import serve
from lab.workspace.registry import POOL

__all__ = ["Presence", "serve", "serve_news", "start", "stop"]

# Without a core to spare, warming the workers would hold up the first page. A job starts them at once.
_warming = Timer(0 if (os.cpu_count() or 1) > POOL.width else 2, POOL.start)


def start() -> None:
    _ = RECIPE.dataset  # the first page shows it
    gc.freeze()
    _warming.start()


def stop() -> None:
    _warming.cancel()
    if room := hosted():
        room.close()
    POOL.close()
