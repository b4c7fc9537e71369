"""From occupied cells to each node's best split."""

from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.learning.binned import Binned
from trees_service.table.learning.histograms import Occupied
from trees_service.table.learning.sums import Packing


class Splits(NamedTuple):
    """One entry for each node. A node with no legal split has a gain of 0."""

    gains: Floats  # in squared units
    features: Integers
    cuts: Integers
    missing_left: Flags
    left: Integers  # the left child's sums, shape (lanes, nodes)

    def only(self, kept: Integers) -> "Splits":
        return Splits._make(part.take(kept, axis=-1) for part in self)

    def or_better(self, later: "Splits") -> "Splits":
        better = later.gains > self.gains
        return Splits(*(np.where(better, new, old) for new, old in zip(later, self)))


class Splitter:
    def __init__(self, table: Binned, packing: Packing, min_leaf: int, l2: float) -> None:
        self._table = table
        self._packing = packing
        self._min_leaf = min_leaf
        self._l2 = l2

    def scores(self, sums: Integers, counts: Integers) -> Floats:
        """G²/H, in squared units."""
        scores = self._packing.gradients(sums)
        scores *= scores
        scores /= self._packing.curvatures(sums, counts, self._l2)
        return scores

    def best(self, occupied: Occupied, totals: Integers, features: Integers) -> Splits:
        """The first best split of each node, by slot and then by bin.

        `totals` are the nodes' sums, and `features` is (nodes or 1, slots). A run is the cells of
        one slot of one node.
        """
        cells, sums = occupied
        table, nodes, slots = self._table, totals.shape[1], features.shape[1]
        run_features = (features if len(features) == nodes else features.repeat(nodes, 0)).ravel()
        runs = cells // table.width
        bounds = runs.searchsorted(np.arange(0, (nodes + 1) * slots, slots))
        starts, lengths = bounds[:-1], bounds[1:] - bounds[:-1]

        # Every run adds up to its node's total, which gives the running sum at the run's start.
        run_totals = totals.repeat(slots, axis=1)
        left = sums.cumsum(axis=1)
        left -= (run_totals.cumsum(axis=1) - run_totals).take(runs, axis=1, mode="wrap")
        is_text = table.is_text.take(run_features)
        if table.any_text:
            np.copyto(left, sums, where=is_text.take(runs, mode="wrap"))

        parents = self.scores(totals, self._packing.counts(totals)).repeat(lengths)
        wholes = totals.repeat(lengths, axis=1)
        gains = self._gains(left, wholes, parents)

        # So far missing cells are on the left of numbers and on the right of a text level.
        missing = np.zeros_like(run_totals)
        moved = np.zeros(len(cells), np.bool_)
        if table.any_missing:
            is_missing = cells == runs * table.width
            found = is_missing.nonzero()[0]
            missing[:, runs[found]] = sums[:, found]
            trial = ((missing[0] != 0).take(runs) & ~is_missing).nonzero()[0]
            other = left.take(trial, 1) + np.where(is_text, missing, -missing).take(runs[trial], 1)
            other_gains = self._gains(other, wholes.take(trial, 1), parents[trial])
            better = (other_gains > gains[trial]).nonzero()[0]
            trial = trial[better]
            gains[trial], left[:, trial], moved[trial] = other_gains[better], other[:, better], True

        top = np.maximum.reduceat(gains, starts)
        ties = (gains == top.repeat(lengths)).nonzero()[0]
        chosen = ties.take(ties.searchsorted(starts))
        run, left = runs.take(chosen), left.take(chosen, axis=1)
        cuts = cells.take(chosen) - run * table.width
        # Where a node saw no missing cell, later ones follow the crowd.
        missing_left = 2 * self._packing.counts(left) >= self._packing.counts(totals)
        if table.any_missing:
            placed = (is_text.take(run) == moved.take(chosen)) | (cuts == 0)
            np.copyto(missing_left, placed, where=missing[0].take(run) != 0)
        return Splits(top, run_features.take(run), cuts, missing_left, left)

    def _gains(self, left: Integers, wholes: Integers, parents: Floats) -> Floats:
        """GL²/HL + GR²/HR − G²/H, in that order; 0 where a side has too few rows."""
        right = wholes - left
        left_counts, right_counts = self._packing.counts(left), self._packing.counts(right)
        gains = self.scores(left, left_counts)
        gains += self.scores(right, right_counts)
        gains -= parents
        gains *= np.minimum(left_counts, right_counts, out=left_counts) >= self._min_leaf
        return gains
