"""Single trees and forests: trees that are fitted to the targets themselves."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers, add_rows
from trees_service.table.learning import draws
from trees_service.table.learning.grower import Batch, Features, Grower, GrowthLimits
from trees_service.table.learning.histograms import Samples
from trees_service.table.learning.problem import Fit, Problem
from trees_service.table.learning.trees import GrownTrees

# Trees grow together to share NumPy's calls, until their rows or their nodes outgrow the cache.
_BATCH_ENTRIES = 1 << 20  # rows × features searched
_ROW_ENTRIES = 6  # the least that a row counts for, since it must be routed as well
_BATCH_TREES = 50
_NODE_SUBSETS = 512  # a node takes one of this many random feature subsets


class Sampling(NamedTuple):
    trees: int
    features: int
    features_per: Literal["node", "tree"]
    seed: int


def grow_trees(
    problem: Problem, rows: Integers, depth: int, min_leaf: int, bagging: Sampling | None
) -> Iterator[tuple[GrownTrees, Flags]]:
    """Batches of trees, each with (trees, rows) flags for the rows that a tree did not draw.

    Without `bagging` it is one tree on all of `rows`. With it, a classifying tree's values are
    its votes.
    """
    table, targets = problem.table, problem.targets.take(rows)
    weights = problem.packing.pack(targets - problem.centre)
    shape = GrowthLimits(depth, min_leaf, tolerance=problem.tolerance)
    for counts, features in _bags(table.features, len(rows), bagging):
        drawn = (counts != 0).ravel().nonzero()[0]
        owners = drawn // len(rows)
        places = drawn - owners * len(rows)
        lanes = weights.lanes.take(places, axis=1) * counts.take(drawn)
        totals = np.add.reduceat(lanes, owners.searchsorted(np.arange(len(counts))), axis=1)
        samples = Samples(rows.take(places), owners, lanes)
        batch = Batch(
            samples, totals, np.full(len(counts), weights.unit), features, problem.classifies
        )
        trees, _ = Grower(table, problem.packing, shape, batch).grow()
        trees.value[:] = (
            trees.value > 0.5 if bagging and problem.classifies else trees.value + problem.centre
        )
        problem.on_trees(len(counts))
        yield trees, counts == 0


def _bags(
    features: int, rows: int, bagging: Sampling | None
) -> Iterator[tuple[Integers, Features]]:
    """For each batch: how often each tree drew each row, and the features to search."""
    everything = np.arange(features)[None]
    if bagging is None:
        yield np.ones((1, rows), np.int64), everything
        return
    slots, per_node = min(bagging.features, features), bagging.features_per == "node"
    stream = draws.Stream(bagging.seed)
    subsets = everything
    if per_node and slots < features:
        states = stream.take(_NODE_SUBSETS * slots).reshape(-1, slots)
        subsets = draws.feature_subsets(draws.scrambled(states), features)
    # Each tree draws its rows, then its features, or the one number that its nodes' depend on.
    per_tree = rows + (1 if per_node else slots)
    together = max(1, min(_BATCH_ENTRIES // (rows * max(slots, _ROW_ENTRIES)), _BATCH_TREES))
    for done in range(0, bagging.trees, together):
        count = min(together, bagging.trees - done)
        states = stream.take(count * per_tree).reshape(count, per_tree)
        picks = draws.below(states[:, :rows], rows)
        picks += np.arange(0, count * rows, rows)[:, None]
        counts = np.bincount(picks.ravel(), minlength=count * rows).reshape(count, rows)
        if slots == features:
            yield counts, everything
        elif per_node:
            yield counts, partial(_node_features, subsets, states[:, rows])
        else:
            yield counts, draws.feature_subsets(states[:, rows:], features)


def _node_features(
    subsets: Integers, keys: draws.States, trees: Integers, paths: Integers
) -> Integers:
    """A node's features depend on its tree and path alone, so a deeper tree has the same top."""
    states = draws.scrambled(keys.take(trees) + paths.astype(np.uint32))
    return subsets.take(draws.below(states, len(subsets)), axis=0)


def staged_fits(
    problem: Problem,
    batches: Iterator[tuple[GrownTrees, Flags]],
    rows: Integers,
    depths: Sequence[int],
    counts: Sequence[int],
    out_of_bag: bool,
) -> Iterator[tuple[int, int, Fit]]:
    """The fit on `rows` of the first `count` trees cut off at `depth`, for each depth and count.

    Both must be ascending. For `out_of_bag`, `rows` must begin with the training rows.
    """
    tallies = {depth: _Tally(problem, len(rows), out_of_bag) for depth in depths}
    done = 0
    for trees, unseen in batches:
        for first, depth, values in trees.predict(rows, depths):
            tally, start = tallies[depth], done + first
            stops = [count - start for count in counts if 0 < count - start < len(values)]
            for low, high in pairwise([0, *stops, len(values)]):
                tally.add(values[low:high], unseen[first + low : first + high])
                splits, gains = trees.splits_and_gains(depth, slice(first + low, first + high))
                tally.cost += splits
                tally.gains = tally.gains + gains
                if start + high in counts:
                    yield depth, start + high, tally.fit(start + high)
        done += len(trees.roots)


class _Tally:
    """Running sums over trees."""

    def __init__(self, problem: Problem, rows: int, out_of_bag: bool) -> None:
        self.cost = 0
        self.gains = np.zeros(problem.table.features)
        self._sums = np.zeros(rows)
        self._unseen_sums = np.zeros(len(problem.targets) if out_of_bag else 0)
        self._unseen_counts = np.zeros(len(self._unseen_sums))

    def add(self, values: Floats, unseen: Flags) -> None:
        if trained := len(self._unseen_sums):
            self._unseen_counts += unseen.sum(axis=0)
            add_rows(self._unseen_sums, values[:, :trained] * unseen)
        add_rows(self._sums, values)

    def fit(self, trees: int) -> Fit:
        with np.errstate(invalid="ignore"):
            unseen = self._unseen_sums / self._unseen_counts if len(self._unseen_sums) else None
        return Fit(self._sums / trees, self.cost, self.gains, unseen)
