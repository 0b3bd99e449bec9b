"""What differs between systems when a command starts."""

import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from lab.data_folder import open_database
from lab.paths import APP_ROOT


def refusal_of(*words, **variables):
    command = [sys.executable, "-m", "lab", *words]
    done = subprocess.run(command, cwd=APP_ROOT, env=os.environ | variables, capture_output=True, timeout=120)
    assert done.returncode == 2, done.stderr
    return done.stderr.decode("utf-8")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has code pages")
@pytest.mark.parametrize("code_page", ["cp1252", "cp437", "cp936"])
def test_redirected_output_keeps_every_letter(code_page):
    assert "数据 de María" in refusal_of("--lessons", "数据 de María", PYTHONIOENCODING=code_page)


def test_a_port_that_is_taken_but_does_not_answer_is_refused(tmp_path):
    """As the ranges that Windows reserves are."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = str(taken.getsockname()[1])
        assert "is in use" in refusal_of("--no-browser", "--port", port, HOLDOUT_LAB_DATA=str(tmp_path), LANGUAGE="en")


def test_a_database_opens_whatever_its_folder_is_called(tmp_path):
    (folder := tmp_path / "数据 de María #1 100%25").mkdir()
    with closing(sqlite3.connect(folder / "work.sqlite")) as made:
        made.execute("PRAGMA user_version = 7")
    with closing(open_database(folder / "work.sqlite", 1)) as opened:
        assert opened.execute("PRAGMA user_version").fetchone() == (7,)
