"""Stopping the lab from its own page."""

import signal
from functools import cache
from threading import Timer

_SECONDS_TO_SHOW = 2  # for the last page to reach the browser
_own_addresses: set[str | None] = set()


def allow_quitting(listening: str) -> None:
    """Only the launcher calls this, and not for a school's server."""
    _own_addresses.update((None, listening))  # Streamlit gives no address for this computer's loopback


def may_quit_from(address: str | None) -> bool:
    return address in _own_addresses


@cache  # the page may run again meanwhile, and a second Ctrl+C would not wait for the save
def quit_soon() -> None:
    """As Ctrl+C does."""
    Timer(_SECONDS_TO_SHOW, signal.raise_signal, [signal.SIGINT]).start()
