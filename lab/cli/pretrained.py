"""`pretrained`: which pretrained models are installed, after installing any that are asked for."""

import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lab.i18n.terminal import say
from lab.i18n.text import msg
from lab.jobs.progress import Progress
from lab.pretrained import download, install_from, status
from lab.pretrained.catalog import PRETRAINED
from lab.pretrained.install import folder_of


def pretrained(arguments: Namespace) -> dict[str, Any]:
    if arguments.folder is not None:
        install_from(Path(arguments.folder))
    for kind in PRETRAINED:
        if arguments.download in (kind, "all") and not (model := status(kind)).installed:
            text = msg("Downloading {model} ({size:,} MB) from huggingface.co.", model=model.name, size=model.megabytes)
            say(text, file=sys.stderr)
            download(kind, Progress(_show))
    return {
        kind: asdict(status(kind))
        | {"repository": model.repository, "revision": model.revision, "folder": str(folder_of(kind))}
        for kind, model in PRETRAINED.items()
    }


def _show(progress: Progress) -> None:
    if sys.stderr.isatty():
        print(f"{progress.fraction:4.0%}", end="\r", file=sys.stderr)
