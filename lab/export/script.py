"""An experiment as a script and a notebook in plain scikit-learn or PyTorch, with its rows beside them."""

import io
import json
import re
import zipfile
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from typing import Any

import numpy as np

from lab.data.generated import FRESH_POINTS
from lab.experiment.spec import Spec
from lab.export.new_columns import script_recipes
from lab.export.rows import PART_NAMES, RowFiles
from lab.export.source import source_from
from lab.prepare.inputs import common_levels, is_nominal
from lab.prepare.words import PIECE
from lab.pretrained.catalog import PRETRAINED

_CELL = re.compile(r"^# %% ?(.*)\n", re.MULTILINE)


def networks_name(stem: str) -> str:
    """The file that holds the pretrained networks' code."""
    return f"{stem}.pretrained.py"


def data_names(stem: str) -> tuple[str, str]:
    """The files of the experiment's rows, and of new rows from the true rule."""
    return f"{stem}.rows.csv", f"{stem}.truth.csv"


@dataclass(frozen=True)
class Program:
    """The code that trains to `step`. Its data files' names begin with `stem`."""

    spec: Spec
    step: int
    test_open: bool
    stem: str = "experiment"

    def script(self) -> bytes:
        return self._source(notebook=False).encode()

    def notebook(self) -> bytes:
        _, *pieces = _CELL.split(self._source(notebook=True))
        cells: list[dict[str, Any]] = []
        for title, code in zip(pieces[::2], pieces[1::2], strict=True):
            cells.append({"cell_type": "markdown", "source": f"## {title}"})
            cells.append({"cell_type": "code", "source": code.strip(), "outputs": [], "execution_count": None})
        notebook = {
            "cells": [{"id": f"cell-{place}", "metadata": {}, **cell} for place, cell in enumerate(cells)],
            "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
            "nbformat": 4,
            "nbformat_minor": 5,
        }
        return json.dumps(notebook, indent=1).encode()

    def data_files(self) -> dict[str, bytes]:
        rows_file, truth_file = data_names(self.stem)
        files = {rows_file: self._rows.with_parts()}
        if fresh := self.spec.data.fresh(FRESH_POINTS):
            files[truth_file] = self._rows.written(fresh, "truth")
        if self.spec.dataset.pretrained:
            files[networks_name(self.stem)] = (resources.files("lab.pretrained") / "networks.py").read_bytes()
        return files

    def zipped(self) -> bytes:
        files = {f"{self.stem}.py": self.script(), f"{self.stem}.ipynb": self.notebook(), **self.data_files()}
        files["CREDITS.txt"] = f"{self.spec.data.name}\n{self.spec.data.credit}\n".encode(errors="replace")
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return packed.getvalue()

    @cached_property
    def _rows(self) -> RowFiles:
        return RowFiles(self.spec)

    def _source(self, notebook: bool) -> str:
        spec, training = self.spec, self.spec.rows("training")
        parts = [PART_NAMES[part] for part, positions in spec.parts.parts.items() if len(positions)]
        rows_file, truth_file = data_names(self.stem)
        return source_from(
            "script.py.jinja",
            notebook=notebook,
            rows_file=rows_file,
            networks_file=networks_name(self.stem),
            truth_file=truth_file if spec.data.fresh(10) else None,
            parts=[part for part in parts if part != "test" or self.test_open],
            sealed="test" in parts and not self.test_open,
            target=self._rows.target,
            classes=self._rows.classes,
            classes_seen=len(np.unique(training.targets)) if spec.dataset.classes else 0,
            rows=len(training),
            inputs=len(spec.encoder.names),
            model=spec.model.stopped_at(self.step),
            whole_model=spec.model,
            step=self.step,
            plan=spec.model.input_plan,
            loss=spec.loss,
            decision=spec.decision,
            baseline=spec.baseline_decision,
            split=spec.split,
            weighted=bool(spec.dataset.classes) and spec.model.class_weights == "balanced",
            **self._features(),
        )

    def _features(self) -> dict[str, Any]:
        """The features by kind, under the names that they have in the file."""
        dataset, training = self.spec.dataset, self.spec.rows("training").features
        features, names, levels = dataset.rows.features, self._rows.columns, self._rows.levels
        nominal = [name for name in levels if is_nominal(features[name].dtype)]
        texts = [name for name, dtype in features.dtypes.items() if dtype == "str"]
        numbers = [name for name in features if name not in nominal and name not in texts]
        with_inputs = {feature for feature, _ in self.spec.encoder.origins}
        return {
            "pixels": bool(dataset.picture),
            "new_columns": script_recipes(dataset, names, levels),
            "medium": dataset.pretrained,
            "pretrained": dataset.pretrained and PRETRAINED[dataset.pretrained],
            "numbers": [names[name] for name in numbers],
            "gaps": bool(features[numbers].isna().any(axis=None)),
            "dates": any((column.kind, column.role) == ("date", "feature") for column in dataset.columns),
            "ranks": {names[name]: list(levels[name].values()) for name in levels if name not in nominal},
            "categories": {
                names[name]: [levels[name].get(level, "") for level in common_levels(training[name])]
                for name in nominal
            },
            "texts": [names[name] for name in texts if name in with_inputs],
            "words": bool(texts),
            # Naive Bayes takes sparse inputs only as words.
            "sparse": bool(texts) or (self.spec.encoder.sparse and self.spec.model.key != "bayes"),
            "bag": dataset.bag,
            "unspaced": any(run for name in texts for run, _ in PIECE.findall("".join(set(features[name].str.cat())))),
            "word_pattern": PIECE.pattern,
        }
