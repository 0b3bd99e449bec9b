import os
import subprocess
import sys
from zipfile import ZipFile

import pytest

from installer.portable.archive import LONGEST_PATH, check_paths, write_zip
from installer.portable.build import write_launcher
from installer.portable.targets import TARGETS
from installer.uv import InstallError
from lab.cli.portable import use_portable_folder
from lab.data_folder import data_folder
from lab.pretrained.install import folder_of

not_on_windows = pytest.mark.skipif(sys.platform == "win32", reason="needs links and a shell")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "Clase de María").mkdir()
    return folder


@not_on_windows
def test_a_launcher_runs_the_folders_own_python_and_stays_a_program_in_the_zip(folder, tmp_path):
    write_launcher(TARGETS["linux"], folder)
    (python := folder / "program" / TARGETS["linux"].python).parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$@"\n')
    python.chmod(0o755)
    said = subprocess.check_output([folder / "Start Holdout Lab.sh", "--port", "1"], cwd="/", text=True)
    assert said == "-I -X utf8 -m lab.cli.portable --port 1\n"
    write_zip(folder, tmp_path / "lab.zip")
    with ZipFile(tmp_path / "lab.zip") as zipped:
        assert zipped.getinfo("Clase de María/Start Holdout Lab.sh").external_attr >> 16 & 0o111


@not_on_windows
def test_what_windows_or_a_stick_cannot_hold_stops_the_build(folder):
    (folder / "plain").touch()
    check_paths(folder, for_windows=True)
    (folder / "link").symlink_to("plain")
    with pytest.raises(InstallError, match="is a link"):
        check_paths(folder, for_windows=True)
    (folder / "link").rename(folder / ("x" * LONGEST_PATH))
    with pytest.raises(InstallError, match="is longer"):
        check_paths(folder, for_windows=True)


def test_the_work_stays_in_the_folder_unless_it_cannot_be_written(folder, monkeypatch):
    others = {name: value for name, value in os.environ.items() if not name.startswith("HOLDOUT_LAB_")}
    monkeypatch.setattr(os, "environ", dict(others))
    use_portable_folder(folder / "gone" / "program")
    assert folder not in data_folder().parents
    monkeypatch.setattr(os, "environ", dict(others))
    use_portable_folder(folder / "program")
    assert data_folder() == folder / "My work" and not list(data_folder().iterdir())
    assert folder_of("photos") == folder / "program/pretrained/photos"
