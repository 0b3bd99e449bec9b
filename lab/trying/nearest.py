"""The training rows that are most like a new one, in the inputs that the model gets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lab.experiment.pipeline import FittedPipeline, encoded_fold


@dataclass(frozen=True, eq=False)
class Nearest:
    """An action for a worker. It gives places among the rows outside the test set, nearest first, and distances.

    Bags of words are compared by their angle (cosine distance). By Euclidean distance, the shortest texts would be
    nearest to everything. A text that shares no word with the new one is left out.
    """

    row: pd.DataFrame
    most: int

    def __call__(self, pipeline: FittedPipeline) -> tuple[np.ndarray, np.ndarray]:
        fold = encoded_fold(pipeline.training_data, 0, pipeline.model.input_plan)
        new = fold.encoder.encode(self.row)
        if fold.encoder.has_words:
            shared = (fold.inputs @ new.T).toarray().ravel()
            lengths = np.sqrt(fold.inputs.power(2).sum(axis=1) * new.power(2).sum())
            distances = np.where(shared > 0, 1 - shared / np.maximum(lengths, 1e-12), np.inf)
        else:
            distances = np.linalg.norm(fold.inputs - new, axis=1)
        places = np.argsort(distances, kind="stable")[: self.most]
        places = places[np.isfinite(distances[places])]
        return pipeline.folds[0].train[places], distances[places]
