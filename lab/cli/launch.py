"""Starting the app."""

import socket
import sys
import threading
import time
import webbrowser
from argparse import Namespace
from contextlib import suppress
from ipaddress import IPv4Address
from urllib.parse import urlsplit

from lab.data_folder import DiskFull, data_folder
from lab.i18n.terminal import say
from lab.i18n.text import msg
from lab.jobs.preload import importing
from lab.notices import UserError
from lab.paths import APP_ROOT
from lab.server import instance
from lab.server.quitting import allow_quitting
from lab.storage.store import store

_LOOPBACK, _EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"
_START_SECONDS = 120  # the first start from a USB stick is slow


def _answers(address: str, port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.2)
        return probe.connect_ex((address, port)) == 0


def _is_free(address: str, port: int) -> bool:
    """Windows reserves ranges of ports, where nothing answers. And it lets two programs bind one port."""
    try:
        socket.create_server((address, port)).close()
    except OSError:
        return False
    return not _answers(address, port)


def _open_when_up(address: str, port: int, path: str) -> None:
    while not _answers(address, port):
        time.sleep(0.1)
    webbrowser.open(f"http://{address}:{port}{path}")


def _listening_address(arguments: Namespace) -> str:
    if arguments.limit and not arguments.demo:
        raise UserError(msg("--limit needs --demo."))
    if not (arguments.classroom or arguments.demo):
        if arguments.listen or arguments.public_url:
            raise UserError(
                msg("--listen and --public-url need --classroom. Without it the lab stays on this computer.")
            )
        return _LOOPBACK
    try:
        address = str(IPv4Address(arguments.listen or _EVERY_ADDRESS))
        with socket.socket() as probe:
            probe.bind((address, 0))
    except (ValueError, OSError):
        text = msg("{address!r} is not an IPv4 address of this computer, such as 127.0.0.1.", address=arguments.listen)
        raise UserError(text) from None
    return address


def _is_up(address: str) -> bool:
    site = urlsplit(address)
    return _answers(site.hostname or "", site.port or 80)


def _open_running_lab(arguments: Namespace) -> None:
    """It may still be starting. On a shared drive, it may also run on another computer, and then never answers."""
    deadline = time.monotonic() + _START_SECONDS
    while not ((found := instance.announced()) and _is_up(found[0])):
        if time.monotonic() > deadline:
            raise UserError(
                msg(
                    "Holdout Lab is running already on {folder}. Use its window, or stop it first.",
                    folder=data_folder(),
                )
            )
        time.sleep(0.1)
    address, teacher_path = found
    if arguments.demo:
        raise UserError(msg("Holdout Lab is running already at {address}. Stop it first.", address=address))
    if arguments.classroom and not teacher_path:
        raise UserError(
            msg(
                "Holdout Lab is running already at {address}, without a class. Start one on its Class page.",
                address=address,
            )
        )
    say(
        msg("Holdout Lab is running already. Open it at {link}", link=address + (teacher_path or instance.owner_path()))
    )
    if not arguments.no_browser:
        webbrowser.open(address + (teacher_path or instance.one_time_path()))


def _check_store() -> None:
    """A newer or damaged one is refused at the start, and left as it is. On a full disk the pages say so."""
    with suppress(DiskFull):
        store()


def launch(arguments: Namespace) -> None:
    listening, port = _listening_address(arguments), arguments.port
    if not instance.claim_folder():
        return _open_running_lab(arguments)
    _check_store()
    local = _LOOPBACK if listening == _EVERY_ADDRESS else listening
    if port is None:
        port = next(candidate for candidate in range(8501, 65536) if _is_free(local, candidate))
    elif not (0 < port < 65536 and _is_free(local, port)):
        raise UserError(
            msg("Port {port} is in use or does not exist. Pick another with --port, or leave it out.", port=port)
        )
    # Streamlit's own `run` reads the config beside app.py. Flags also win over a user's environment variables.
    flags = [f"--server.port={port}", f"--server.address={listening}", "--browser.gatherUsageStats=false"]
    # To write its welcome, Streamlit may ask an outside host for this computer's address.
    flags += ["--logger.hideWelcomeMessage=true", "--logger.level=warning"]
    address, teacher_path = f"http://{local}:{port}", None
    if arguments.classroom:
        from lab.cli.classroom import STREAMLIT_FLAGS, open_classroom

        teacher_path = open_classroom(local, port, listening == _EVERY_ADDRESS, arguments.public_url)
        flags += STREAMLIT_FLAGS
    elif arguments.demo:
        from lab.cli.classroom import DEMO_FLAGS, open_demo

        open_demo(local, port, listening == _EVERY_ADDRESS, arguments.public_url, arguments.limit)
        flags += DEMO_FLAGS
    else:
        say(
            "",
            msg("Holdout Lab is at {address}", address=address),
            msg("This link opens your work in any browser. Do not share it:"),
            address + instance.owner_path(),
            "",
            msg("Your work is kept in {folder}. To stop, press Quit in the lab, or Ctrl+C here.", folder=data_folder()),
            "",
            indent="  ",
        )
    if not (arguments.public_url or arguments.demo):
        allow_quitting(local)
    instance.announce(address, teacher_path)
    first_page = teacher_path or instance.one_time_path()
    if not arguments.no_browser:
        threading.Thread(target=_open_when_up, args=(local, port, first_page), daemon=True).start()

    with importing():
        from click import Abort
        from streamlit.web.cli import main as streamlit
        from uvicorn.config import LOOP_FACTORIES

    if sys.platform == "win32":  # Streamlit has no setting for the loop
        LOOP_FACTORIES["auto"] = "lab.server.windows_loop:loop_factory"
    with suppress(Abort):  # Ctrl+C or Quit, after the server has stopped in good order
        streamlit(["run", str(APP_ROOT / "app.py"), *flags], prog_name="streamlit", standalone_mode=False)
    return None
