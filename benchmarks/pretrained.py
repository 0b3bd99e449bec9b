"""Pretrained against plain features: python -m benchmarks.pretrained FOLDER...

A folder holds one subfolder of photos for each class, or one CLASS.txt for each class with a sentence on each line.
The time for 200 phone photos is in benchmarks/studio.py.
"""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lab.data.catalog import load
from lab.data.collection import Collection, Example, shrunk
from lab.experiment.presets import starting_model
from lab.experiment.spec import Spec
from lab.jobs.preload import load_libraries
from lab.prepare.split import SplitPlan
from lab.pretrained.install import FOLDER_VARIABLE
from lab.reading.upload import PICTURE_SUFFIXES, Upload
from tests.kit import cross_validated, fitted
from tests.pretrained.kit import models_folder

TARGETS = {"photos": (0.90, 0.85), "sentences": (0.85, 0.75)}  # in five folds, and from ten a class
DRAWS = 20


def read(folder: Path) -> Collection:
    if photos := [path for path in sorted(folder.glob("*/*")) if path.suffix.lower() in PICTURE_SUFFIXES]:
        small = [Example(label=path.parent.name, photo=shrunk(Upload(path.name, path.read_bytes()))) for path in photos]
        return Collection(kind="photos", examples=tuple(small))
    files = sorted(folder.glob("*.txt"))
    lines = [
        Example(label=path.stem, text=line) for path in files for line in path.read_text("utf-8").split("\n") if line
    ]
    return Collection(kind="sentences", examples=tuple(lines))


def as_in_the_studio(source: Collection) -> Spec:
    return Spec(source, SplitPlan(validation=0, test=0), starting_model(source, "linear"))


def in_five_folds(source: Collection) -> float:
    return float(np.mean([scores["accuracy"] for scores in cross_validated(as_in_the_studio(source)).all_scores]))


def from_ten(source: Collection) -> list[float]:
    """For each draw of ten examples a class, the accuracy on all the others."""
    rows, random, scores = load(source).rows, np.random.default_rng(0), []
    for _ in range(DRAWS):
        classes = (np.flatnonzero(rows.targets == label) for label in np.unique(rows.targets))
        chosen = np.concatenate([random.permutation(members)[:10] for members in classes])
        result = fitted(as_in_the_studio(source.changed(examples=[source.examples[row] for row in chosen])))
        others = rows.take(np.setdiff1d(np.arange(len(rows)), chosen))
        scores.append(float(np.mean(result.predict(others.features).argmax(axis=1) == others.targets)))
    return scores


def main(folders: Sequence[str] = ()) -> None:
    if not folders:
        print(__doc__)
    for folder in map(Path, folders):
        os.environ[FOLDER_VARIABLE] = str(models_folder())
        plain = read(folder)
        counts, started = load(plain).class_counts, time.process_time()
        pretrained = plain.changed(features="pretrained").prepared()
        each = 1000 * (time.process_time() - started) / counts.sum()
        baseline = counts.max() / counts.sum()
        print(f"{folder.name}: {counts.tolist()} {plain.kind}, baseline {baseline:.0%}, {each:.0f} ms each")
        for source in (plain, pretrained):
            folds, few = in_five_folds(source), from_ten(source)
            spread = f"{min(few):.0%} to {max(few):.0%}"
            print(f"  {source.features}: {folds:.1%} in folds, {np.mean(few):.1%} from ten ({spread})")
        for score, target in zip((folds, np.mean(few)), TARGETS[plain.kind], strict=True):
            print(f"  target {target:.0%}: {'met' if score >= target else 'MISSED'}", flush=True)


if __name__ == "__main__":
    load_libraries(("torch", "sklearn.linear_model"))
    main(sys.argv[1:])
