"""From columns to bins, by thresholds and levels that were learned from training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Floats, Integers
from trees_service.table.data import binning
from trees_service.table.data.roles import FeatureColumn, level_counts
from trees_service.table.reading.words import Words
from trees_service.table.workers import Workers

_FEW_LEVELS = 20  # among more, those seen once are pooled, and so stand for levels yet to come
_CHOOSERS = {"rows": binning.thresholds_by_rows, "steps": binning.thresholds_by_steps}


@dataclass
class Feature:
    name: str
    kind: Literal["number", "date", "text"]
    thresholds: Floats = field(default_factory=lambda: np.empty(0))
    levels: list[str] = field(default_factory=list)
    rare_levels: list[str] = field(default_factory=list)  # seen, but pooled with the unseen
    spelling: Any = None  # the decimal mark or date order, if the values depended on it
    range: list[float] | None = None
    missing_share: float | None = None
    unit: str = ""
    is_exact: bool = False  # whether levels are as written, not folded

    @property
    def known_range(self) -> Sequence[float] | None:
        """Format 1 has only its thresholds to go by, and one alone spans nothing."""
        if self.range is None and len(self.thresholds) > 1:
            return float(self.thresholds[0]), float(self.thresholds[-1])
        return self.range

    @property
    def is_flag(self) -> bool:
        return len(self.thresholds) == 1 and self.range in (None, [0, 1]) and self.kind == "number"

    @property
    def bin_count(self) -> int:
        return len(self.levels if self.kind == "text" else self.thresholds) + 2


class Levels(NamedTuple):
    """A new table's text, in a model's own spelling."""

    codes: Integers
    keys: list[str]


class Encoder:
    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.bin_counts = np.array([feature.bin_count for feature in features], np.int64)
        self.is_text = np.array([feature.kind == "text" for feature in features])

    @classmethod
    def learn(
        cls,
        columns: Sequence[FeatureColumn],
        train: Integers,
        method: str,
        most_thresholds: int,
        workers: Workers,
    ) -> Self:
        def learn_one(column: FeatureColumn) -> Feature:
            if isinstance(column.cells, Words):
                return _text_feature(column.name, column.cells, train)
            seen = column.cells.take(train)
            seen.sort()
            seen = seen[: seen.searchsorted(np.inf)]  # NaN sorts last
            if not len(seen):  # a fold can lack the few cells that a column has
                return Feature(column.name, column.kind)
            return Feature(
                column.name,
                column.kind,
                _CHOOSERS[method](seen, most_thresholds),
                spelling=column.spelling,
                unit=column.unit,
                range=[float(seen[0]), float(seen[-1])],
                missing_share=1 - len(seen) / len(train),
            )

        return cls(list(workers.map(learn_one, columns, _work(len(train), len(columns)))))

    def encode(
        self, columns: Sequence[Floats | Words | Levels | None], rows: int, workers: Workers
    ) -> Bins:
        """One of `columns` for each feature. None is a column that need not be read."""
        bins = np.zeros((len(self.features), rows), np.uint16)

        def encode_one(number: int) -> None:
            feature, cells = self.features[number], columns[number]
            if isinstance(cells, Words | Levels):
                places = {level: place for place, level in enumerate(["", *feature.levels])}
                by_cell = np.array([places.get(key, len(places)) for key in cells.keys], np.uint16)
                by_cell.take(cells.codes, out=bins[number], mode="wrap")  # "raise" would buffer
            elif cells is not None:
                binning.put_in_bins(cells, feature.thresholds, bins[number])

        list(workers.map(encode_one, range(len(columns)), _work(rows, len(columns))))
        return bins


def _work(rows: int, columns: int) -> int:
    """Short columns are mostly Python's work, which threads cannot share."""
    return 5 * rows * columns if rows > 10_000 else 0


def _text_feature(name: str, words: Words, train: Integers) -> Feature:
    counts = level_counts(words, train)
    ranked = sorted(sorted(counts), key=counts.__getitem__, reverse=True)  # ties stay by name
    levels = [
        level
        for level in ranked[: limits.TABLE_LEVELS]
        if counts[level] > 1 or len(ranked) <= _FEW_LEVELS
    ]
    return Feature(
        name,
        "text",
        levels=levels,
        rare_levels=ranked[len(levels) :],
        is_exact=words.is_exact,
        missing_share=1 - counts.total() / len(train),
    )
