"""Trees in flat arrays, and the rules that send a bin left or right.

A rule is a run of bytes in `sides`, one for each bin of the node's feature: 1 sends it right. So
numbers, sets of levels and missing cells are all routed in the same way. `sides` always starts
with the rule of a leaf and all the rules for numbers; the trees' own sets of levels follow.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bytes, Flags, Floats, Integers, Records
from trees_service.table.compiled import helper

NODE = np.dtype(
    [
        ("left", np.uint32),  # counted from the root; the right child is next. A leaf is its own.
        ("rule", np.uint32),  # where it starts in `sides`
        ("feature", np.uint16),
        ("depth", np.uint16),
        ("weight", np.float32),  # of its training rows; their number, if they count alike
        ("gain", np.float64),
    ]
)
Nodes = Annotated[Records, 1, NODE]

LEAF = 0  # the rule that sends everything left
_NUMBER_BINS = limits.TABLE_THRESHOLDS + 2
_FIRST_NUMBER_RULE = limits.TABLE_LEVELS + 2


def _shared_sides() -> Bytes:
    bins = np.arange(_NUMBER_BINS)
    right = (bins > bins[:, None, None]).repeat(2, axis=1)  # by cut, missing goes left, and bin
    right[:, 0, 0] = True
    return np.append(np.zeros(_FIRST_NUMBER_RULE, np.uint8), right)


SHARED_SIDES = _shared_sides()
FIRST_LEVEL_SET = len(SHARED_SIDES)


@helper
def number_rule(cut: Any, missing_left: Any) -> Any:
    """The rule that sends bins 1 to `cut` left."""
    return _FIRST_NUMBER_RULE + (2 * cut + missing_left) * _NUMBER_BINS


def cut_and_missing_left(rules: Any) -> tuple[Any, Any]:
    """The inverse of `number_rule`."""
    numbers = (rules - _FIRST_NUMBER_RULE) // _NUMBER_BINS
    return numbers >> 1, numbers & 1


class Trees(NamedTuple):
    """Several trees, one after another. Inner nodes have values too: those they had as leaves."""

    nodes: Nodes
    values: Annotated[Floats, 2]  # shape (nodes, outputs)
    sides: Bytes
    starts: Integers  # each tree's root, and then the number of nodes

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def span(self, first: int, stop: int) -> "Trees":
        """Some of the trees, without a copy."""
        nodes = slice(self.starts[first], self.starts[stop])
        starts = self.starts[first : stop + 1] - self.starts[first]
        return Trees(self.nodes[nodes], self.values[nodes], self.sides, starts)

    def splits(self, depth: int = limits.TABLE_DEPTH) -> Flags:
        """Which nodes split, if the trees are cut off at `depth`."""
        flags: Flags = (self.nodes["rule"] != LEAF) & (self.nodes["depth"] < depth)
        return flags

    def parents(self) -> Integers:
        """A root is its own."""
        parents, splits = np.arange(len(self.nodes)), self.splits().nonzero()[0]
        lefts = (self.starts[:-1].repeat(np.diff(self.starts)) + self.nodes["left"])[splits]
        parents[lefts] = parents[lefts + 1] = splits
        return parents

    def split_counts(self, features: int) -> Integers:
        """How many nodes split on each feature."""
        return np.bincount(self.nodes["feature"][self.splits()], minlength=features)

    def picked(self, trees: Integers) -> "Trees":
        """These trees, in this order."""
        sizes = np.diff(self.starts)[trees]
        starts = np.append(0, sizes.cumsum())
        nodes = np.arange(starts[-1]) + (self.starts[trees] - starts[:-1]).repeat(sizes)
        return Trees(self.nodes.take(nodes), self.values.take(nodes, axis=0), self.sides, starts)


def joined(parts: Sequence[Trees]) -> Trees:
    # As bytes, because NumPy joins records a field at a time.
    nodes = np.concatenate([part.nodes.view(np.uint8) for part in parts]).view(NODE)
    starts = np.append(0, np.concatenate([np.diff(part.starts) for part in parts]).cumsum())
    level_sets = [part.sides[FIRST_LEVEL_SET:] for part in parts]
    if any(sizes := [len(sets) for sets in level_sets]):
        shifts = np.cumsum([0, *sizes[:-1]], dtype=np.uint32).repeat([len(p.nodes) for p in parts])
        nodes["rule"] += shifts * (nodes["rule"] >= FIRST_LEVEL_SET)
    values = np.concatenate([part.values for part in parts])
    return Trees(nodes, values, np.concatenate([SHARED_SIDES, *level_sets]), starts)
