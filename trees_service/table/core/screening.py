"""Leaving out the parts of a date in which the training rows show no pattern.

Trees find something in any feature, so on a few hundred rows five idle parts cost up to a tenth in
error. The test is an analysis of variance, once the other features' own effects are taken out.
"""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers
from trees_service.table.core.encoder import EncodedRows, Encoder
from trees_service.table.core.statistics import midranks

_PLENTY_OF_ROWS = 20_000  # here an idle part costs little, and one may matter only with another
_EVIDENT = 2.5  # as a standard normal score
_STEPS, _FEW_STEPS = 16, 4  # in which another feature's effect is drawn; or a part's, coarsely
_MOST_CLASSES = 5  # that are looked at, the commonest


def without_idle_parts(
    encoder: Encoder, rows: EncodedRows, targets: Floats, classes: int
) -> tuple[Encoder, EncodedRows]:
    """`rows` start with the training rows, and `targets` are theirs."""
    columns = len(encoder.columns)
    if columns == len(encoder.features) or len(targets) >= _PLENTY_OF_ROWS:
        return encoder, rows
    bins, found = rows.bins[:, : len(targets)], set[int]()
    for values in _views(targets, classes):
        found |= _evident_parts(encoder, bins, values)
    for parts in map(encoder.parts_of, set(encoder.sources[columns:].tolist())):
        if parts.get("month") in found and "dayOfYear" in parts:  # which draws the seasons finely
            found.add(parts["dayOfYear"])
    kept = [*range(columns), *sorted(found)]
    return Encoder([encoder.features[number] for number in kept]), rows.of_features(kept)


def _views(targets: Floats, classes: int) -> Iterator[Floats]:
    """Numbers show a holiday's spike, and their ranks what one wild value would hide."""
    if not classes:
        yield from (targets / (abs(targets).max() or 1), midranks(targets))
        return
    commonest = (-np.bincount(targets.astype(np.int64))).argsort(kind="stable")
    for label in commonest[: 1 if classes == 2 else _MOST_CLASSES]:
        yield (targets == label).astype(np.float64)


def _evident_parts(encoder: Encoder, bins: Bins, values: Floats) -> set[int]:
    rest, found = values - values.mean(), set[int]()
    least = 1e-20 * float((rest**2).sum())  # below which only rounding is left

    def take_out(groups: Integers) -> bool:
        nonlocal rest
        means, score = _analysed(rest, groups, least)
        if score > _EVIDENT:
            rest = rest - means.take(groups)
        return score > _EVIDENT

    def steps(feature: int, most: int) -> Integers:
        """Its bins in at most so many runs. Missing cells stay apart."""
        runs: Integers = -(
            -bins[feature].astype(np.int64) * most // (encoder.bin_counts[feature] - 1)
        )
        return runs

    # A date's own steps would hold its seasons, so at first only its straight line is taken out.
    for are_dates_straight in (True, False):
        for number, column in enumerate(encoder.columns):
            if column.kind == "date" and are_dates_straight:
                line = bins[number] - bins[number].mean()
                rest = rest - line * (line * rest).sum() / ((line**2).sum() or 1)
            else:
                take_out(
                    steps(number, _STEPS)
                    if column.kind != "text"
                    else bins[number].astype(np.int64)
                )
        for part in range(len(encoder.columns), len(bins)):
            if take_out(bins[part].astype(np.int64)) or take_out(steps(part, _FEW_STEPS)):
                found.add(part)
    return found


def _analysed(rest: Floats, groups: Integers, least: float) -> tuple[Floats, float]:
    """Each group's mean; and how far they differ, as Paulson's normal score for the F ratio."""
    counts = np.bincount(groups)
    means = np.bincount(groups, rest) / counts.clip(1)
    between, among = float((counts * means**2).sum()), int(np.count_nonzero(counts)) - 1
    within, free = float((rest**2).sum()) - between, len(rest) - among - 1
    if not among or not free or between <= least:
        return means, 0.0
    root = (between / among / (max(within, least) / free)) ** (1 / 3)
    first, second = 2 / (9 * among), 2 / (9 * free)
    return means, ((1 - second) * root - (1 - first)) / sqrt(second * root**2 + first)
