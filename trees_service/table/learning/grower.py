"""The one grower: a batch of trees, level by level, from gradients and curvatures."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import BLOCK, Floats, Integers
from trees_service.table.learning import histograms
from trees_service.table.learning.binned import Binned
from trees_service.table.learning.histograms import Samples
from trees_service.table.learning.splitting import Splits, Splitter
from trees_service.table.learning.sums import Packing
from trees_service.table.learning.trees import GrownTrees, Level

_MOST_CELLS = 1 << 20  # searched at once; a wider level goes a few features at a time
_SPARSE = 8  # cells per entry, beyond which sorting the entries beats scanning the cells

# The features to search, (trees or 1, slots); or a function of each node's tree and path.
Features = Integers | Callable[[Integers, Integers], Integers]


class GrowthLimits(NamedTuple):
    max_depth: int
    min_leaf: int
    l2: float = 0.0
    tolerance: float = 0.0  # a split must gain more than this


class Batch(NamedTuple):
    """What some trees are grown from. At first a sample's node is the number of its tree."""

    samples: Samples
    totals: Integers  # each tree's sums, shape (lanes, trees)
    units: Floats  # each tree's; see `sums`
    features: Features
    labels: bool = False  # whether every gradient is 0 or 1, so that a pure node is plain to see


class Grower:
    def __init__(self, table: Binned, packing: Packing, shape: GrowthLimits, batch: Batch) -> None:
        self._table, self._packing, self._shape, self._batch = table, packing, shape, batch
        self._splitter = Splitter(table, packing, shape.min_leaf, shape.l2)
        lanes, count = batch.totals.shape
        self._value_units = batch.units * packing.curvature_scale(lanes)
        self._gain_units = batch.units * self._value_units
        most_leaves = np.minimum(packing.counts(batch.totals) // shape.min_leaf, 2**shape.max_depth)
        leaves = min(int(most_leaves.sum()), len(batch.samples.rows))
        self._trees = GrownTrees(table, count, 2 * leaves + count)
        # For each level so far, each node's sums and tree.
        self._totals = [batch.totals]
        self._owners = [self._trees.roots]
        # For the last level: its first node; each node's path (1 at the root, then twice the
        # parent's, plus 1 on the right); and the histograms of each pair's parent, if kept.
        self._first = 0
        self._paths = np.ones(count, np.int64)
        self._parents: Integers | None = None

    def grow(self, riders: tuple[Integers, Integers] | None = None) -> tuple[GrownTrees, Integers]:
        """Grow the trees. `riders` are rows and their roots, the samples among them first.

        They are all taken to their leaves, which are returned. Without riders, samples are let go
        once their nodes are finished, which is quicker for deep trees.
        """
        rows, nodes = riders or self._batch.samples[:2]
        lanes = self._batch.samples.lanes
        for depth in range(self._shape.max_depth):
            counts = self._packing.counts(self._totals[-1])
            opened = self._open_nodes(counts)
            if not len(opened):
                break
            if depth and not riders:
                nodes = self._step_down(nodes, rows)
            weighed = lanes.shape[1]
            samples = Samples(rows[:weighed], nodes[:weighed], lanes)
            best, dense, alive = self._search(samples, counts, opened)
            if not self._split(opened, best, dense):
                break
            if riders:
                nodes = self._step_down(nodes, rows)
            elif alive is not None:
                rows, nodes, lanes = alive
        self._set_values()
        return self._trees, nodes

    def _step_down(self, nodes: Integers, rows: Integers) -> Integers:
        blocks = [
            self._trees.step(nodes[start : start + BLOCK], rows[start : start + BLOCK])
            for start in range(0, len(rows), BLOCK)
        ]
        return np.concatenate(blocks) if len(blocks) > 1 else blocks[0]

    def _open_nodes(self, counts: Integers) -> Integers:
        """The places in the last level of the nodes that might split."""
        is_open = counts >= 2 * self._shape.min_leaf
        if self._batch.labels:
            ones = self._packing.gradients(self._totals[-1]) * self._batch.units[0]
            is_open &= (ones > 0) & (ones < counts)
        return is_open.nonzero()[0]

    def _search(
        self, samples: Samples, counts: Integers, opened: Integers
    ) -> tuple[Splits, Integers | None, Samples | None]:
        """The open nodes' best splits; their histograms, if their children can use them; and
        their samples alone, if those were picked out on the way."""
        table, features = self._table, self._features(opened)
        totals = self._totals[-1].take(opened, axis=1)
        slots, cells_per_slot = features.shape[1], len(opened) * table.width
        sparse = cells_per_slot > _SPARSE * len(samples.rows)
        together = max(1, _MOST_CELLS // (len(samples.rows) if sparse else cells_per_slot))
        reusable = not (sparse or together < slots or callable(self._batch.features))
        # Subtraction saves counting most samples, at the price of a few passes over the cells.
        if reusable and self._parents is not None and cells_per_slot < len(samples.rows):
            dense = self._by_subtraction(samples, counts, opened, self._parents)
            occupied = histograms.occupied_cells(dense)
            return self._splitter.best(occupied, totals, features), dense, None

        samples = self._in_nodes(samples, opened)
        found = []
        for start in range(0, slots, together):
            some = features[:, start : start + together]
            if sparse:
                occupied = histograms.sorted_cells(table, samples, some)
            else:
                dense = histograms.dense_histograms(table, samples, some, len(opened))
                occupied = histograms.occupied_cells(dense)
            found.append(self._splitter.best(occupied, totals, some))
        if len(opened) < len(counts) or self._first:
            samples = samples._replace(
                nodes=(opened + self._first).take(samples.nodes, mode="wrap")
            )
        return reduce(Splits.or_better, found), dense if reusable else None, samples

    def _by_subtraction(
        self, samples: Samples, counts: Integers, opened: Integers, parents: Integers
    ) -> Integers:
        """Count only the smaller of two siblings; the larger is what is left of their parent."""
        smaller = np.arange(0, len(counts), 2) + (counts[1::2] < counts[::2])
        counted = histograms.dense_histograms(
            self._table, self._in_nodes(samples, smaller), self._features(smaller), len(smaller)
        )
        both = np.empty((len(counted), len(counts), counted.shape[2]), np.int64)
        both[:, smaller] = counted
        both[:, smaller ^ 1] = np.subtract(parents, counted, out=counted)
        return both if len(opened) == len(counts) else both.take(opened, axis=1)

    def _split(self, places: Integers, best: Splits, dense: Integers | None) -> bool:
        """Split what is worth splitting, which starts a new level. False if nothing is."""
        table, trees, owners = self._table, self._trees, self._owners[-1].take(places)
        gains = best.gains * self._gain_units.take(owners)
        kept = (gains > self._shape.tolerance).nonzero()[0]
        if not len(kept):
            return False
        if len(kept) < len(places):
            places, owners, gains, best = places[kept], owners[kept], gains[kept], best.only(kept)
            dense = None if dense is None else dense.take(kept, axis=1)

        nodes, size = places + self._first, trees.size + 2 * len(places)
        trees.levels.append(
            Level(nodes, owners, best.features, best.cuts, best.missing_left, gains)
        )
        trees.left[nodes] = np.arange(trees.size, size, 2)
        trees.column[nodes] = best.features * table.rows
        trees.rule[nodes] = table.rules(best.features, best.cuts, best.missing_left)
        self._first, trees.size, trees.depth = trees.size, size, trees.depth + 1

        self._totals.append(best.sides.transpose(0, 2, 1).reshape(len(best.sides), -1))
        self._owners.append(owners.repeat(2))
        if callable(self._batch.features):
            self._paths = (2 * self._paths.take(places)).repeat(2)
            self._paths[1::2] += 1
        self._parents = dense
        return True

    def _set_values(self) -> None:
        packing, totals = self._packing, np.concatenate(self._totals, axis=1)
        gradients = packing.gradients(totals) * self._value_units.take(np.concatenate(self._owners))
        self._trees.value = gradients / packing.curvatures(
            totals, packing.counts(totals), self._shape.l2
        )

    def _features(self, places: Integers) -> Integers:
        features = self._batch.features
        if callable(features):
            return features(self._owners[-1].take(places), self._paths.take(places))
        if len(features) == 1:
            return features
        return features.take(self._owners[-1].take(places), axis=0)

    def _in_nodes(self, samples: Samples, places: Integers) -> Samples:
        """The samples in these nodes of the last level, with the nodes renumbered from 0."""
        if len(places) == self._trees.size:  # all the roots
            return samples
        numbers = np.full(self._trees.size, -1)
        numbers[places + self._first] = np.arange(len(places))
        samples = Samples(samples.rows, numbers.take(samples.nodes, mode="wrap"), samples.lanes)
        wanted = (samples.nodes >= 0).nonzero()[0]
        return samples if len(wanted) == len(samples.rows) else samples.only(wanted)
