"""Partial dependence: the mean prediction if every row had one value of a feature."""

from typing import Any

import numpy as np

from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.contract.stored import PART_LEVELS
from trees_service.table.core.calendar import month_of
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.explaining.spelling import as_date
from trees_service.table.workers import Workers

_MOST_VALUES = 24
_MOST_LEVELS, _COMMONEST = 12, 4
_BINS_AT_ONCE = 32  # each is a copy of the rows


def column_effect(
    predictor: Predictor,
    rows: EncodedRows,
    amounts: Floats,
    column: int,
    levels: list[str],
    workers: Workers,
) -> dict[str, Any]:
    """`amounts` are some rows' for each feature. `levels` spell those of a text column."""
    encoder = predictor.encoder

    def effect(curve: _Curve, levels: list[str], counted: list[int]) -> dict[str, Any]:
        return curve.record(levels) | {"size": float(abs(amounts[counted].sum(axis=0)).mean())}

    parts = encoder.parts_of(column)
    whole = effect(_Curve(predictor, rows, column, workers), levels, [column, *parts.values()])
    # Either alone would show only its own share of the seasons.
    month = parts.pop("month", None) if "dayOfYear" in parts else None
    found: list[dict[str, Any]] = []
    for part, number in parts.items():
        follower = month if part == "dayOfYear" else None
        counted = [number] if follower is None else [number, follower]
        if amounts[counted].any():
            curve = _Curve(predictor, rows, number, workers, follower)
            found.append(effect(curve, encoder.features[number].levels, counted) | {"part": part})
    return whole | ({"parts": sorted(found, key=lambda one: -one["size"])} if found else {})


class _Curve:
    """Of one feature. For a day of the year, `month` is the feature that moves with it."""

    def __init__(
        self,
        predictor: Predictor,
        rows: EncodedRows,
        number: int,
        workers: Workers,
        month: int | None = None,
    ) -> None:
        self._model, self._features = predictor.model, predictor.encoder.features
        self._rows, self._number, self._workers, self._month = rows, number, workers, month

    def record(self, levels: list[str]) -> dict[str, Any]:
        feature = self._features[self._number]
        record: dict[str, Any] = {"feature": feature.name, "kind": feature.kind}
        if feature.kind == "text":
            means = self._means(bins := np.arange(len(levels) + 1))
            if len(levels) > _MOST_LEVELS and not feature.part:
                bins = np.append(0, 1 + _telling(means[:, 1:]))
                means = means.take(bins, axis=1)
            record |= {"values": [levels[one - 1] for one in bins[1:]], "levelCount": len(levels)}
        else:  # thresholds are spread by rows, and so these are too
            most = 31 if feature.part == "dayOfMonth" else _MOST_VALUES  # one day may stand out
            steps = np.linspace(1, len(feature.thresholds) + 1, most).round().astype(np.int64)
            means = self._means(np.append(0, bins := np.unique(steps)))
            record["values"] = feature.middles[bins].tolist()
        if feature.kind == "date":
            record["dates"] = [as_date(days, feature) for days in record["values"]]
        missing, *record["predictions"] = (means.T if len(means) > 1 else means[0]).tolist()
        # A part is missing only with its whole date, whose own curve shows that.
        return record | ({"missing": missing} if feature.missing_share and not feature.part else {})

    def _means(self, bins: Integers) -> Outputs:
        """With the feature in each of these."""
        starts = range(0, len(bins), _BINS_AT_ONCE)
        return np.hstack([self._means_at(bins[start : start + _BINS_AT_ONCE]) for start in starts])

    def _means_at(self, bins: Integers) -> Outputs:
        count, number, feature = len(self._rows), self._number, self._features[self._number]
        grid = self._rows.take(np.tile(np.arange(count), len(bins)))
        grid.bins[number] = bins.repeat(count)
        if grid.numbers is not None and feature.kind != "text":
            grid.numbers[number] = feature.middles.take(grid.bins[number])
        if self._month is not None:
            grid.bins[self._month] = self._month_bins(feature.middles.take(bins)).repeat(count)
        for part, other in enumerate(self._features):
            if other.part and other.name == feature.name:  # they are missing all together
                grid.bins[part, grid.bins[number] == 0] = 0
                if grid.numbers is not None:
                    grid.numbers[part, grid.bins[number] == 0] = np.nan
        outputs = self._model.predict(grid, self._workers)
        means: Outputs = outputs.reshape(len(outputs), len(bins), count).mean(axis=2)
        return means

    def _month_bins(self, days_of_year: Floats) -> Integers:
        assert self._month is not None
        seen = self._features[self._month].levels
        bins = [1 + (seen.index(m) if m in seen else len(seen)) for m in PART_LEVELS["month"]]
        return np.array(bins).take(month_of(days_of_year), mode="clip")


def _telling(means: Outputs) -> Integers:
    """Of many levels: the commonest few, the lowest and highest, and others far from the rest."""
    distances = abs(means - np.median(means, axis=1, keepdims=True)).max(axis=0)
    widest_first = means.take((-np.ptp(means, axis=1)).argsort(kind="stable"), axis=0)
    ends = np.column_stack([widest_first.argmin(axis=1), widest_first.argmax(axis=1)]).ravel()
    ranked = [*range(_COMMONEST), *ends.tolist(), *(-distances).argsort(kind="stable").tolist()]
    return np.sort(list(dict.fromkeys(ranked))[:_MOST_LEVELS])
