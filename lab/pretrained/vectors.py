"""Computing pretrained features, and the chunks that keep them."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lab.i18n.text import msg
from lab.notices import UserError
from lab.pretrained.catalog import PRETRAINED, Medium
from lab.pretrained.install import NotInstalled, folder_of, status
from lab.reading.isolation import in_parallel, on_a_worker
from lab.reading.pictures import as_upload, photo_pixels

_USUAL_CHUNK = 64  # examples
_BATCH = 12  # a fraction of a second, so that a class's other jobs and Cancel need not wait


@lru_cache(maxsize=2)
def _network(kind: Medium, folder: Path) -> Callable[[Any], np.ndarray]:
    from lab.pretrained.networks import PhotoNetwork, SentenceNetwork, as_features  # only workers may load torch

    if kind == "photos":
        photos = PhotoNetwork(folder)
        return lambda photo: as_features(photos(photo_pixels(as_upload(photo))))
    sentences = SentenceNetwork(folder)
    return lambda text: as_features(sentences(text))


@on_a_worker
def _compute(job: tuple[Medium, Path, Sequence[Any]]) -> np.ndarray:
    kind, folder, examples = job
    try:
        network = _network(kind, folder)
    except MemoryError:
        raise
    except Exception as error:  # a cluster's worker may not see the folder, and a disk may damage a file
        text = msg(
            "The pretrained model in {folder} cannot be read. Delete that folder, and install the model again.",
            folder=str(folder),
        )
        raise UserError(text) from error
    return np.array([network(example) for example in examples])


def compute(kind: Medium, examples: Sequence[Any], report: Callable[[float], None] = lambda share: None) -> np.ndarray:
    """(examples, width) in float16, from the bytes of picture files or from texts."""
    if not len(examples):
        return np.zeros((0, PRETRAINED[kind].width), np.float16)
    if not status(kind).installed:
        raise NotInstalled(kind)
    jobs = [(kind, folder_of(kind), examples[at : at + _BATCH]) for at in range(0, len(examples), _BATCH)]
    return _compute(jobs[0]) if len(jobs) == 1 else np.vstack(in_parallel(_compute, jobs, report))


def key_of(content: bytes | str) -> str:
    return hashlib.sha256(content if isinstance(content, bytes) else content.encode(errors="replace")).hexdigest()[:16]


def _layout(kind: Medium) -> np.dtype:
    return np.dtype([("key", "S16"), ("vector", "<f2", PRETRAINED[kind].width)])


def packed(kind: Medium, vectors: dict[str, np.ndarray]) -> tuple[bytes, ...]:
    """Each example's key and vector, one after another, in chunks.

    The keys decide where a chunk ends. So one example more or fewer leaves the other chunks equal, and runs share them.
    """
    ends = [at + 1 for at, key in enumerate(vectors) if zlib.crc32(key.encode()) % _USUAL_CHUNK == 0]
    return tuple(rows.tobytes() for rows in np.split(np.array(list(vectors.items()), _layout(kind)), ends) if len(rows))


def unpacked(kind: Medium, chunk: bytes) -> dict[str, np.ndarray]:
    """Empty if the chunk is damaged, so that its vectors are computed again."""
    if len(chunk) % _layout(kind).itemsize:
        return {}
    rows = np.frombuffer(chunk, _layout(kind))
    if not np.isfinite(rows["vector"]).all():
        return {}
    return {
        key.decode(errors="replace"): vector for key, vector in zip(rows["key"].tolist(), rows["vector"], strict=True)
    }
