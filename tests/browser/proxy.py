"""A class behind a real Caddy with deploy/Caddyfile, on loopback."""

import os
import re
import socket
import subprocess
from contextlib import contextmanager

import psutil

from lab.paths import APP_ROOT
from tests.browser.harness import LAB, free_port, serving
from tests.kit import until

HOST = "school.test"  # not localhost, which browsers treat as secure even without TLS
BROWSER_FLAGS = [f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server"]
_ONLY_HERE = "admin off\ndefault_bind 127.0.0.1\nauto_https disable_redirects"


@contextmanager
def class_at(home, port, data=None):
    command = (*LAB[:-1], "--classroom", "--listen", "127.0.0.1", "--public-url", home, "--port")
    with serving(command, port=port, data=data) as lab:
        lab.home, lab.teacher_link = home, re.search(r"http\S+/teacher\?key=\w+", lab.log)[0]
        lab.code = re.search(r"join code +(\S+)", lab.log)[1]
        yield lab
        assert "Traceback" not in lab.log, lab.log


@contextmanager
def caddy(folder, path, lab_port):
    """Gives the public address. Caddy's authority and all its files stay in the folder."""
    port, text = free_port(), (APP_ROOT / "deploy" / "Caddyfile").read_text()
    assert "admin off" in text and "skip_install_trust" in text
    (file := folder / "Caddyfile").write_text(text.replace("admin off", _ONLY_HERE))
    settings = {"LAB_HOST": f"{HOST}:{port}", "LAB_PATH": path, "LAB_TLS": "internal"}
    settings |= {"LAB_UPSTREAM": f"127.0.0.1:{lab_port}", "XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    with (log := folder / "caddy.log").open("wb") as output:
        command = ["caddy", "run", "--config", file]
        process = psutil.Popen(command, env=os.environ | settings, stdout=output, stderr=subprocess.STDOUT)

    def is_ready():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return "certificate obtained" in log.read_text() and probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(is_ready)
        assert {each.laddr.ip for each in process.net_connections()} == {"127.0.0.1"}
        yield f"https://{HOST}:{port}{path}"
    finally:
        process.kill()
        process.wait()
