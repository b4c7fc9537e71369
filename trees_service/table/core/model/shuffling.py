"""What trees give when one set of features takes its cells from other rows, for every set at once.

A row's leaf changes only for the sets on its path. So the work does not grow with their number.
"""

from typing import Annotated, NamedTuple

from trees_service.table.arrays import BinColumn, Bins, Bytes, Floats, Integers
from trees_service.table.compiled import helper, kernel, unsigned
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.model.trees import LEAF, Nodes, Trees


class Shuffle(NamedTuple):
    own: EncodedRows
    donors: EncodedRows  # for each row, the one that it takes its cells from
    sets: Integers  # for each feature, the set that it is shuffled with; counted from 0

    @property
    def set_count(self) -> int:
        return int(self.sets.max()) + 1


@helper
def _leaf_from(
    at: int,
    nodes: Nodes,
    sides: Bytes,
    depth: int,
    own: BinColumn,
    donor: BinColumn,
    sets: Integers,
    swapped: int,
) -> int:
    """For a row that has the donor's bins for the set `swapped`."""
    node = nodes[unsigned(at)]
    while node["rule"] != LEAF and node["depth"] < depth:
        feature = node["feature"]
        bin_ = donor[feature] if sets[feature] == swapped else own[feature]
        at = node["left"] + sides[node["rule"] + bin_]
        node = nodes[unsigned(at)]
    return at


@kernel
def add_shuffled(
    trees: Trees,
    depth: int,
    by_row: Bins,
    donors: Bins,
    sets: Integers,
    start: int,
    stop: int,
    totals: Annotated[Floats, 3],
    marks: Integers,
) -> None:
    """`totals` is (rows, sets + 1, outputs): each set's change, and then the plain sum.

    `by_row` and `donors` have the shape (rows, features).
    """
    sides, visit = trees.sides, 0
    for tree in range(len(trees.starts) - 1):
        span = slice(trees.starts[tree], trees.starts[tree + 1])
        nodes, values = trees.nodes[span], trees.values[span]
        for row in range(start, stop):
            own, donor, sums = by_row[row], donors[row], totals[row]
            leaf, at = unsigned(_leaf_from(0, nodes, sides, depth, own, own, sets, -1)), unsigned(0)
            for output in range(values.shape[1]):
                sums[len(marks), output] += values[leaf, output]
            visit += 1
            while at != leaf:
                node = nodes[at]
                feature = node["feature"]
                at = unsigned(node["left"] + sides[node["rule"] + own[feature]])
                astray = node["left"] + sides[node["rule"] + donor[feature]]
                swapped = sets[feature]
                if unsigned(astray) != at and marks[swapped] != visit:  # it leaves the path once
                    marks[swapped] = visit
                    end = _leaf_from(astray, nodes, sides, depth, own, donor, sets, swapped)
                    for output in range(values.shape[1]):
                        sums[swapped, output] += (
                            values[unsigned(end), output] - values[leaf, output]
                        )
