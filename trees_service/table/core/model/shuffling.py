"""What trees give when one feature's cells come from other rows, for every feature at once.

A row's leaf changes only for the features on its path. So the work does not grow with their number.
"""

from typing import Annotated, NamedTuple

from trees_service.table.arrays import BinColumn, Bins, Bytes, Floats, Integers
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.model.trees import LEAF, Nodes, Trees


class Shuffle(NamedTuple):
    own: EncodedRows
    donors: EncodedRows  # for each row, the one that it takes a cell from


@helper
def _leaf_from(
    at: int, nodes: Nodes, sides: Bytes, depth: int, own: BinColumn, swapped: int, bin_: int
) -> int:
    """For a row whose `swapped` feature is in this bin."""
    node = nodes[unsigned(at)]
    while node["rule"] != LEAF and node["depth"] < depth:
        feature = node["feature"]
        at = node["left"] + sides[node["rule"] + (bin_ if feature == swapped else own[feature])]
        node = nodes[unsigned(at)]
    return at


@kernel
def add_shuffled(
    trees: Trees,
    depth: int,
    by_row: Bins,
    donors: Bins,
    start: int,
    stop: int,
    totals: Annotated[Floats, 3],
    marks: Integers,
) -> None:
    """`totals` is (rows, features + 1, outputs): each feature's change, and then the plain sum.

    `by_row` and `donors` have the shape (rows, features).
    """
    sides, visit = trees.sides, 0
    for tree in range(len(trees.starts) - 1):
        span = slice(trees.starts[tree], trees.starts[tree + 1])
        nodes, values = trees.nodes[span], trees.values[span]
        for row in range(start, stop):
            own, donor, sums = by_row[row], donors[row], totals[row]
            leaf, at = unsigned(_leaf_from(0, nodes, sides, depth, own, -1, 0)), unsigned(0)
            for output in range(values.shape[1]):
                sums[len(own), output] += values[leaf, output]
            visit += 1
            while at != leaf:
                node = nodes[at]
                feature = node["feature"]
                at = unsigned(node["left"] + sides[node["rule"] + own[feature]])
                astray = node["left"] + sides[node["rule"] + donor[feature]]
                if unsigned(astray) != at and marks[feature] != visit:  # it leaves the path once
                    marks[feature] = visit
                    end = _leaf_from(astray, nodes, sides, depth, own, feature, donor[feature])
                    for output in range(values.shape[1]):
                        sums[feature, output] += (
                            values[unsigned(end), output] - values[leaf, output]
                        )
