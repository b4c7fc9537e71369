"""A tree, a forest or a boosted model: trees, and how their values are combined."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Flags, Floats, Integers, Outputs
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.links import IDENTITY, Link, normalised
from trees_service.table.core.model.models import Member
from trees_service.table.core.model.shuffling import Shuffle, add_shuffled
from trees_service.table.core.model.terms import Term, summed
from trees_service.table.core.model.trees import Trees
from trees_service.table.core.model.walking import BLOCK, Totals, add_trees
from trees_service.table.workers import Workers

_MASK_BYTES = 1 << 24  # made at once


class StageOutputs(NamedTuple):
    """Of an ensemble's first `trees`, cut off at `depth`."""

    trees: int
    depth: int
    outputs: Outputs
    out_of_bag: Outputs | None  # for the training rows; NaN where every tree drew the row


@dataclass
class Ensemble(Member):
    """A tree or a forest is the mean of its trees. Boosting is `start` plus their sum, linked.

    Boosting may add linear `terms` too, which carry on a trend.
    """

    kind: Literal["tree", "forest", "boosting"]
    trees: Trees
    start: Floats
    link: Link = IDENTITY
    trees_per_round: int = 1
    terms: Sequence[Term] = ()

    def __post_init__(self) -> None:
        if len(self.start) > 1:  # they are stored so, which halves a model of many classes
            self.trees.values[:] = self.trees.values.astype(np.float32)

    @cached_property
    def heights(self) -> Integers:
        """Each tree's. For a few rows, finding them takes longer than the walk."""
        depths = self.trees.nodes["depth"]
        return np.maximum.reduceat(depths, self.trees.starts[:-1]).astype(np.int64)

    def totals(self, rows: EncodedRows, workers: Workers) -> Outputs:
        totals = summed(self.start, self.terms, rows)[None]
        no_masks, nothing = np.empty((0, 0), np.bool_), np.empty((1, 0, 0))
        whole, depths = range(self.trees.size), [limits.TABLE_DEPTH]
        self._walk(whole, rows.bins, depths, totals, no_masks, nothing, workers)
        first: Outputs = totals[0]
        return first

    def margins(self, totals: Outputs) -> Outputs:
        return totals if self.kind == "boosting" else totals / self.trees.size

    def finished(self, totals: Outputs, trees: int | Floats | None = None) -> Outputs:
        """`trees` were summed in `totals`, if not all were."""
        if self.kind == "boosting":
            return self.link.outputs(totals.copy())
        with np.errstate(invalid="ignore"):
            return (
                normalised(totals)
                if len(totals) > 1
                else totals / (self.trees.size if trees is None else trees)
            )

    def stages(
        self,
        rows: EncodedRows,
        workers: Workers,
        counts: Sequence[int],
        depths: Sequence[int],
        left_out: Callable[[range], Flags] | None = None,
    ) -> Iterator[StageOutputs]:
        """For each count and depth, both ascending, from one walk.

        `left_out` says which training rows some trees did not draw; `rows` must start with those.
        """
        totals = summed(self.start, self.terms, rows)[None].repeat(len(depths), axis=0)
        no_masks = np.empty((0, 0), np.bool_)
        trained = left_out(range(0)).shape[1] if left_out else 0
        masked, votes = np.zeros((*totals.shape[:2], trained)), np.zeros(trained)
        done, together = 0, _MASK_BYTES // max(trained, 1)
        for count in counts:
            while done < count:
                some = range(done, min(done + together, count))
                masks = left_out(some) if left_out else no_masks
                self._walk(some, rows.bins, depths, totals, masks, masked, workers)
                votes += masks.sum(axis=0)
                done = some.stop
            for depth, total, unseen in zip(depths, totals, masked):
                out_of_bag = self.finished(unseen, votes) if left_out else None
                yield StageOutputs(count, depth, self.finished(total, count), out_of_bag)

    def shuffled(self, shuffle: Shuffle, workers: Workers, count: int, depth: int) -> Outputs:
        """A stage's outputs for the rows with each set shuffled in turn, and then with none."""
        own, donors = shuffle.own.bins.T.copy(), shuffle.donors.bins.T.copy()
        rows, sets = len(own), shuffle.set_count
        totals, trees = np.zeros((rows, sets + 1, len(self.start))), self.trees.span(0, count)

        def walk(some: range) -> None:
            marks = np.zeros(sets, np.int64)
            add_shuffled(
                trees, depth, own, donors, shuffle.sets, some.start, some.stop, totals, marks
            )

        work = rows * count * 40
        list(workers.map(walk, workers.shares(rows, work), work))
        for term in self.terms:
            totals[:, shuffle.sets[term.feature]] += term.change(shuffle).T
        totals[:, -1] += summed(self.start, self.terms, shuffle.own).T
        totals[:, :-1] += totals[:, -1:]
        return self.finished(totals.T.reshape(len(self.start), -1), count)

    def cost(self, count: int, depth: int) -> int:
        """A stage's splits."""
        return int(self.trees.span(0, count).splits(depth).sum())

    def _walk(
        self,
        some: range,
        bins: Bins,
        depths: Sequence[int],
        totals: Totals,
        masks: Flags,
        masked: Totals,
        workers: Workers,
    ) -> None:
        """Down `some` of the trees."""
        trees = self.trees.span(some.start, some.stop)
        heights, stages = self.heights[some.start : some.stop], np.array(depths, np.int64)

        def walk(rows: range) -> None:
            ends, scratch = (rows.start, rows.stop), np.empty(BLOCK, np.uint32)
            add_trees(trees, heights, bins, *ends, stages, totals, masks, masked, scratch)

        work = bins.shape[1] * trees.size * (min(depths[-1], 8) + totals.shape[1])
        list(workers.map(walk, workers.shares(bins.shape[1], work), work))
