"""From columns to bins, by thresholds and levels that were learned from training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Floats, Integers, Outputs
from trees_service.table.core import binning
from trees_service.table.core.observations import relative_weights
from trees_service.table.core.statistics import level_totals
from trees_service.table.workers import Workers

_FEW_LEVELS = 20  # among more, those seen once are pooled, and so stand for levels yet to come
_CHOOSERS = {"rows": binning.thresholds_by_rows, "steps": binning.thresholds_by_steps}


class Levels(NamedTuple):
    """A column of text. Each row's code is a place in `keys`, where "" is a missing cell."""

    codes: Integers
    keys: list[str]


@dataclass(frozen=True)
class Feature:
    """What a model knows of a column. `Encoder.learn` fills in all from `thresholds` on."""

    name: str
    kind: Literal["number", "date", "text"]
    spelling: Any = None  # the decimal mark or date order, if the values depended on it
    unit: str = ""
    is_exact: bool = False  # whether levels are as written, not folded
    direction: int = 0  # 1 or -1 if the prediction may only rise, or only fall, with it
    thresholds: Floats = field(default_factory=lambda: np.empty(0))
    levels: list[str] = field(default_factory=list)
    rare_levels: list[str] = field(default_factory=list)  # seen, but pooled with the unseen
    range: list[float] | None = None
    missing_share: float | None = None

    @property
    def is_flag(self) -> bool:
        return len(self.thresholds) == 1 and self.range in (None, [0, 1]) and self.kind == "number"

    @property
    def bin_count(self) -> int:
        return len(self.levels if self.kind == "text" else self.thresholds) + 2


class Binning(NamedTuple):
    method: Literal["rows", "steps"] = "rows"
    most_thresholds: int = limits.TABLE_THRESHOLDS


@dataclass(frozen=True)
class EncodedRows:
    """Rows as a model reads them. Both arrays have the shape (features, rows)."""

    bins: Bins
    numbers: Outputs | None = None  # only for a linear model; NaN if missing, and 0 for text

    def __len__(self) -> int:
        return int(self.bins.shape[1])

    def take(self, rows: Integers | slice) -> Self:
        def taken(array: Any) -> Any:
            if isinstance(rows, slice):
                return np.ascontiguousarray(array[:, rows])
            return array.take(rows, axis=1)

        return type(self)(taken(self.bins), None if self.numbers is None else taken(self.numbers))


class Encoder:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.bin_counts = np.array([feature.bin_count for feature in features], np.int64)
        self.is_text = np.array([feature.kind == "text" for feature in features])
        self.directions = np.array([feature.direction for feature in features], np.int64)

    @classmethod
    def learn(
        cls,
        features: Sequence[Feature],
        columns: Sequence[Floats | Levels],
        train: Integers,
        weights: Floats | None,
        how: Binning,
        workers: Workers,
    ) -> Self:
        """From the rows `train` of each feature's column. `weights` are those rows'."""
        weights = relative_weights(weights)

        def learn_one(number: int) -> Feature:
            if isinstance(cells := columns[number], Levels):
                return _with_levels(features[number], cells.codes.take(train), cells.keys, weights)
            return _with_thresholds(features[number], cells.take(train), weights, how)

        work = _work(len(train), len(columns))
        return cls(list(workers.map(learn_one, range(len(columns)), work)))

    def encode(
        self,
        columns: Sequence[Floats | Levels | None],
        rows: int,
        workers: Workers,
        with_numbers: bool = False,
    ) -> EncodedRows:
        """One of `columns` for each feature. None is a column that need not be read."""
        bins = np.zeros((len(self.features), rows), np.uint16)
        numbers = np.zeros(bins.shape) if with_numbers else None

        def encode_one(number: int) -> None:
            feature, cells = self.features[number], columns[number]
            if isinstance(cells, Levels):
                places = {level: place for place, level in enumerate(["", *feature.levels])}
                by_cell = np.array([places.get(key, len(places)) for key in cells.keys], np.uint16)
                by_cell.take(cells.codes, out=bins[number], mode="wrap")  # "raise" would buffer
            elif cells is not None:
                binning.put_in_bins(cells, feature.thresholds, bins[number])
                if numbers is not None:
                    numbers[number] = cells

        list(workers.map(encode_one, range(len(columns)), _work(rows, len(columns))))
        return EncodedRows(bins, numbers)


def _work(rows: int, columns: int) -> int:
    """Short columns are mostly Python's work, which threads cannot share."""
    return 5 * rows * columns if rows > 10_000 else 0


def _with_thresholds(
    feature: Feature, values: Floats, weights: Floats | None, how: Binning
) -> Feature:
    if weights is None:
        seen = np.sort(values)
        seen = seen[: seen.searchsorted(np.inf)]  # NaN sorts last
    else:  # NumPy orders far more slowly with a NaN among the values
        order = np.fmin(values, np.inf).argsort()[: np.count_nonzero(values < np.inf)]
        seen, weights = values.take(order), weights.take(order)
    if not len(seen):  # a fold can lack the few cells that a column has
        return feature
    return replace(
        feature,
        thresholds=_CHOOSERS[how.method](seen, how.most_thresholds, weights),
        range=[float(seen[0]), float(seen[-1])],
        missing_share=1 - len(seen) / len(values),
    )


def _with_levels(
    feature: Feature, codes: Integers, keys: list[str], weights: Floats | None
) -> Feature:
    counts = level_totals(codes, keys)
    totals = counts if weights is None else level_totals(codes, keys, weights)
    ranked = sorted(sorted(totals), key=totals.__getitem__, reverse=True)  # ties stay by name
    common = [level for level in ranked if counts[level] > 1 or len(ranked) <= _FEW_LEVELS]
    levels = dict.fromkeys(common[: limits.TABLE_LEVELS])
    return replace(
        feature,
        levels=list(levels),
        rare_levels=[level for level in ranked if level not in levels],
        missing_share=1 - counts.total() / len(codes),
    )
