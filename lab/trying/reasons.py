"""What decided a model's answer for one photo or sentence."""

import unicodedata
from contextlib import AbstractContextManager
from dataclasses import dataclass
from operator import methodcaller
from threading import Event
from typing import Any

import numpy as np
import pandas as pd

from lab.caches import weak_key_cache
from lab.experiment.result import Result
from lab.experiment.spec import Spec
from lab.experiment.split_dataset import SplitDataset
from lab.experiment.text_effects import MOST_PIECES, effects_in_text
from lab.prepare.words import count_words, words_of
from lab.reading.isolation import running_with
from lab.trying.nearest import Nearest
from lab.trying.occlusion import Occlusion, occlusion

NEAREST_SHOWN = {"photos": 5, "sentences": 3}


@dataclass(frozen=True, eq=False)
class Attempt:
    """One photo or sentence, put to a model. Nothing about it is cached, as it may be a frame of the camera."""

    result: Result
    content: Any  # the bytes of a picture file, or a text
    row: pd.DataFrame
    outputs: np.ndarray
    stop: Event
    actual: str = ""  # its class, if that is known

    @classmethod
    def of(cls, result: Result, content: bytes | str, stop: Event) -> "Attempt":
        row = result.spec.data.rows_for([content])
        return cls(result, content, row, _predict(result, row, stop), stop)

    @classmethod
    def of_row(cls, result: Result, row: int, stop: Event) -> "Attempt":
        """With the very features that it is scored on."""
        dataset = result.spec.dataset
        features, actual = dataset.rows.features.iloc[[row]], dataset.classes[dataset.rows.targets[row]]
        return cls(result, dataset.examples[row], features, _predict(result, features, stop), stop, actual)

    @property
    def label(self) -> int:
        return int(self.result.spec.decision.labels(self.outputs)[0])

    def deciding_parts(self) -> Occlusion:
        return occlusion(self.result.spec, self.content, self.row, self.label, self._predict)

    def deciding_words(self) -> list[tuple[str, np.ndarray]]:
        spec = self.result.spec

        def predict(variants: pd.DataFrame) -> np.ndarray:
            return self._predict(spec.data.rows_for(variants["text"].tolist()))

        return effects_in_text(pd.DataFrame({"text": [self.content]}), "text", predict, most_words(spec))

    def nearest(self) -> np.ndarray:
        """Rows of the data set. They are all training rows."""
        spec = self.result.spec
        action = Nearest(self.row, NEAREST_SHOWN[spec.dataset.medium or "sentences"])
        places, _distances = self.result.remote.run(self.result.step, action, self.stop)
        return spec.parts.outside_test[places]

    def _predict(self, rows: pd.DataFrame) -> np.ndarray:
        return _predict(self.result, rows, self.stop)


def most_words(spec: Spec) -> int:
    """How many of a text's first words are weighed. Each costs a pass through a pretrained network."""
    return 40 if spec.dataset.pretrained else MOST_PIECES


def charged_to(result: Result, stop: Event) -> AbstractContextManager[None]:
    """Within this, making features counts as worker time of the model's learner, and can be stopped."""
    return running_with(lambda job: result.remote.executor.call(job, "trying", stop))


def _predict(result: Result, rows: pd.DataFrame, stop: Event) -> np.ndarray:
    return result.remote.run(result.step, methodcaller("predict", rows), stop)


@weak_key_cache
def _training_words(split_data: SplitDataset) -> frozenset[str]:
    texts = split_data.dataset.examples
    return frozenset(count_words(pd.Series([texts[row] for row in split_data.split.train], dtype="str"))[1])


def unknown_words(spec: Spec, text: str) -> list[str]:
    """Those outside a bag's vocabulary. Pretrained features have none, so there: those in no training sentence."""
    known = _training_words(spec.split_data) if spec.dataset.pretrained else {word for _, word in spec.encoder.origins}
    words = words_of.__wrapped__(unicodedata.normalize("NFC", text))  # its cache is for single words
    return [word for word in dict.fromkeys(words) if word not in known]
