"""Dealing rows into folds, in a way that respects how they depend on one another."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.draws import shuffled


class Fold(NamedTuple):
    """Rows to train on and rows to score with, each ascending."""

    train: Integers
    held: Integers


class Dependence(NamedTuple):
    """Rows that belong together in groups, or that follow one another in time."""

    kind: Literal["group", "time"]
    column: str
    keys: Integers  # for each row: its group's number, or its time's rank; -1 for no time

    def of(self, rows: Integers) -> "Dependence":
        return self._replace(keys=self.keys.take(rows))


def dealt_folds(
    strata: Floats, count: int, dependence: Dependence | None = None, seed: int = 0
) -> list[Fold]:
    """At most `count`, with the `strata` dealt evenly. No fold is empty.

    Each row is held out once; but in time order only the later half is, since a fold trains on
    the past alone. One group, or one moment, cannot be divided, so its rows are dealt singly.
    """
    if dependence is None or not np.ptp(dependence.keys):
        places = _dealt(strata, np.ones(len(strata), np.int64), count, seed)
    elif dependence.kind == "time":
        return forward_folds(dependence.keys, np.linspace(0.5, 1, count + 1)[:-1])
    else:
        _, firsts, groups, sizes = np.unique(dependence.keys, True, True, True)
        places = _dealt(strata.take(firsts), sizes, count, seed).take(groups)
    held = (places == place for place in range(places.max() + 1))
    return [Fold((~flags).nonzero()[0], flags.nonzero()[0]) for flags in held]


def _dealt(strata: Floats, sizes: Integers, count: int, seed: int) -> Integers:
    """The fold of each row or group. They go round in turn: by stratum, the largest first."""
    order = shuffled(len(strata), seed)
    order = order[(-sizes.take(order)).argsort(kind="stable")]
    order = order[strata.take(order).astype(np.uint8).argsort(kind="stable")]
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) % count
    return places


def forward_folds(times: Integers, starts: Floats) -> list[Fold]:
    """Each holds out the rows from one of these shares of the way through to the next."""
    bounds = [*np.unique(moments(times, starts)), times.max() + 1]
    return [
        Fold((times < start).nonzero()[0], ((times >= start) & (times < stop)).nonzero()[0])
        for start, stop in pairwise(bounds)
    ]


def moments(times: Integers, shares: Floats) -> Integers:
    """The times that have about these shares of the rows before them, and never none."""
    ascending = np.sort(times)
    second = ascending.searchsorted(ascending[0], "right")
    return ascending.take(np.rint(shares * len(times)).astype(np.int64).clip(second), mode="clip")
