"""Starting the app."""

import socket
import threading
import time
import webbrowser

from lab.notices import Refusal
from lab.paths import APP_ROOT

_LOOPBACK = "127.0.0.1"


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(0.2)
        return probe.connect_ex((_LOOPBACK, port)) == 0


def _open_when_up(port: int) -> None:
    while not _answers(port):
        time.sleep(0.1)
    webbrowser.open(f"http://{_LOOPBACK}:{port}")


def launch(port: int | None, open_browser: bool) -> None:
    if port is None:
        port = next(candidate for candidate in range(8501, 65536) if not _answers(candidate))
    elif not 0 < port < 65536 or _answers(port):
        raise Refusal(f"Port {port} is in use or does not exist. Pick another with --port, or leave it out.")
    if open_browser:
        threading.Thread(target=_open_when_up, args=(port,), daemon=True).start()

    from streamlit.web.cli import main as streamlit

    # Streamlit's own `run` reads the config beside app.py. Flags also win over a user's environment variables.
    flags = [f"--server.port={port}", f"--server.address={_LOOPBACK}", "--browser.gatherUsageStats=false"]
    streamlit(["run", str(APP_ROOT / "app.py"), *flags], prog_name="streamlit")
