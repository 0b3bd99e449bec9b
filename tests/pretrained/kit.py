"""The real pretrained models, downloaded once for all test runs, and small collections to use them on."""

import io
import os
from functools import cache
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock
from PIL import Image

from lab.data.collection import Collection, Example, shrunk
from lab.data.fruit import draw_fruit
from lab.jobs.progress import Progress
from lab.notices import UserError
from lab.pretrained import download, status
from lab.pretrained.catalog import PRETRAINED
from lab.pretrained.install import FOLDER_VARIABLE
from lab.reading.upload import Upload

_THINGS = ("phone", "film", "meal", "hotel", "book", "camera", "song", "game", "bag", "lamp", "chair", "coat")
_OPINIONS = {
    "good": ("I love this {}.", "What a wonderful {}!", "The {} made me happy", "An excellent {}, thank you"),
    "bad": ("I hate this {}.", "What an awful {}!", "The {} made me angry", "A terrible {}, never again"),
}


@cache
def models_folder() -> Path:
    """For a server that a test starts: set `FOLDER_VARIABLE` to this."""
    folder = Path(platformdirs.user_cache_dir("holdout-lab-tests", appauthor=False))
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"), pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(folder))
        try:
            for kind in PRETRAINED:
                if not status(kind).installed:
                    download(kind, Progress())
        except UserError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return folder


@pytest.fixture
def installed_models(monkeypatch):
    """Both models count as installed, also on workers that are already running and in servers started from now on."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder := models_folder()))
    return folder


@cache
def photo_examples(count=40):
    """Generated fruit, which is enough to test the plumbing."""
    fruit, examples = draw_fruit(count, 0), []
    for pixels, label in zip(fruit.pixels, fruit.labels, strict=True):
        Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
        examples.append(Example(label=label, photo=shrunk(Upload("fruit.png", file.getvalue()))))
    return tuple(examples)


def sentence_examples(count=40):
    """Up to 96."""
    texts = [
        (label, forms[number].format(thing))
        for thing in _THINGS
        for number in range(4)
        for label, forms in _OPINIONS.items()
    ]
    return tuple(Example(label=label, text=text) for label, text in texts[:count])


@cache
def collection(kind, features="pretrained", count=40):
    examples = photo_examples(count) if kind == "photos" else sentence_examples(count)
    return Collection(kind=kind, examples=examples, features=features).prepared()
