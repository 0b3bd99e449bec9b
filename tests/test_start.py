import pytest

import start


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """The commands that `start.install` runs, in a folder of its own; each ends with `calls.code`."""

    class Calls(list):
        code = 0

    def call(command, **_):
        made.append(command[2])
        if command[2] == "venv":
            start.VENV.mkdir()
            start.PYTHON.touch()
        return made.code if command[2] == "pip" else 0

    made = Calls()
    (tmp_path / "requirements.txt").write_text("one")
    for name, path in {"ROOT": tmp_path, "VENV": tmp_path / ".venv", "PYTHON": tmp_path / ".venv/python"}.items():
        monkeypatch.setattr(start, name, path)
    monkeypatch.setattr(start.subprocess, "call", call)
    return made


def test_it_installs_once_and_again_only_when_the_list_changes(calls):
    start.install("requirements.txt")
    start.install("requirements.txt")
    assert calls == ["venv", "pip"]
    (start.ROOT / "requirements.txt").write_text("two")
    start.install("requirements.txt")
    assert calls.count("pip") == 2 and calls.count("venv") == 1


def test_a_failed_install_is_tried_again(calls):
    calls.code = 1
    with pytest.raises(SystemExit, match="did not finish"):
        start.install("requirements.txt")
    calls.code = 0
    start.install("requirements.txt")
    assert calls.count("pip") == 2
