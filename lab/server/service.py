"""The part of the server that needs the numeric libraries."""

import os
import sys
from contextlib import suppress
from threading import Event, Timer

from lab.classroom.hosting import HOSTING
from lab.classroom.records import records_path
from lab.classroom.school import current_school, open_school
from lab.data.catalog import SOURCES
from lab.evaluate.view import projection_of
from lab.experiment.presets import RECIPE
from lab.figures.maps import Map
from lab.figures.miniatures import thumbnail
from lab.i18n.terminal import say
from lab.i18n.text import msg
from lab.jobs.preload import load_libraries
from lab.jobs.progress import Progress
from lab.notices import UserError
from lab.reading.isolation import set_runner
from lab.server.class_updates import serve_class_updates
from lab.server.examples import serve_examples
from lab.server.grid_socket import serve_grid
from lab.server.health import is_healthy
from lab.server.live_socket import serve
from lab.server.presence import PresenceMiddleware
from lab.server.try_socket import serve_trying
from lab.server.users import open_as_owner, save_status
from lab.server.waiting import serve_waiting
from lab.server.work_sockets import serve_looking, serve_picture
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.pool import POOL, reader_on
from lab.workspace.tasks import BackgroundTask

__all__ = [
    "PresenceMiddleware",
    "is_healthy",
    "open_as_owner",
    "save_status",
    "serve",
    "serve_class_updates",
    "serve_examples",
    "serve_grid",
    "serve_looking",
    "serve_picture",
    "serve_trying",
    "serve_waiting",
    "start",
    "stop",
]


def _warm(progress: Progress) -> None:
    POOL.start()
    for entry in SOURCES.values():
        if entry.category == RECIPE.data.category:
            thumbnail(entry())  # for the Data page
    Map(RECIPE.dataset, projection_of(RECIPE.dataset)).figure.to_json()  # Plotly loads each class at its first use
    POOL.call(int, None, progress.stop)
    load_libraries(("sklearn.metrics", "sklearn.calibration"))  # for the later pages


# Without a core to spare, warming the workers would hold up the first page. A job starts them at once.
_warming = Timer(0 if (os.cpu_count() or 1) > POOL.width else 2, BackgroundTask, [_warm])
_warming.daemon = True


def start() -> None:
    _ = RECIPE.dataset  # the first page shows it
    set_runner(reader_on(POOL, Event()))
    if records_path().exists() and not HOSTING.demo:
        with suppress(UserError):  # the Class page says what is wrong with them, and the rest of the lab works
            open_school()
    if sys.platform == "win32":
        from lab.server.windows_console import before_console_ends

        before_console_ends(AUTOSAVE.flush)
    _warming.start()


def stop() -> None:
    _warming.cancel()
    AUTOSAVE.flush()
    say(
        msg("Some of the latest work could not be saved.") if AUTOSAVE.has_failed else msg("All work is saved."),
        indent="  ",
    )
    if school := current_school():
        school.close()
    set_runner(None)
    POOL.close()
