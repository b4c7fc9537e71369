"""Seeded random draws, the same on every machine."""

import numpy as np

from trees_service.protocol import lcg
from trees_service.table.arrays import Integers
from trees_service.table.compiled import helper, kernel

step, below = helper(lcg.step), helper(lcg.below)


@helper
def scrambled(seed: int) -> int:
    """MurmurHash3's finaliser: neighbouring seeds give unrelated states."""
    seed &= lcg.MASK
    seed = (seed ^ seed >> 16) * 2246822507 & lcg.MASK
    seed = (seed ^ seed >> 13) * 3266489909 & lcg.MASK
    return seed ^ seed >> 16


@kernel
def _shuffle(order: Integers, state: int) -> None:
    for last in range(len(order) - 1, 0, -1):
        state = step(state)
        pick = below(state, last + 1)
        order[last], order[pick] = order[pick], order[last]


def shuffled(count: int, seed: int) -> Integers:
    """A Fisher–Yates shuffle of the row numbers, from the last row down."""
    order = np.arange(count, dtype=np.int64)
    _shuffle(order, scrambled(seed))
    return order
