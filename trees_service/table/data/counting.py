"""Ranks and counts that several rules go by."""

import numpy as np

from trees_service.table.arrays import Floats


def midranks(values: Floats) -> Floats:
    """Between 0 and their number. Equal values share the middle of their run."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (counts.cumsum() - counts / 2).take(places)
    return ranks


def uncommon_rows(classes: Floats) -> int:
    """Those outside the commonest class."""
    return len(classes) - int(np.bincount(classes.astype(np.int64)).max())
