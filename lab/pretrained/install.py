"""Getting a pretrained model onto this computer. `download` is the lab's only request to another one."""

import errno
import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, Protocol

from lab.data_folder import DiskFull, data_folder, storage_error
from lab.i18n.text import msg
from lab.notices import Cancelled, Fix, UserError
from lab.optional_torch import HAS_TORCH, NO_PRETRAINED
from lab.pretrained.catalog import PRETRAINED, Medium, ModelFile, PretrainedModel

FOLDER_VARIABLE = "HOLDOUT_LAB_MODELS"
_PARTIAL = ".partial-"


class Watcher(Protocol):
    """As `lab.jobs.progress.Progress` is."""

    stop: Event

    def report(self, parts: dict[Any, float]) -> None: ...


class NotInstalled(UserError):
    def __init__(self, kind: Medium, *fixes: Fix) -> None:
        text = (
            msg(
                "This needs the pretrained model for photos, and this computer does not have it. "
                "Get it on the Data page."
            )
            if kind == "photos"
            else msg(
                "This needs the pretrained model for sentences, and this computer does not have it. "
                "Get it on the Data page."
            )
        )
        super().__init__(text if HAS_TORCH else NO_PRETRAINED, *fixes)
        self.kind = kind

    def __reduce__(self) -> tuple[Any, ...]:
        return NotInstalled, (self.kind, *self.fixes)


@dataclass(frozen=True)
class Status:
    installed: bool
    name: str
    size: int  # bytes
    licence: str

    @property
    def megabytes(self) -> int:
        return round(self.size / 1e6)


def folder_of(kind: Medium) -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or data_folder() / "pretrained") / kind


def status(kind: Medium) -> Status:
    """A file gets its place only once its digest is checked, so its size is enough to look at here."""
    model, folder = PRETRAINED[kind], folder_of(kind)
    installed = HAS_TORCH and all(_has_size(folder / file.name, file) for file in model.files)
    return Status(installed, model.name, model.size, model.licence)


def _has_size(path: Path, file: ModelFile) -> bool:
    try:
        return path.stat().st_size == file.size
    except OSError:
        return False


def _is_exactly(path: Path, file: ModelFile) -> bool:
    if not _has_size(path, file):
        return False
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256


@contextmanager
def _staging(kind: Medium) -> Iterator[Path]:
    """A folder to fill with the model's files. They are moved into place only if nothing goes wrong."""
    if not HAS_TORCH:
        raise NotInstalled(kind)
    model, folder = PRETRAINED[kind], folder_of(kind)
    try:
        folder.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        for left_over in folder.glob(f"{_PARTIAL}*"):  # from a lab that was stopped during a download
            shutil.rmtree(left_over, ignore_errors=True)
        if shutil.disk_usage(folder).free < model.size:
            raise _no_room(model)
        with TemporaryDirectory(prefix=_PARTIAL, dir=folder, ignore_cleanup_errors=True) as name:
            yield (staging := Path(name))
            if not all(_is_exactly(staging / file.name, file) for file in model.files):
                raise UserError(msg("The files of {model} arrived damaged. Try again.", model=model.name))
            for file in model.files:
                (staging / file.name).replace(folder / file.name)
    except OSError as error:
        failure = storage_error(folder, error)
        raise _no_room(model) if isinstance(failure, DiskFull) else failure from None


def _no_room(model: PretrainedModel) -> UserError:
    return UserError(
        msg("{model} needs {size:,.0f} MB, and the disk has less free space.", model=model.name, size=model.size / 1e6)
    )


def download(kind: Medium, progress: Watcher) -> None:
    """From Hugging Face. Raises `Cancelled` once `progress.stop` is set."""
    # The library reads these when it is imported. Its other way to transfer (Xet) cannot be cancelled.
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_XET="1", HF_HUB_VERBOSITY="error")
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    constants.DOWNLOAD_CHUNK_SIZE = 2**19  # so that progress moves, and Cancel acts, on a slow connection too
    model, received = PRETRAINED[kind], 0
    place: dict[str, Any] = {"revision": model.revision, "endpoint": os.environ.get("HF_ENDPOINT")}  # a mirror, if any

    def count(size: int) -> None:
        nonlocal received
        if progress.stop.is_set():
            raise Cancelled
        received += size
        progress.report({kind: min(received / model.size, 0.99)})

    with _staging(kind) as staging:
        for file in model.files:
            count(0)
            try:
                # Without a connection this fails at once, where the download would keep trying for half a minute.
                get_hf_file_metadata(hf_hub_url(model.repository, file.name, **place), token=False)
                hf_hub_download(
                    model.repository, file.name, local_dir=staging, token=False, tqdm_class=_bar(count), **place
                )
            except Exception as error:  # the library's own, those of its HTTP client, and the system's
                if isinstance(error, Cancelled) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                    raise
                logging.getLogger(__name__).warning("Downloading %s failed: %s", model.repository, error)
                text = msg(
                    "The lab could not download {model} from huggingface.co. Check the internet connection and try "
                    "again, or install the model from a folder.",
                    model=model.name,
                )
                raise UserError(text) from None
        count(0)
    progress.report({kind: 1})


def _bar(count: Callable[[int], None]) -> Any:
    """The library reports bytes only to a progress bar."""
    from huggingface_hub.utils import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"disable": True})

        def update(self, n: Any = 1) -> None:
            count(n)

    return Bar


def install_from(folder: Path, only: Medium | None = None) -> list[Medium]:
    """The models whose files are in the folder, or up to four folders deep in it. Their names do not matter."""
    folder = Path(os.path.expanduser(folder))  # noqa: PTH111  # `Path.expanduser` raises for an unknown user
    if not os.path.isdir(folder):  # noqa: PTH112  # `Path.is_dir` raises for a name that is too long
        raise UserError(msg("There is no folder called {folder}.", folder=str(folder)))
    sizes = {file.size for model in PRETRAINED.values() for file in model.files}
    candidates, installed = list(_files_of_size(folder, sizes)), []
    for kind, model in PRETRAINED.items():
        found = {file: next((path for path in candidates if _is_exactly(path, file)), None) for file in model.files}
        if all(found.values()) and only in (None, kind):
            with _staging(kind) as staging:
                for file, path in found.items():
                    shutil.copyfile(str(path), staging / file.name)
            installed.append(kind)
    if not installed:
        text = msg(
            "{folder} does not hold the model's files, or they are damaged. The lab looks for {files}.",
            files="; ".join(
                f"{model.repository}: {', '.join(file.name for file in model.files)}"
                for kind, model in PRETRAINED.items()
                if only in (None, kind)
            ),
            folder=str(folder),
        )
        raise UserError(text)
    return installed


def _files_of_size(folder: Path, sizes: set[int]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if len(Path(parent).relative_to(folder).parts) >= 4:
            folders.clear()
        for path in (Path(parent, name) for name in names):
            if os.access(path, os.R_OK) and path.stat().st_size in sizes:
                yield path
