"""Turning features into the vectors a model sees. Everything here is fitted on training rows only.

A feature's dtype tells its kind: float64 is an amount, uint8 a pixel, float32 a pretrained feature, ordered
categories ranks, other categories one-hot and strings text.
 With text, or very many one-hot inputs, the vectors are sparse.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lab.i18n.text import Message, joined, msg, nmsg, numeral, pattern
from lab.notices import UserError, short_names, shortened
from lab.prepare.products import Engineered, Products
from lab.prepare.scale import Scale
from lab.prepare.words import BagOfWords, Vocabulary

MOST_LEVELS = 100  # of one nominal feature; rarer ones get no input of their own
MOST_NUMBERS = 64_000_000  # in the training rows' vectors, so that any model trains in 4 GB
_MOST_DENSE = 10_000_000  # beyond that, one-hot inputs are sparse if that saves memory
_AT_A_TIME = 4_000_000  # numbers, as each step of encoding makes a copy
_SPARSE_COST = 2  # of a number with its index, against a dense one
_MISSING = msg("(missing)")


@dataclass(frozen=True)
class InputPlan:
    scale: bool = True
    degree: int = 1
    engineered: tuple[Engineered, ...] = ()


def is_nominal(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered


class Encoder:
    """The vector holds amounts and ranks, then one-hot inputs, then words, then what the plan adds.

    scikit-learn's ColumnTransformer takes 1 to 2.5 ms to encode a small table, where this takes 0.01 to 0.4 ms, and
    sweeps and live pictures encode thousands of them.
    """

    def __init__(self, training: pd.DataFrame, plan: InputPlan, bag: BagOfWords) -> None:
        dtypes = dict(zip(training.columns, training.dtypes, strict=True))
        self._pixels = all(dtype == np.uint8 for dtype in dtypes.values())
        self._pretrained = all(dtype == np.float32 for dtype in dtypes.values())
        texts = [name for name, dtype in dtypes.items() if isinstance(dtype, pd.StringDtype)]
        self._levels = {name: common_levels(training[name]) for name, dtype in dtypes.items() if is_nominal(dtype)}
        self._amounts = [name for name in dtypes if name not in self._levels and name not in texts]
        self._ranks = {name: dtype.categories for name, dtype in dtypes.items() if getattr(dtype, "ordered", False)}
        self._vocabularies = {name: Vocabulary(training[name], bag) for name in texts}
        # For each input: its feature, and its category or word.
        self.origins: list[tuple[str, str | None]] = [(name, None) for name in self._amounts]
        self.origins += [(name, level or _MISSING) for name, levels in self._levels.items() for level in levels]
        self.origins += [(name, word) for name, each in self._vocabularies.items() for word in each.words.tolist()]
        if not self.origins:
            raise UserError(msg("The training rows hold no words or values to learn from."))
        stored = _SPARSE_COST * (len(self._amounts) + len(self._levels))
        many = len(self.origins) * len(training) > _MOST_DENSE
        self.sparse = bool(texts) or (many and stored < len(self.origins))
        self._row_cost = max(1, stored) if self.sparse else len(self.origins)
        self._check_size(len(training))
        # One scale for all pixels: one that is nearly always black must not be magnified.
        self._fill: np.ndarray
        self._fill, self._scale = (np.zeros(0), Scale(0.0, 255.0)) if self._pixels else self._fitted(training, plan)
        self._single_feature = len(dtypes) == 1
        self._products = None
        if self._amounts and (plan.degree > 1 or plan.engineered):
            amounts = self._scaled_amounts(training)
            names = [self._name(name, None) for name in self._amounts]
            self._products = Products(amounts, names, plan.degree, plan.engineered)
            self._row_cost += len(self._products.names)

    @property
    def has_words(self) -> bool:
        return bool(self._vocabularies)

    @property
    def rows_at_a_time(self) -> int:
        """For those who have more rows to encode than they need at once."""
        return max(1, _AT_A_TIME // self._row_cost)

    def _check_size(self, rows: int) -> None:
        if rows * self._row_cost > MOST_NUMBERS and not self._pixels:
            inputs, most = len(self.origins), MOST_NUMBERS // self._row_cost
            size = nmsg("These features make {count:,} input.", "These features make {count:,} inputs.", inputs)
            room = nmsg(
                "The lab has room to train on {count:,} such row, and this needs {rows:,}. Use fewer rows or columns.",
                "The lab has room to train on {count:,} such rows, and this needs {rows:,}. Use fewer rows or columns.",
                most,
                rows=rows,
            )
            raise UserError(joined([size, room]))

    def _fitted(self, training: pd.DataFrame, plan: InputPlan) -> tuple[np.ndarray, Scale]:
        """The medians and the scale, from a few columns at a time."""
        if self._pretrained:  # one spread for all, as their sizes say which matter; ten photos a class then do better
            values = training.to_numpy(float)
            centre = values.mean(axis=0)
            return centre, Scale(centre, float((values - centre).std()) or 1.0) if plan.scale else Scale()
        fills, scales, step = [np.zeros(0)], [], max(1, _AT_A_TIME // len(training))
        for start in range(0, len(self._amounts), step):
            values = self._raw_amounts(training, self._amounts[start : start + step])
            fills.append(np.array([_median(column) for column in values.T]))
            scales += [Scale.of(np.where(np.isnan(values), fills[-1], values))] if plan.scale else []
        if not scales:
            return np.concatenate(fills), Scale()
        centres, spreads = [each.centre for each in scales], [each.spread for each in scales]
        return np.concatenate(fills), Scale(np.hstack(centres), np.hstack(spreads))

    @cached_property
    def names(self) -> list[str]:
        return [self._name(*origin) for origin in self.origins] + (self._products.names if self._products else [])

    @cached_property
    def _labels(self) -> dict[str, str]:
        return short_names((feature for feature, _ in self.origins), 30)

    @cached_property
    def _level_labels(self) -> dict[str, dict[str, str]]:
        return {name: short_names(levels, 30) for name, levels in self._levels.items()}

    def _part_label(self, feature: str, part: str) -> str:
        return self._level_labels.get(feature, {}).get(part) or shortened(part, 30)

    def _name(self, feature: str, part: str | None) -> str:
        if part is None:
            return self._labels[feature]
        if isinstance(part, Message):
            return joined([self._labels[feature], part], ": ")
        only_words = self._single_feature and self._vocabularies
        return part if only_words else joined([self._labels[feature], self._part_label(feature, part)], ": ")

    def _raw_amounts(self, features: pd.DataFrame, names: list[str]) -> np.ndarray:
        if not names:
            return np.empty((len(features), 0))
        amounts = features if len(names) == features.shape[1] else features[names]
        if ranks := [name for name in names if name in self._ranks] if self._ranks else []:
            amounts = amounts.copy()
            for name in ranks:
                amounts[name] = amounts[name].cat.codes.where(amounts[name].notna()) + 1
        return amounts.to_numpy(np.float32 if self._pixels else float)

    def filled_amounts(self, features: pd.DataFrame) -> np.ndarray:
        """Amounts and ranks before scaling. A gap gets the training rows' median."""
        values = self._raw_amounts(features, self._amounts)
        return values if self._pixels or self._pretrained else np.where(np.isnan(values), self._fill, values)

    def _scaled_amounts(self, features: pd.DataFrame) -> np.ndarray:
        return self._scale.apply(self.filled_amounts(features))

    def encode(self, features: pd.DataFrame) -> Any:
        """(rows, len(names)). A category that no training row has sets none of its feature's inputs."""
        step = self.rows_at_a_time
        if len(features) <= step or self._pixels:
            return self._encoded(features)
        starts = range(0, len(features), step)
        if self.sparse:
            from scipy import sparse

            return sparse.vstack([self._encoded(features.iloc[start : start + step]) for start in starts], "csr")
        inputs = np.empty((len(features), len(self.names)))
        for start in starts:
            inputs[start : start + step] = self._encoded(features.iloc[start : start + step])
        return inputs

    def _encoded(self, features: pd.DataFrame) -> Any:
        amounts = self._scaled_amounts(features)
        blocks = [amounts]
        for name, levels in self._levels.items():
            places = levels.get_indexer([*features[name].cat.categories, ""])[features[name].cat.codes]
            blocks.append(
                _sparse_one_hot(places, len(levels)) if self.sparse else places[:, None] == np.arange(len(levels))
            )
        blocks += [vocabulary.encode(features[name]) for name, vocabulary in self._vocabularies.items()]
        blocks += [self._products.of(amounts)] if self._products else []
        if not self.sparse:
            return np.hstack(blocks) if len(blocks) > 1 else amounts
        from scipy import sparse

        tables = [sparse.csr_array(block, dtype=float) for block in blocks if block.shape[1]]
        return sparse.hstack(tables, format="csr") if len(tables) > 1 else tables[0]

    def with_products(self, inputs: Any) -> Any:
        """Completes vectors that hold only the `origins`."""
        if not self._products:
            return inputs
        amounts = inputs[:, : len(self._amounts)]
        if not self.sparse:
            return np.hstack([inputs, self._products.of(amounts)])
        from scipy import sparse

        return sparse.hstack([inputs, sparse.csr_array(self._products.of(amounts.toarray()))], format="csr")

    def question(self, column: int, threshold: float) -> Message:
        """'Is this input at most the threshold?', in the feature's own terms."""
        feature, part = self.origins[column]
        name = self._labels[feature]
        if part is not None:
            if feature not in self._vocabularies:
                return msg("{feature} is not '{category}'", feature=name, category=self._part_label(feature, part))
            if threshold < 1:
                return msg("{feature} has no '{word}'", feature=name, word=part)
            return nmsg(
                "{feature} has '{word}' at most {count} time",
                "{feature} has '{word}' at most {count} times",
                int(threshold),
                feature=name,
                word=part,
            )
        spread = np.broadcast_to(self._scale.spread, len(self._amounts))[column]
        value = self._scale.undo(np.full(len(self._amounts), threshold))[column]
        if feature in self._ranks:
            return pattern("{name} ≤ '{level}'", name=name, level=self._ranks[feature][int(value + 1e-6) - 1])
        return joined([name, numeral(value, f",.{max(0, 2 - math.floor(math.log10(spread)))}f")], " ≤ ")


def _sparse_one_hot(places: np.ndarray, width: int) -> Any:
    from scipy import sparse

    known = places >= 0
    starts = np.append(0, np.cumsum(known)).astype(np.int32)
    return sparse.csr_array((np.ones(starts[-1]), places[known].astype(np.int32), starts), (len(places), width))


def _median(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(np.nan_to_num(np.median(known))) if len(known) else 0.0


def common_levels(cells: pd.Series) -> pd.Index:
    """A gap is a level of its own, with an empty name."""
    levels, codes = pd.Index([*cells.cat.categories, ""], dtype=object), cells.cat.codes.to_numpy(int)
    counts = np.bincount(codes % len(levels), minlength=len(levels))
    commonest = np.argsort(-counts, kind="stable")[:MOST_LEVELS]
    return levels[np.sort(commonest[counts[commonest] > 0])]
