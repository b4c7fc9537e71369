"""Taking rows down trees.

A block of rows goes down together, a level at a time. Their steps do not wait for one another and
have no branch, so the processor overlaps them.
"""

from typing import Annotated

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Bytes, Flags, Floats, Indices, Integers, Outputs
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.core.model.trees import Nodes, Trees

BLOCK = 1024

# Sums of trees' values, shape (depths, outputs, rows).
Totals = Annotated[Floats, 3]


@helper
def descend(nodes: Nodes, sides: Bytes, bins: Bins, first: int, at: Indices, levels: int) -> None:
    """Move the rows from `first` on, which are `at` these nodes of one tree, down some levels."""
    for _ in range(levels):
        for place in range(len(at)):
            node = nodes[at[place]]
            bin_ = bins[node["feature"], unsigned(first + place)]
            at[place] = node["left"] + sides[node["rule"] + bin_]


@helper
def add_values(totals: Outputs, values: Floats, first: int, at: Indices) -> None:
    for output in range(len(totals)):
        sums = totals[output, first : first + len(at)]
        for place in range(len(at)):
            sums[place] += values[at[place], output]


@helper
def height(nodes: Nodes) -> int:
    deepest = 0
    for node in nodes:
        deepest = max(deepest, node["depth"])
    return deepest


@kernel
def add_trees(
    trees: Trees,
    heights: Integers,
    bins: Bins,
    start: int,
    stop: int,
    depths: Integers,
    totals: Totals,
    masks: Annotated[Flags, 2],
    masked_totals: Totals,
    scratch: Indices,
) -> None:
    """For rows `start` to `stop`, add each tree's values, as if cut off at each ascending depth.

    `masks` is (trees, the first rows); where it is set, the value also goes to `masked_totals`.
    """
    for tree in range(len(trees.starts) - 1):
        own = slice(trees.starts[tree], trees.starts[tree + 1])
        nodes, values = trees.nodes[own], trees.values[own]
        for first in range(start, stop, BLOCK):
            at, reached = scratch[: min(BLOCK, stop - first)], 0
            at[:] = 0
            for stage in range(len(depths)):
                depth = min(depths[stage], heights[tree])
                descend(nodes, trees.sides, bins, first, at, depth - reached)
                reached = depth
                add_values(totals[stage], values, first, at)
                for output in range(masked_totals.shape[1]):
                    for place in range(min(len(at), masks.shape[1] - first)):
                        row = unsigned(first + place)
                        value = values[at[place], output]
                        masked_totals[stage, output, row] += value * masks[tree, row]


@kernel
def _find_leaves(tree: Trees, bins: Bins, at: Indices) -> None:
    descend(tree.nodes, tree.sides, bins, 0, at, limits.TABLE_DEPTH)


def leaves_of(tree: Trees, bins: Bins) -> Indices:
    """The leaf of one tree that each row ends in."""
    at = np.zeros(bins.shape[1], np.uint32)
    _find_leaves(tree, bins, at)
    return at
