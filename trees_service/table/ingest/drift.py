"""Signs that a new table's column is not what a model was trained on."""

from collections.abc import Iterator, Sequence

import numpy as np

from trees_service.protocol.digits import short
from trees_service.protocol.errors import quoted
from trees_service.table.arrays import BinColumn, Floats
from trees_service.table.core.calendar import Times, read_at
from trees_service.table.core.encoder import Feature, GivenColumn
from trees_service.table.core.model.predictor import Predictor

_EMPTIER, _OUTSIDE = 0.25, 0.1  # shares of the rows
_MANY = 20
_MOSTLY = 0.8  # of a stack's weight, for it to be said to follow a trend


def warnings(
    predictor: Predictor, column: int, cells: GivenColumn | None, bins: BinColumn
) -> list[str]:
    feature, signs = predictor.encoder.columns[column], list[str]()
    if isinstance(cells, Times):
        signs += _new_zones(feature.offsets, cells)
        cells = cells.moments(feature.offsets)
    gaps, usual = len(bins) - int(np.count_nonzero(bins)), feature.missing_share
    if gaps and (gaps == len(bins) if usual is None else _is_emptier(gaps, len(bins), usual)):
        then = "" if usual is None else f", against {usual:.0%} in training"
        signs.append(f"is missing in {gaps:,} of {len(bins):,} rows{then}.")
    if isinstance(cells, np.ndarray) and gaps < len(bins):
        sloped, is_trending = (
            predictor.slope_shares.get(column, 0),
            feature.name in predictor.trending,
        )
        signs += _out_of_range(feature, cells, len(bins) - gaps, sloped, is_trending)
    return [f"{quoted(feature.name)} {sign}" for sign in signs]


def _new_zones(known: list[int] | None, times: Times) -> Iterator[str]:
    """Where the clock on which the model reads a time may not be the one that was meant."""
    for offset in times.distinct_offsets() if known else ():
        assert known
        is_moved = (at := int(read_at(offset, known))) != offset
        if offset not in known and (len(known) > 1 or not is_moved):
            how = f"converted to {_zone(at)}" if is_moved else "read as they are written"
            yield (
                f"has times in {_zone(offset)}, which is new to the model. They are {how}. If "
                "that is not the clock that it learned from, give them in the training zone."
            )
            return


def _zone(offset: int) -> str:
    return f"UTC{'-' if offset < 0 else '+'}{abs(offset) // 60:02}:{abs(offset) % 60:02}"


def _out_of_range(
    feature: Feature, values: Floats, known: int, sloped: float, is_trending: bool
) -> Iterator[str]:
    """`sloped` is the share of the model that extrapolates this feature."""
    if (ends := feature.range) is None:
        return
    rows = len(values)
    own = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    spans = (" to ".join(_shown(end, feature) for end in pair) for pair in (own, ends))
    hint = " Is it in another unit?" * (feature.kind == "number")
    beyond = "The model extrapolates, but only so far." if sloped else "Trees do not extrapolate."
    # Later dates are what a model is for. One that has `offsets` knows whether they matter.
    may_be_later = feature.offsets is not None and not sloped and own[0] >= ends[0]
    if is_trending and sloped < _MOSTLY and own[1] > ends[1]:
        does = "follows it only in part" if sloped else "holds it at its last level"
        yield (
            f"lies after the training rows, which end at {_shown(ends[1], feature)}, in "
            f"{np.count_nonzero(values > ends[1]):,} of {rows:,} rows. The target had a trend, and "
            f'this model {does}. Boosting with "time" in "split" (--time) carries on a steady one.'
        )
    elif may_be_later and not _is_wild(own, ends):
        return
    elif outside := _far_outside(values, known, own, ends):
        yield (
            f"is far outside its training range in {outside:,} of {rows:,} rows: it runs "
            f"from {next(spans)}, against {next(spans)}. {beyond}{hint}"
        )
    elif hint and known >= _MANY and _is_squeezed(own, ends, feature.thresholds):
        yield f"runs only from {next(spans)}, against {next(spans)} in training.{hint}"


def _far_outside(values: Floats, known: int, own: Sequence[float], ends: Sequence[float]) -> int:
    """A few rows past the end of a long tail are usual; a value many times as far out is not."""
    (low, high), (least, most), reach = ends, own, ends[1] / 2 - ends[0] / 2
    floor = max(low - reach, low / 3) if low > 0 else low - reach
    if least >= floor and most <= high + reach:
        return 0
    outside = int(np.count_nonzero((values < floor) | (values > high + reach)))
    return outside * (outside >= _OUTSIDE * known or _is_wild(own, ends))


def _is_wild(own: Sequence[float], ends: Sequence[float]) -> bool:
    return max(own[1] - ends[1], ends[0] - own[0]) > 20 * (ends[1] / 2 - ends[0] / 2)


def _is_squeezed(own: Sequence[float], ends: Sequence[float], thresholds: Floats) -> bool:
    """Whether all values lie in the lowest tenth, both of the range and of the thresholds."""
    if len(thresholds) < _MANY:
        return False
    return own[0] < own[1] <= min(thresholds[len(thresholds) // 10], 0.9 * ends[0] + 0.1 * ends[1])


def _is_emptier(gaps: int, rows: int, usual: float) -> bool:
    """By a lot, and by more than a few rows would be by chance."""
    excess = gaps / rows - usual
    return excess >= min(_EMPTIER, (1 - usual) / 2) and excess**2 * rows > 9 * usual * (1 - usual)


def _shown(value: float, feature: Feature) -> str:
    is_day = feature.kind == "date" and 1 <= abs(value) < 1e6
    return str(np.datetime64(int(value // 1), "D")) if is_day else short(value)
