"""Trees in flat arrays, and the way rows travel down them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import BLOCK, Flags, Floats, Integers
from trees_service.table.learning.binned import Binned


class Trees:
    """Several trees' nodes. `left` is a node's left child, and the right child comes next.

    A leaf is its own left child and has rule 0, so a row that has arrived stays where it is.
    """

    def __init__(self, table: Binned, roots: Integers, capacity: int) -> None:
        self.table = table
        self.roots = roots
        self.depth = 0
        self.left = np.arange(capacity)
        self.column = np.zeros(capacity, np.int64)  # feature × rows: where its bins start
        self.rule = np.zeros(capacity, np.int64)
        self.value: Floats  # inner nodes have one too: their value as a leaf

    def step(self, nodes: Integers, rows: Integers) -> Integers:
        """Move each row from its node to that node's child."""
        cells = self.column.take(nodes, mode="wrap")
        cells += rows
        children = self.left.take(nodes, mode="wrap")
        children += self.table.goes_right(self.rule.take(nodes, mode="wrap"), cells)
        return children

    def _descend(self, nodes: Integers, rows: Integers, start: int, stop: int) -> Integers:
        """Move rows from depth `start` to `stop`. Once many have arrived, the rest go on alone."""
        for depth in range(start, stop):
            # A glance at a few is enough to tell whether picking out the rest would pay.
            if 4 < depth < stop - 2 and np.count_nonzero(self.rule[nodes[::97]]) < len(nodes) / 160:
                moving = (self.rule.take(nodes, mode="wrap") != 0).nonzero()[0]
                rest = self.step(nodes.take(moving), rows := rows.take(moving))
                nodes[moving] = self._descend(rest, rows, depth + 1, stop)
                break
            nodes = self.step(nodes, rows)
        return nodes

    def predict(self, rows: Integers, depths: Sequence[int]) -> Iterator[tuple[int, int, Floats]]:
        """Each tree's values for `rows`, as if cut off at each of the ascending `depths`.

        Yields a few trees at a time: the first one's number, the depth, and (trees, rows) values.
        """
        together = max(1, BLOCK // max(len(rows), 1))
        for first in range(0, len(self.roots), together):
            roots = self.roots[first : first + together]
            values = [np.empty((len(roots), len(rows))) for _ in depths]
            for start in range(0, len(rows), BLOCK):
                block = rows[start : start + BLOCK]
                nodes, reached = roots.repeat(len(block)), 0
                spots = np.tile(block, len(roots)) if len(roots) > 1 else block
                for depth, found in zip(depths, values):
                    nodes = self._descend(nodes, spots, reached, min(depth, self.depth))
                    reached = depth
                    leaves = self.value.take(nodes, mode="wrap")
                    found[:, start : start + BLOCK] = leaves.reshape(len(roots), -1)
            for depth, found in zip(depths, values):
                yield first, depth, found


class Level(NamedTuple):
    """The splits made at one depth, ordered by tree."""

    nodes: Integers
    trees: Integers
    features: Integers
    cuts: Integers
    missing_left: Flags
    gains: Floats


class GrownTrees(Trees):
    """Trees with what growing them taught. Nodes lie level by level, the roots first."""

    def __init__(self, table: Binned, count: int, capacity: int) -> None:
        super().__init__(table, np.arange(count), capacity)
        self.size = count
        self.levels: list[Level] = []

    def splits_and_gains(self, depth: int, trees: slice) -> tuple[int, Floats]:
        """For some of the trees, cut off at `depth`: their splits, and each feature's gain."""
        count, gains = 0, np.zeros(self.table.features)
        for level in self.levels[:depth]:
            ours = slice(*level.trees.searchsorted([trees.start, trees.stop]))
            count += ours.stop - ours.start
            gains += np.bincount(level.features[ours], level.gains[ours], len(gains))
        return int(count), gains
