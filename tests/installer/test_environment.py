"""The real uv, against small indexes on this computer."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zipfile import ZipFile

import pytest

from installer import environment
from installer.environment import Environment
from installer.libraries import INDEX_VARIABLE
from installer.system import System, this_system
from installer.uv import InstallError, Uv, pip_settings

uv = pytest.importorskip("uv")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds of torch")
LISTS = ["requirements.txt"]


def wheel(index, name, version, needs=""):
    (index / name).mkdir(parents=True, exist_ok=True)
    with ZipFile(index / name / f"{name}-{version}-py3-none-any.whl", "w") as file:
        info = f"{name}-{version}.dist-info"
        needs = needs and f"Requires-Dist: {needs}\n"
        file.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
        file.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        file.writestr(f"{info}/RECORD", f"{info}/METADATA,,\n{info}/WHEEL,,\n{info}/RECORD,,\n")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexes")
    for name, version in [("pip", "1.0"), ("plain", "1.0"), ("plain", "2.0"), ("cuda", "1.0")]:
        wheel(folder / "usual", name, version)
    wheel(folder / "usual", "torch", "2.0", needs="cuda")
    wheel(folder / "cpu", "torch", "2.0+cpu")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def nowhere():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


@pytest.fixture
def pip(site):
    """The user's settings for pip."""
    return {"index-url": f"{site[1]}/usual"}


@pytest.fixture
def root(tmp_path, monkeypatch, site, pip):
    for name in [name for name in os.environ if name.startswith("UV_")]:
        monkeypatch.delenv(name)
    settings = {
        "CACHE_DIR": str(tmp_path / "cache"),
        "HTTP_RETRIES": "0",
        "NO_CONFIG": "1",
        "PYTHON_DOWNLOADS": "never",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"UV_{name}", value)
    monkeypatch.setenv(INDEX_VARIABLE, f"{site[1]}/cpu")
    monkeypatch.setattr(environment, "get_uv", lambda _: Uv(uv.find_uv_bin(), pip))
    (root := tmp_path / "mi lección").mkdir()
    (root / "requirements.txt").write_text("torch==2.0\nplain>=1\n")
    (root / "requirements.lock").write_text("cuda==1.0\npip==1.0\nplain==1.0\ntorch==2.0\n")
    return root


def prepared(root):
    (made := Environment(root)).prepare(LISTS)
    code = "import importlib.metadata as m, json; print(json.dumps({d.name: d.version for d in m.distributions()}))"
    return json.loads(subprocess.check_output([made.python, "-I", "-c", code]))


@on_linux
def test_it_installs_the_locked_versions_and_the_cpu_build_once(root, capsys):
    assert prepared(root) == {"pip": "1.0", "plain": "1.0", "torch": "2.0+cpu"}
    capsys.readouterr()
    prepared(root)
    assert capsys.readouterr() == ("", "")


@on_linux
def test_without_its_index_the_usual_build_is_taken_and_announced(root, monkeypatch, nowhere, capsys):
    monkeypatch.setenv(INDEX_VARIABLE, nowhere)
    assert prepared(root) == {"pip": "1.0", "plain": "1.0", "torch": "2.0", "cuda": "1.0"}
    assert "CPU build is out of reach" in capsys.readouterr().err


@on_linux
def test_a_cpu_build_in_the_users_own_folder_is_taken(root, monkeypatch, nowhere, pip, site):
    monkeypatch.setenv(INDEX_VARIABLE, nowhere)
    pip["find-links"] = str(site[0] / "cpu/torch")
    assert prepared(root)["torch"] == "2.0+cpu"


def test_the_users_index_for_uv_wins_over_that_for_pip(root, monkeypatch, nowhere, pip):
    monkeypatch.setenv("UV_DEFAULT_INDEX", pip["index-url"])
    pip["index-url"] = nowhere
    assert prepared(root)["plain"] == "1.0"


def test_pips_settings_are_read_from_its_files_and_variables(tmp_path, monkeypatch):
    (file := tmp_path / "pip.conf").write_text("[global]\nproxy = a\ntrusted-host = a\n[install]\nproxy = b\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(file))
    monkeypatch.setenv("PIP_TRUSTED_HOST", "c d")
    assert pip_settings(Path(sys.executable)).items() >= {"proxy": "b", "trusted-host": "c d"}.items()


def test_an_environment_of_the_first_release_is_upgraded_in_place(root):
    prepared(root)
    (root / ".venv/requirements.txt.installed").write_text("the digest of that release's list")
    (own := root / ".venv/added by the user").touch()
    (lock := root / "requirements.lock").write_text(lock.read_text().replace("plain==1.0", "plain==2.0"))
    assert prepared(root)["plain"] == "2.0" and own.exists()


def test_an_environment_whose_python_is_gone_is_made_anew(root):
    prepared(root)
    shutil.rmtree(Environment(root).python.parent)
    assert prepared(root)["plain"] == "1.0"


def test_a_lost_connection_is_named_and_leaves_no_environment(root, pip, nowhere):
    pip["index-url"] = nowhere
    with pytest.raises(InstallError, match="Check the internet connection"):
        prepared(root)
    assert not (root / ".venv").exists()


def test_a_missing_version_is_not_blamed_on_the_connection(root):
    (root / "requirements.lock").write_text("plain==3.0\ntorch==2.0\n")
    with pytest.raises(InstallError, match="lacks a version") as failure:
        prepared(root)
    assert "connection" not in str(failure.value) and not (root / ".venv").exists()


def test_an_intel_mac_gets_all_but_torch_and_is_told_why_at_each_start(root, monkeypatch, capsys):
    mac = System("macos", "x86_64", "x86_64", 12, macos=15)
    monkeypatch.setattr(environment, "system_of", lambda python: mac if python.exists() else None)
    for _ in range(2):
        assert prepared(root) == {"pip": "1.0", "plain": "1.0"}
        assert "Intel processor" in capsys.readouterr().err


def test_a_python_that_is_too_new_is_replaced(root, monkeypatch, capsys):
    monkeypatch.setattr(environment, "this_system", lambda: this_system()._replace(minor=99))
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
    assert prepared(root)["plain"] == "1.0"
    assert "Python 3.99 is too new" in capsys.readouterr().err


def test_if_no_other_python_can_be_had_the_cause_is_named(root, monkeypatch):
    monkeypatch.setattr(environment, "this_system", lambda: System("windows", "aarch64", "aarch64", 13))
    monkeypatch.setattr(System, "python_request", "cpython-3.12.999")
    with pytest.raises(InstallError, match="is for aarch64 processors") as failure:
        prepared(root)
    assert "connection" not in str(failure.value) and not (root / ".venv").exists()
