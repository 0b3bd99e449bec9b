"""Which part of a picture decided: cover one part at a time, and see how far the answer falls (occlusion)."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from PIL import Image

from lab.caches import weak_key_cache
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import SplitDataset
from lab.reading.isolation import on_a_worker
from lab.reading.pictures import as_upload, photo_pixels

Predict = Callable[[pd.DataFrame], np.ndarray]
CELLS = 8  # across and down
_COVER_SIZES = (2, 4, 6)  # in cells. A tree or a vote of neighbours often ignores a small cover
_GREY = (124, 116, 104)  # the average colour of everyday photos (ImageNet)
_LEAST_FALL = 1e-4  # in log-odds; less is rounding


@dataclass(frozen=True, eq=False)
class Occlusion:
    heat: np.ndarray  # (CELLS, CELLS): how far the answer's log-odds fall, on average, while that cell is covered
    lowest: np.ndarray  # the outputs with the most important part covered

    @property
    def found(self) -> bool:
        return bool(self.heat.max() > _LEAST_FALL)


def log_odds(outputs: np.ndarray, label: int) -> np.ndarray:
    """Unlike probabilities, they do not flatten out near certainty."""
    return outputs[:, label] - np.logaddexp.reduce(np.delete(outputs, label, axis=1), axis=1)


def covers(size: int) -> np.ndarray:
    """(covers, CELLS, CELLS): a square of that many cells, in every place where it fits."""
    places = list(product(range(CELLS - size + 1), repeat=2))
    masks = np.zeros((len(places), CELLS, CELLS), bool)
    for mask, (top, left) in zip(masks, places, strict=True):
        mask[top : top + size, left : left + size] = True
    return masks


def _covered(pixels: np.ndarray, masks: np.ndarray, fill: np.ndarray) -> np.ndarray:
    down, across = (((np.arange(side) + 0.5) * CELLS / side).astype(int) for side in pixels.shape[:2])
    return np.where(masks[:, down[:, None], across, None], fill, pixels)


@weak_key_cache
def _average_picture(split_data: SplitDataset) -> np.ndarray:
    average = split_data.rows["training"].features.to_numpy().mean(axis=0)
    return average.round().astype(np.uint8).reshape(split_data.dataset.picture)


@on_a_worker
def _covered_photos(photo: bytes, masks: np.ndarray) -> list[bytes]:
    def encoded(pixels: np.ndarray) -> bytes:
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=92)
        return file.getvalue()

    return [encoded(each) for each in _covered(photo_pixels(as_upload(photo)), masks, np.array(_GREY, np.uint8))]


def _covered_rows(spec: Spec, photo: bytes, row: pd.DataFrame, masks: np.ndarray) -> pd.DataFrame:
    """Pixels are covered with the average training picture, as grey would be ink to a model of digits."""
    if spec.dataset.pretrained:
        return spec.data.rows_for(_covered_photos(photo, masks))
    pixels = _covered(row.to_numpy().reshape(spec.dataset.picture), masks, _average_picture(spec.split_data))
    return pd.DataFrame(pixels.reshape(len(masks), -1), columns=row.columns)


def occlusion(
    spec: Spec, photo: bytes, row: pd.DataFrame, label: int, predict: Predict, sizes: Sequence[int] = _COVER_SIZES
) -> Occlusion:
    """For a photo, its features and the class that the model said. It takes the smallest cover that has an effect."""
    for size in sizes:
        masks = covers(size)
        uncovered = np.zeros((1, CELLS, CELLS), bool)  # it goes the same way as the others, so only the cover differs
        outputs = predict(_covered_rows(spec, photo, row, np.concatenate([uncovered, masks])))
        odds = log_odds(outputs, label)
        falls = odds[0] - odds[1:]
        found = Occlusion(np.tensordot(falls, masks, 1) / masks.sum(axis=0), outputs[1 + falls.argmax()])
        if found.found:
            break
    return found
