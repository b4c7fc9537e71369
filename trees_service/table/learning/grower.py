"""The one grower: a batch of trees, level by level, from gradients and curvatures."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import BLOCK, Flags, Floats, Integers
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


class Shape(NamedTuple):
    max_depth: int
    min_leaf: int
    l2: float = 0.0
    tolerance: float = 0.0  # a split must gain more than this, and more than rounding could


class Batch(NamedTuple):
    """What some trees are grown from. At first a sample's node is the number of its tree."""

    samples: Samples
    totals: Integers  # each tree's sums, shape (lanes, trees)
    units: Floats  # each tree's; see `sums`
    features: Features
    labels: bool = False  # whether every gradient is 0 or 1, so that a pure node is plain to see


class Grower:
    def __init__(self, table: Binned, packing: Packing, shape: Shape, batch: Batch) -> None:
        self._table, self._packing, self._shape, self._batch = table, packing, shape, batch
        self._splitter = Splitter(table, packing, shape.min_leaf, shape.l2)
        count = batch.totals.shape[1]
        most_leaves = np.minimum(packing.counts(batch.totals) // shape.min_leaf, 2**shape.max_depth)
        leaves = min(int(most_leaves.sum()), len(batch.samples.rows))
        self._trees = GrownTrees(table, count, 2 * leaves + count)
        # The level in hand: its first node, and each node's sums, tree and path (root 1, then
        # twice the parent's, plus 1 for a right child).
        self._first = 0
        self._totals = batch.totals
        self._owners = np.arange(count)
        self._paths = np.ones(count, np.int64)
        self._parents: Integers | None = None  # the histograms of each pair's parent, if kept

    def grow(self, riders: tuple[Integers, Integers] | None = None) -> tuple[GrownTrees, Integers]:
        """Grow the trees. `riders` are rows and their roots, the samples among them first.

        They are all taken to their leaves, which are returned. Without riders, samples are let go
        as soon as their nodes are finished, which is quicker for deep trees.
        """
        trees, samples = self._trees, self._batch.samples
        rows, nodes = riders or (samples.rows, samples.nodes)
        lanes = samples.lanes
        for depth in range(self._shape.max_depth + 1):
            is_open = self._settle_level()
            if depth == self._shape.max_depth or not is_open.any():
                break
            if depth and not riders:
                nodes = self._descend(nodes, rows)
                if not is_open.all():
                    alive = is_open.take(nodes - self._first, mode="clip") & (nodes >= self._first)
                    rows, nodes, lanes = Samples(rows, nodes, lanes).only(alive.nonzero()[0])
            weighed = lanes.shape[1]
            if not self._split_level(Samples(rows[:weighed], nodes[:weighed], lanes), is_open):
                break
            if riders:
                nodes = self._descend(nodes, rows)
        return trees, nodes

    def _descend(self, nodes: Integers, rows: Integers) -> Integers:
        children = np.empty_like(nodes)
        for start in range(0, len(rows), BLOCK):
            block = slice(start, start + BLOCK)
            children[block] = self._trees.step(nodes[block], rows[block])
        return children

    def _settle_level(self) -> Flags:
        """Give the level's nodes their values. Returns which of them might split."""
        packing, totals = self._packing, self._totals
        counts = packing.counts(totals)
        gradients = packing.gradients(totals) * self._batch.units.take(self._owners)
        values = gradients / packing.curvatures(totals, counts, self._shape.l2)
        self._trees.value[self._first : self._trees.size] = values
        is_open = counts >= 2 * self._shape.min_leaf
        if self._batch.labels:
            is_open &= (values > 0) & (values < 1)
        return is_open

    def _split_level(self, samples: Samples, is_open: Flags) -> bool:
        """Split what is worth splitting, and move on to the children. False if there are none."""
        table, trees = self._table, self._trees
        opened = is_open.nonzero()[0]
        totals, owners = self._totals.take(opened, axis=1), self._owners.take(opened)
        best, dense = self._search(samples, is_open, opened, totals)

        squared_units = self._batch.units.take(owners) ** 2
        counts = self._packing.counts(totals)
        # Rounding moves each gradient by half a unit, and the gain by a few epsilons of G²/H.
        noise = self._splitter.scores(totals, counts) * 1e-14 + counts
        gains = best.gains * squared_units
        worth = best.gains > noise
        if self._shape.tolerance:
            worth &= gains > self._shape.tolerance
        kept = worth.nonzero()[0]
        if not len(kept):
            return False

        places = opened.take(kept)
        nodes, owners = places + self._first, owners.take(kept)
        _, features, cuts, missing_left, left = best.only(kept)
        trees.levels.append(Level(nodes, owners, features, cuts, missing_left, gains.take(kept)))
        trees.left[nodes] = np.arange(trees.size, trees.size + 2 * len(kept), 2)
        trees.column[nodes] = features * table.rows
        trees.rule[nodes] = table.rules(features, cuts, missing_left)
        self._first, trees.size, trees.depth = (
            trees.size,
            trees.size + 2 * len(kept),
            trees.depth + 1,
        )

        self._totals = totals.take(kept, axis=1).repeat(2, axis=1)
        self._totals[:, ::2] = left
        self._totals[:, 1::2] -= left
        self._owners = owners.repeat(2)
        if callable(self._batch.features):
            self._paths = (2 * self._paths.take(places)).repeat(2)
            self._paths[1::2] += 1
        self._parents = None if dense is None else dense.take(kept, axis=1)
        return True

    def _search(
        self, samples: Samples, is_open: Flags, opened: Integers, totals: Integers
    ) -> tuple[Splits, Integers | None]:
        """The open nodes' best splits, and their histograms if their children can use them."""
        table, features = self._table, self._features(opened)
        slots, cells_per_slot = features.shape[1], len(opened) * table.width
        sparse = cells_per_slot > _SPARSE * len(samples.rows)
        together = max(1, _MOST_CELLS // (len(samples.rows) if sparse else cells_per_slot))
        reusable = not (sparse or together < slots or callable(self._batch.features))
        if reusable and self._parents is not None:
            dense = self._by_subtraction(samples, is_open, opened, self._parents)
            return self._splitter.best(histograms.occupied_cells(dense), totals, features), dense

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
        return reduce(Splits.or_better, found), dense if reusable else None

    def _by_subtraction(
        self, samples: Samples, is_open: Flags, opened: Integers, parents: Integers
    ) -> Integers:
        """Count only the smaller of two siblings; the larger is what is left of their parent."""
        counts = self._packing.counts(self._totals)
        # The larger sibling is counted instead if the smaller one's samples have been let go.
        right = np.where(is_open[::2] & is_open[1::2], counts[1::2] < counts[::2], is_open[1::2])
        smaller = np.arange(0, len(counts), 2) + right
        counted = histograms.dense_histograms(
            self._table, self._in_nodes(samples, smaller), self._features(smaller), len(smaller)
        )
        parents -= counted
        pairs = opened >> 1
        sources = pairs + len(smaller) * (opened != smaller.take(pairs))
        found: Integers = np.concatenate([counted, parents], axis=1).take(sources, axis=1)
        return found

    def _features(self, places: Integers) -> Integers:
        features = self._batch.features
        if callable(features):
            return features(self._owners.take(places), self._paths.take(places))
        return features if len(features) == 1 else features.take(self._owners.take(places), axis=0)

    def _in_nodes(self, samples: Samples, places: Integers) -> Samples:
        """The samples in these nodes of the level, with the nodes renumbered from 0."""
        numbers = np.full(self._trees.size, -1)
        numbers[places + self._first] = np.arange(len(places))
        samples = samples._replace(nodes=numbers.take(samples.nodes, mode="wrap"))
        wanted = samples.nodes >= 0
        return samples if wanted.all() else samples.only(wanted.nonzero()[0])
