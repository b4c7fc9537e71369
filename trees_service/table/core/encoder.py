"""From columns to bins, by thresholds and levels that were learned from training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Floats, Integers, Outputs
from trees_service.table.contract.stored import PART_LEVELS, DatePart
from trees_service.table.core import binning, calendar
from trees_service.table.core.calendar import Times
from trees_service.table.core.observations import relative_weights
from trees_service.table.core.statistics import level_totals
from trees_service.table.workers import Workers

_FEW_LEVELS = 20  # among more, those seen once are pooled, and so stand for levels yet to come
_CHOOSERS = {"rows": binning.thresholds_by_rows, "steps": binning.thresholds_by_steps}


class Levels(NamedTuple):
    """A column of text. Each row's code is a place in `keys`, where "" is a missing cell."""

    codes: Integers
    keys: list[str]


GivenColumn = Floats | Levels | Times


@dataclass(frozen=True)
class Feature:
    """What a model knows of a column, or of a part of a column of dates.

    `Encoder.learn` fills in all from `thresholds` on.
    """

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
    part: DatePart | None = None
    offsets: list[int] | None = None  # of a date's zones; None in older models, which read UTC

    @property
    def is_flag(self) -> bool:
        return len(self.thresholds) == 1 and self.range in (None, [0, 1]) and self.kind == "number"

    @property
    def bin_count(self) -> int:
        return len(self.levels if self.kind == "text" else self.thresholds) + 2

    @property
    def middles(self) -> Floats:
        """For each bin of a number or date, a value in it. The first is NaN."""
        if not len(cuts := self.thresholds):
            return np.array([np.nan, self.range[0] if self.range else 0.0])
        low, high = self.range or (cuts[0] - 1, cuts[-1])
        return np.concatenate([[np.nan, low], cuts[:-1] / 2 + cuts[1:] / 2, [high]])


class Binning(NamedTuple):
    method: Literal["rows", "steps"] = "rows"
    most_thresholds: int = limits.TABLE_THRESHOLDS


@dataclass(frozen=True)
class EncodedRows:
    """Rows as a model reads them. Both arrays have the shape (features, rows)."""

    bins: Bins
    numbers: Outputs | None = None  # only for linear terms; NaN if missing, and 0 for text

    def __len__(self) -> int:
        return int(self.bins.shape[1])

    def take(self, rows: Integers | slice) -> Self:
        def taken(array: Any) -> Any:
            if isinstance(rows, slice):
                return np.ascontiguousarray(array[:, rows])
            return array.take(rows, axis=1)

        return type(self)(taken(self.bins), None if self.numbers is None else taken(self.numbers))

    def of_features(self, features: list[int]) -> Self:
        numbers = None if self.numbers is None else self.numbers.take(features, axis=0)
        return type(self)(self.bins.take(features, axis=0), numbers)


class Encoder:
    """Its features are one for each column, and then the parts of any dates."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.columns = [feature for feature in features if feature.part is None]
        dates = {column.name: n for n, column in enumerate(self.columns) if column.kind == "date"}
        # For each feature, the column that it is read from.
        self.sources = np.array(
            [dates[feature.name] if feature.part else n for n, feature in enumerate(features)],
            np.int64,
        )
        self.bin_counts = np.array([feature.bin_count for feature in features], np.int64)
        self.is_text = np.array([feature.kind == "text" for feature in features])
        self.directions = np.array([feature.direction for feature in features], np.int64)

    @classmethod
    def learn(
        cls,
        features: Sequence[Feature],
        columns: Sequence[GivenColumn],
        train: Integers,
        weights: Floats | None,
        how: Binning,
        workers: Workers,
    ) -> Self:
        """From the rows `train` of each feature's column. `weights` are those rows'."""
        weights = relative_weights(weights)

        def learn_one(number: int) -> list[Feature]:
            feature, cells = features[number], columns[number]
            if isinstance(cells, Levels):
                return [_with_levels(feature, cells.codes.take(train), cells.keys, weights)]
            if isinstance(cells, Times):
                return _with_parts(feature, cells.take(train), weights, how)
            return [_with_thresholds(feature, cells.take(train), weights, how)]

        work = _work(len(train), len(columns))
        found = list(workers.map(learn_one, range(len(columns)), work))
        parts = [part for own in found for part in own[1:]]
        return cls([own[0] for own in found] + parts[: limits.TABLE_COLUMNS - len(found)])

    def by_column(self, amounts: Any) -> Any:
        """From amounts whose first axis is by feature. A date's parts are added to it."""
        totals = amounts[: len(self.columns)].copy()
        for part in range(len(self.columns), len(self.features)):
            totals[self.sources[part]] += amounts[part]
        return totals

    def parts_of(self, column: int) -> dict[DatePart, int]:
        """Each part's place among the features."""
        own = (self.sources == column).nonzero()[0].tolist()
        return {part: number for number in own if (part := self.features[number].part)}

    def cells(self, columns: Sequence[GivenColumn | None]) -> list[Floats | Levels | None]:
        """Each feature's, from one of `columns` for each column. None is one that was not read."""
        found: list[Any] = [
            cells.moments(column.offsets) if isinstance(cells, Times) else cells
            for column, cells in zip(self.columns, columns)
        ]
        for number in range(len(found), len(self.features)):
            part, source = self.features[number].part, self.sources[number]
            times, offsets = columns[source], self.columns[source].offsets
            days = times.on_clock(offsets) if isinstance(times, Times) else found[source]
            found.append(_part_cells(part, days) if part and days is not None else None)
        return found

    def encode(
        self,
        columns: Sequence[GivenColumn | None],
        rows: int,
        workers: Workers,
        with_numbers: bool = False,
    ) -> EncodedRows:
        """`columns` are as for `cells`."""
        by_feature = self.cells(columns)
        bins = np.zeros((len(self.features), rows), np.uint16)
        numbers = np.zeros(bins.shape) if with_numbers else None

        def encode_one(number: int) -> None:
            feature, cells = self.features[number], by_feature[number]
            if isinstance(cells, Levels):
                places = {level: place for place, level in enumerate(["", *feature.levels])}
                by_cell = np.array([places.get(key, len(places)) for key in cells.keys], np.uint16)
                by_cell.take(cells.codes, out=bins[number], mode="wrap")  # "raise" would buffer
            elif cells is not None:
                binning.put_in_bins(cells, feature.thresholds, bins[number])
                if numbers is not None:
                    numbers[number] = cells

        list(workers.map(encode_one, range(len(bins)), _work(rows, len(bins))))
        return EncodedRows(bins, numbers)


def _work(rows: int, columns: int) -> int:
    """Short columns are mostly Python's work, which threads cannot share."""
    return 5 * rows * columns if rows > 10_000 else 0


def _part_cells(part: DatePart, days: Floats) -> Floats | Levels:
    values = calendar.part_of(part, days)
    if part not in PART_LEVELS:
        return values
    return Levels(np.fmax(values + 1, 0).astype(np.int64), ["", *PART_LEVELS[part]])


def _with_parts(
    feature: Feature, times: Times, weights: Floats | None, how: Binning
) -> list[Feature]:
    """A date, and then its parts. A monotone one has none, since they go down as well as up."""
    days = times.on_clock(offsets := times.distinct_offsets())
    found = [
        _with_thresholds(replace(feature, offsets=offsets), times.moments(offsets), weights, how)
    ]
    for part in [] if feature.direction else calendar.parts_offered(days):
        if isinstance(cells := _part_cells(part, days), Levels):
            seen = level_totals(*cells)
            levels, gaps = [key for key in cells.keys if key in seen], found[0].missing_share
            found.append(
                Feature(feature.name, "text", levels=levels, missing_share=gaps, part=part)
            )
        else:
            plain = Feature(feature.name, "number", part=part)
            found.append(_with_thresholds(plain, cells, weights, how))
    return found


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
