"""Seeded random draws, the same on every machine."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from trees_service.protocol import lcg
from trees_service.table.arrays import Integers

States = NDArray[np.uint32]


def scrambled(seeds: States) -> States:
    """MurmurHash3's finaliser: neighbouring seeds give unrelated states."""
    mixed: States = (seeds ^ seeds >> 16) * np.uint32(2246822507)
    mixed = (mixed ^ mixed >> 13) * np.uint32(3266489909)
    mixed ^= mixed >> 16
    return mixed


class Stream:
    """The generator's states, many at a time."""

    def __init__(self, seed: int) -> None:
        self._state = int(scrambled(np.array([seed], np.uint32))[0])

    def take(self, count: int) -> States:
        multipliers, increments = _jumps(count)
        states = multipliers * np.uint32(self._state) + increments
        self._state = lcg.skip(self._state, count)
        return states


@lru_cache(maxsize=1)  # a forest asks for the same count again and again
def _jumps(count: int) -> tuple[States, States]:
    """The multiplier and increment that make 1, 2, … `count` steps at once."""
    powers = np.full(count + 1, lcg.MULTIPLIER, np.uint32)
    powers[0] = 1
    powers = powers.cumprod(dtype=np.uint32)
    return powers[1:], powers[:-1].cumsum(dtype=np.uint32) * np.uint32(lcg.INCREMENT)


def below(states: States, bounds: int | Integers) -> Integers:
    """The index in [0, bound) that each state stands for."""
    indices: Integers = np.multiply(states, bounds, dtype=np.int64)
    indices >>= 32
    return indices


def shuffled(count: int, seed: int) -> Integers:
    """A Fisher–Yates shuffle of the row numbers, from the last row down."""
    picks = below(Stream(seed).take(count - 1), np.arange(count, 1, -1)).tolist()
    order = list(range(count))
    for last, pick in zip(range(count - 1, 0, -1), picks):
        order[last], order[pick] = order[pick], order[last]
    return np.array(order)


def feature_subsets(states: States, features: int) -> Integers:
    """For each row of states, as many distinct features, ascending.

    Each draw picks by rank among the features that remain.
    """
    picks = below(states, features - np.arange(states.shape[1]))
    # Turn ranks into features, last draw first: each earlier pick pushes later ones past itself.
    for draw in range(states.shape[1] - 2, -1, -1):
        picks[:, draw + 1 :] += picks[:, draw + 1 :] >= picks[:, draw, None]
    picks.sort(axis=1)
    return picks
