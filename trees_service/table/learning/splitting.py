"""From occupied cells to each node's best split."""

from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.learning.binned import Binned
from trees_service.table.learning.histograms import Occupied
from trees_service.table.learning.sums import Packing


class Splits(NamedTuple):
    """One entry for each node. The gain is 0 if no legal split gains more than rounding could."""

    gains: Floats  # on the scale of the sums
    features: Integers
    cuts: Integers
    missing_left: Flags
    sides: Integers  # the children's sums, shape (lanes, 2, nodes)

    def only(self, kept: Integers) -> "Splits":
        return Splits._make([part.take(kept, axis=-1) for part in self])

    def or_better(self, later: "Splits") -> "Splits":
        better = later.gains > self.gains
        return Splits._make([np.where(better, new, old) for new, old in zip(later, self)])


class Splitter:
    def __init__(self, table: Binned, packing: Packing, min_leaf: int, l2: float) -> None:
        self._table = table
        self._packing = packing
        self._min_leaf = min_leaf
        self._l2 = l2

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

        # Every run adds up to its node's total, which gives the running sum at the run's end.
        sides = np.empty((len(sums), 2, len(cells)), np.int64)
        left, right = sides[:, 0], sides[:, 1]
        run_ends = totals.repeat(slots, axis=1).cumsum(axis=1)
        np.subtract(run_ends.take(runs, axis=1, mode="wrap"), sums.cumsum(axis=1), out=right)
        wholes = totals.repeat(lengths, axis=1)
        is_text = table.is_text.take(run_features)
        if table.any_text:
            np.subtract(wholes, sums, out=right, where=is_text.take(runs, mode="wrap"))
        np.subtract(wholes, right, out=left)

        counts = self._packing.counts(totals)
        scores = self._scores(totals, counts)
        parents = scores.repeat(lengths)
        gains = self._gains(sides, parents)
        if table.any_missing:
            placed = self._move_missing(occupied, runs, is_text, sides, parents, gains)

        top = np.maximum.reduceat(gains, starts)
        ties = (gains == top.repeat(lengths)).nonzero()[0]
        chosen = ties.take(ties.searchsorted(starts))
        run, sides = runs.take(chosen), sides.take(chosen, axis=2)
        # Where a node saw no missing cell, later ones follow the crowd.
        missing_left = 2 * self._packing.counts(sides[:, 0]) >= counts
        if table.any_missing:
            missing_left = placed.take(chosen) + missing_left > 0
        # Rounding moves each gradient by half a unit, and the gain by a few epsilons of G²/H.
        top *= top > scores * 1e-14 + counts / self._packing.curvature_scale(len(sums))
        cuts = cells.take(chosen) - run * table.width
        return Splits(top, run_features.take(run), cuts, missing_left, sides)

    def _move_missing(
        self,
        occupied: Occupied,
        runs: Integers,
        is_text: Flags,
        sides: Integers,
        parents: Floats,
        gains: Floats,
    ) -> Integers:
        """Try missing cells on the other side, and update `sides` and `gains` where that is better.

        They start on the left of numbers and on the right of a text level. Returns, for each cell,
        1 if they end on the left, -1 if on the right, and 0 if its run has none.
        """
        cells, sums = occupied
        placed = np.zeros(len(cells), np.int64)
        firsts = (cells == runs * self._table.width).nonzero()[0]
        placed[firsts] = 1
        missing_runs = runs.take(firsts)
        lengths = runs.searchsorted(missing_runs, "right") - firsts - 1
        # The cells that follow a missing one in its run.
        trial = (firsts + 1 + lengths - lengths.cumsum()).repeat(lengths)
        trial += np.arange(len(trial))
        leftwards = 2 * is_text.take(missing_runs) - 1
        moved = (sums.take(firsts, axis=1) * leftwards).repeat(lengths, axis=1)
        other = sides.take(trial, axis=2, mode="wrap")
        other[:, 0] += moved
        other[:, 1] -= moved
        other_gains = self._gains(other, parents.take(trial))
        placed[trial] = -leftwards.repeat(lengths)
        better = (other_gains > gains.take(trial)).nonzero()[0]
        trial = trial.take(better)
        gains[trial], sides[:, :, trial] = other_gains.take(better), other.take(better, axis=2)
        placed[trial] *= -1
        return placed

    def _gains(self, sides: Integers, parents: Floats) -> Floats:
        """GL²/HL + GR²/HR − G²/H, in that order; 0 where a side has too few rows."""
        counts = self._packing.counts(sides)
        scores = self._scores(sides, counts)
        gains: Floats = scores[0] + scores[1]
        gains -= parents
        gains *= np.minimum(counts[0], counts[1]) >= self._min_leaf
        return gains

    def _scores(self, sums: Integers, counts: Integers) -> Floats:
        """G²/H."""
        scores = self._packing.gradients(sums)
        scores *= scores
        scores /= self._packing.curvatures(sums, counts, self._l2)
        return scores
