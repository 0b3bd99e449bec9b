"""Pictures as rows of numbers."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import field_validator

from lab.data.credits import CC_BY, FROM_SCIKIT_LEARN, credited
from lab.data.dataset import Dataset, Rows, Shelf, Source, class_notices, labels_as_targets, with_copies
from lab.data.fruit import draw_fruit
from lab.i18n.text import msg
from lab.paths import ASSETS
from lab.reading.pictures import SIDE, PictureSet, as_upload, read_picture, read_pictures
from lab.reading.upload import Upload
from lab.settings import seed_setting, setting


@cache
def _pixel_names(height: int, width: int, channels: int) -> pd.Index:
    places = product(
        range(1, height + 1), range(1, width + 1), ("pixel",) if channels == 1 else ("red", "green", "blue")
    )
    return pd.Index([f"{what} {row},{column}" for row, column, what in places])


def pixel_rows(pixels: np.ndarray) -> pd.DataFrame:
    """From (pictures, height, width, channels)."""
    return pd.DataFrame(pixels.reshape(len(pixels), -1), columns=_pixel_names(*pixels.shape[1:]))


def _grey(pixels: np.ndarray) -> np.ndarray:
    return pixels @ np.array([[0.299], [0.587], [0.114]])


class Pictures(Source):
    category: ClassVar[Shelf] = "pictures"

    @abstractmethod
    def album(self) -> PictureSet: ...

    @abstractmethod
    def view(self, upload: Upload) -> np.ndarray:
        """An uploaded picture, converted to the size and colours of this data."""

    def rows_for(self, examples: Sequence[Any]) -> pd.DataFrame:
        return pixel_rows(np.array([self.view(as_upload(photo)) for photo in examples]))

    def load(self) -> Dataset:
        album = self.album()
        (targets, classes), shape = labels_as_targets(album.labels, album.order), album.pixels.shape[1:]
        notices = (*album.notices, *class_notices(targets, classes))
        rows = Rows(pixel_rows(album.pixels), targets)
        dataset = Dataset(rows, "class", classes, notices=notices, positive=len(classes) - 1, picture=shape)
        return with_copies(replace(dataset, paths=album.paths), True)


class LightOnBlack(Pictures):
    side: ClassVar[int]

    def view(self, upload: Upload) -> np.ndarray:
        grey = _grey(read_picture(upload, self.side))
        on_white = np.mean([grey[0], grey[-1]]) > 127
        grey = 255 - grey if on_white else grey
        return np.interp(grey, (grey.min(), max(grey.max(), grey.min() + 1)), (0, 255)).round().astype(np.uint8)


class Digits(LightOnBlack):
    key, title, side = "digits", msg("Digits"), 8
    question = msg("Which digit was written here?")
    teaches = msg("These pictures are so small that you can read every number in them.")
    credit = credited(
        f"Alpaydin and Kaynak (1998), Optical Recognition of Handwritten Digits, UCI, doi.org/10.24432/C50P49. {CC_BY}",
        FROM_SCIKIT_LEARN,
        msg("Its 17 shades of grey are stretched to run from 0 to 255."),
    )

    def album(self) -> PictureSet:
        from sklearn.datasets import load_digits

        digits = load_digits()
        return PictureSet((digits.images[..., None] * 255 / 16).round().astype(np.uint8), list(map(str, digits.target)))


class Fashion(LightOnBlack):
    key, title, side = "fashion", msg("Fashion"), 28
    question = msg("Which of ten kinds of clothing is in this photo?")
    teaches = msg("Some classes are easy to confuse. A table of the mistakes (the confusion matrix) shows which.")
    credit = credited(
        "Xiao, Rasul and Vollgraf (2017), Fashion-MNIST. Copyright 2017 Zalando SE, MIT.",
        msg("The lab has the first 600 pictures of each class."),
    )

    def album(self) -> PictureSet:
        names = ("T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot")
        with np.load(ASSETS / "data" / "fashion.npz") as stored:
            return PictureSet(stored["images"][..., None], [names[label] for label in stored["labels"]])


class Photos(Pictures):
    """Colour pictures, which the learner may show at a lower resolution."""

    side: Literal[4, 8, 16, 32] = setting(
        16,
        msg("Pixels across"),
        msg("More pixels show more detail, and give the model more numbers to learn from."),
        stops=(4, 8, 16, 32),
        place="shown",
    )
    colour: bool = setting(
        True, msg("Colour"), msg("In colour, each pixel is three numbers. In grey, it is one."), place="shown"
    )

    @field_validator("side", mode="before")
    @classmethod
    def _read_side(cls, side: object) -> object:
        return int(side) if isinstance(side, str) and side.isdecimal() else side

    @abstractmethod
    def originals(self) -> PictureSet: ...

    def load(self) -> Dataset:
        return replace(super().load(), originals=self.originals().pixels)

    def album(self) -> PictureSet:
        return replace(originals := self.originals(), pixels=self._downsample(originals.pixels))

    def view(self, upload: Upload) -> np.ndarray:
        return self._downsample(read_picture(upload, bits=self._bits)[None])[0]

    def rows_for(self, examples: Sequence[Any]) -> pd.DataFrame:
        return pixel_rows(self._downsample(np.array(read_pictures(list(examples), self._bits))))

    @property
    def _bits(self) -> int | None:
        """As in `PictureSet`."""
        return None

    def _downsample(self, pixels: np.ndarray) -> np.ndarray:
        block = SIDE // self.side
        rows = pixels.reshape(-1, self.side, block, SIDE, 3).sum(axis=2, dtype=np.float32)
        means = np.divide(sum(rows[:, :, start::block] for start in range(block)), block**2)
        return (means if self.colour else _grey(means)).round().astype(np.uint8)


class Fruit(Photos):
    key, title = "fruit", msg("Oranges (generated)")
    question = msg("Is it an orange?")
    teaches = msg("A picture is just numbers. Take the colour away and see what is lost.")
    credit = msg("The lab draws these pictures. None is a photo.")

    pictures: int = setting(
        400,
        msg("Pictures"),
        msg("How many pictures the lab draws."),
        low=20,
        high=5000,
        stops=(20, 50, 100, 200, 400, 1000, 2000),
        place="shown",
    )
    seed: int = seed_setting(msg("Another number gives other random fruit. The same number gives the same fruit."))

    def originals(self) -> PictureSet:
        return draw_fruit(self.pictures, self.seed)
