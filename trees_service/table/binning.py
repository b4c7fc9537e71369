"""From values to bins; see `learning.binned` for what the bin numbers mean."""

from collections.abc import Sequence

import numpy as np

from trees_service.table.arrays import BLOCK, Bins, Floats
from trees_service.table.learning.binned import Binned
from trees_service.table.model_format import StoredFeature
from trees_service.table.reading.cells import Words


def choose_thresholds(distinct: Floats, most: int) -> Floats:
    """Every distinct value but the first, or `most` of them at even steps in rank."""
    if len(distinct) <= most:
        return distinct[1:]
    return distinct.take(np.arange(1, most + 1) * len(distinct) // (most + 1))


def number_bins(values: Floats, thresholds: Sequence[float]) -> Bins:
    """A binary search of all values at once, several times quicker than `searchsorted`'s."""
    steps = [1 << bit for bit in reversed(range(len(thresholds).bit_length()))]
    padded = np.full(sum(steps), np.inf)
    padded[: len(thresholds)] = thresholds
    bins = np.empty(len(values), np.uint16)
    for start in range(0, len(values), BLOCK):
        block = values[start : start + BLOCK]
        below = np.zeros(len(block), np.int64)
        for step in steps:
            below += (padded[step - 1 :].take(below, mode="wrap") <= block) * np.uint8(step)
        bins[start : start + BLOCK] = below + (block == block)  # NaN stays in bin 0
    return bins


def level_bins(words: Words, levels: Sequence[str]) -> Bins:
    """All other levels share the bin after the last."""
    numbers = {level: number for number, level in enumerate(levels, 1)} | {"": 0}
    return np.array([numbers.get(key, len(levels) + 1) for key in words.keys], np.uint16).take(
        words.codes
    )


def bin_count(feature: StoredFeature) -> int:
    return len(feature.levels if feature.kind == "text" else feature.thresholds) + 2


def assemble(features: Sequence[StoredFeature], columns: Sequence[Bins]) -> Binned:
    width = max(map(bin_count, features))
    bins = np.array(columns, np.min_scalar_type(width - 1))
    return Binned(bins, np.array([feature.kind == "text" for feature in features]), width)
