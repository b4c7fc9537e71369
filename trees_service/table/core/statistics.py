"""Ranks and counts that several rules go by."""

from collections import Counter

import numpy as np

from trees_service.table.arrays import Floats, Integers


def midranks(values: Floats) -> Floats:
    """Between 0 and their number. Equal values share the middle of their run."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2).take(places)
    return ranks


def level_totals(codes: Integers, keys: list[str], weights: Floats | None = None) -> Counter[str]:
    """The rows, or their weight, of each key that occurs. The empty key is a gap, and has none."""
    totals: dict[str, int] = {}
    for key, total in zip(keys, np.bincount(codes, weights).tolist()):
        if key and total:
            totals[key] = totals.get(key, 0) + total
    return Counter(totals)


def uncommon_rows(classes: Floats) -> int:
    """Those outside the commonest class."""
    return len(classes) - int(np.bincount(classes.astype(np.int64)).max())
