"""How far exported scripts' scores lie from the lab's, on the built-in data at full size and default settings."""

import io
import json
import runpy
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from lab.cli.main import main as command_line
from lab.data.catalog import SOURCES, load
from lab.models.catalog import models_for

DATA = ("penguins", "iris", "cars", "spiral", "digits", "spam")


def last_line(action: Callable[..., object], *arguments: object) -> dict:
    with redirect_stdout(io.StringIO()) as printed:
        action(*arguments)
    return json.loads(printed.getvalue().splitlines()[-1])


def compare(*words: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "experiment.py")
        ours = last_line(command_line, ["run", *words, "--open-test", "--export-script", path])["scores"]
        theirs = last_line(runpy.run_path, path)
    headline = "accuracy" if "accuracy" in ours["train"] else "r2"
    gaps = {name: max(abs((ours[p][name] or 0) - (theirs[p][name] or 0)) for p in ours) for name in (headline, "loss")}
    print(
        f"{' '.join(words)}: largest gap in", ", ".join(f"{name} {gap:.2g}" for name, gap in gaps.items()), flush=True
    )


def main() -> None:
    for data in DATA:
        for entry in models_for(load(SOURCES[data]()).task):
            compare(data, "--model", entry.key)
    compare("spam", "--model", "neighbours", "--set", "counting=tfidf")
    compare("singapore")
