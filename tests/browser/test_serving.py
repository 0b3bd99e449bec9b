"""However it is started, the whole app is served, on loopback, and nothing leaves the machine."""

import http.client
import json
import os
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from lab.paths import APP_ROOT
from lab.server.presence import MOST_SOCKETS, MOST_UPLOADED_BYTES
from lab.server.streamlit_internals import STREAMLIT_SCRIPTS
from tests.browser.harness import serving
from tests.kit import slow, until

COOKIE = {"Cookie": f"holdout_lab={'a' * 32}"}
# Loaded by every Python process of the server. It stops and reports any look-up or connection beyond loopback.
SENTRY = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        address = arguments[0] if "get" in event else arguments[1]
        host = address[0] if isinstance(address, tuple) else address if "get" in event else None
        if host not in (None, "127.0.0.1", "::1", "localhost"):
            os.write(2, f"LEAVING {event} {host}".encode())
            raise OSError("blocked by the test")

sys.addaudithook(watch)
os.write(2, b"WATCHED")
"""


def install_wheel(folder):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", folder, APP_ROOT], check=True
    )
    return next(path for path in Path(folder).glob("*/holdout-lab*") if path.is_file())


@pytest.mark.parametrize("way", [slow("streamlit run"), "installed command"])
def test_each_way_to_start_serves_the_whole_app_and_stays_at_home(learner, tmp_path, way):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    site.mkdir()
    elsewhere.mkdir()
    (site / "sitecustomize.py").write_text(SENTRY)
    if way == "streamlit run":
        command = [Path(sysconfig.get_path("scripts")) / "streamlit", "run", APP_ROOT / "app.py", "--server.port"]
    else:
        command = [install_wheel(site), "--no-browser", "--port"]
    with serving(command, elsewhere, {**os.environ, "PYTHONPATH": str(site)}) as server:
        learner.page.goto(f"{server.url}/train")
        learner.press("Step")
        learner.sees_picture(1, 1)
        learner.go("Evaluate")
        learner.sees("rows right")
        with pytest.raises(InvalidStatus):
            connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", origin="http://other.invalid", proxy=None)
        family = server.family
        assert {link.laddr.ip for member in family for link in member.net_connections()} == {"127.0.0.1"}
        assert "WATCHED" in server.log and "LEAVING" not in server.log and "Traceback" not in server.log
        if sys.platform == "linux":
            serving_process = server.process
            assert not any("libtorch" in region.path for region in serving_process.memory_maps())
        server.process.kill()
        server.process.wait()
        until(lambda: not any(is_alive(member) for member in family))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_another_host_name_is_turned_away(server):
    link = http.client.HTTPConnection("127.0.0.1", server.port)
    link.request("GET", "/", headers={"Host": "other.invalid"})
    assert link.getresponse().status == 403


@pytest.mark.parametrize("options", [{}, {"additional_headers": COOKIE, "origin": "http://127.0.0.1:1"}])
def test_the_live_socket_needs_its_cookie_and_its_own_origin(server, options):
    with pytest.raises(InvalidStatus):
        connect(f"ws://127.0.0.1:{server.port}/live/socket", proxy=None, **options)


@pytest.mark.parametrize("command", ["nonsense", b"\0", json.dumps({"do": "close"}), json.dumps({"do": "view"})])
def test_the_live_socket_waits_for_an_acknowledgement_and_closes_on_a_bad_command(server, command):
    with connect(f"ws://127.0.0.1:{server.port}/live/socket", additional_headers=COOKIE, proxy=None) as socket:
        assert b"Epoch 0" in socket.recv()
        socket.send(json.dumps({"do": "speed", "speed": "slow"}))
        socket.send(command)
        with pytest.raises(ConnectionClosed):
            socket.recv(60)


def test_too_many_tabs_are_told_why_and_get_in_once_others_close(server):
    def tab():
        cookie = {"Cookie": f"holdout_lab={'b' * 32}"}
        return connect(f"ws://127.0.0.1:{server.port}/live/socket", additional_headers=cookie, proxy=None)

    with ExitStack() as tabs:
        for _ in range(MOST_SOCKETS):
            tabs.enter_context(tab())
        with tab() as extra, pytest.raises(ConnectionClosed, match="too many tabs"):
            extra.recv(60)
    with tab() as later:
        assert b"Epoch 0" in later.recv(60)


def test_an_upload_beyond_the_hourly_allowance_is_refused_before_it_is_read(server):
    link = http.client.HTTPConnection("127.0.0.1", server.port)
    link.request("PUT", "/_stcore/upload_file/a/b", headers=COOKIE | {"Content-Length": str(MOST_UPLOADED_BYTES + 1)})
    assert b"4 GB in an hour" in link.getresponse().read()


def test_scripts_are_fetched_once_and_ahead_of_need_and_streamlits_are_compressed(learner, server):
    page, responses = learner.page, []
    page.on("response", responses.append)
    page.goto(server.url)
    page.wait_for_function("window.Plotly")  # though Home has no chart
    scripts = [response for response in responses if response.url.endswith(".js")]
    assert {response.status for response in scripts} == {200}
    assert len({response.url for response in scripts}) == len(scripts)
    main = next(response for response in scripts if "/index." in response.url)
    assert main.headers["content-encoding"] == "gzip"
    assert main.body() == (STREAMLIT_SCRIPTS / main.url.rpartition("/")[2]).read_bytes()
