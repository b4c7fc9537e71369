"""The memory that one thread grows trees in, so that a kernel allocates nothing."""

from typing import Annotated, NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Indices, Integers, Records
from trees_service.table.core.grower.inputs import PAIR, BinnedTable, GrowthRules
from trees_service.table.core.model.trees import FIRST_LEVEL_SET, NODE, SHARED_SIDES, Trees

LANES = 8  # the floats in a processor's widest vector
_KEPT_HISTOGRAM_BYTES = 1 << 26

# A node that waits to be split. Its rows are `start` to `stop` of those for its depth.
WAITING = np.dtype(
    [(name, np.int64) for name in ("node", "start", "stop", "path", "histogram", "source")]
    + [(name, np.float64) for name in ("lower", "upper")]  # its bounds
    + [("unit", np.float64)]  # of its gradients
)


class Workspace(NamedTuple):
    rows: Annotated[Indices, 2]  # for even depths and for odd; the root's are put in the first
    features: Indices  # the tree's are put first
    drawn: Indices  # a node's draws from those
    outputs: Indices  # those that the node searches
    histograms: Annotated[Records, 3, PAIR]  # (histograms, outputs, cells); zero when not in use
    waiting: Annotated[Records, 1, WAITING]  # a stack
    totals: Annotated[Records, 2, PAIR]  # each waiting node's sums, by output
    # For the search of one feature:
    marks: Integers  # a bit for each bin; zero when not in use
    order: Indices  # the occupied bins
    ranks: Floats  # what levels are sorted by
    left_gradients: Annotated[Integers, 2]  # the sums left of each cut, shape (outputs, cuts)
    left_packed: Annotated[Integers, 2]
    scores: Floats
    # Only if the rules keep the leaves' rows:
    leaf_rows: Annotated[Integers, 2]  # each node's `start` and `stop`
    node_bounds: Annotated[Floats, 2]  # for the caller to work in, as is the next
    leaf_cells: Annotated[Floats, 2]  # two numbers for each row of a leaf


def workspace(
    table: BinnedTable, rules: GrowthRules, outputs: int, rows: int, by_class: bool = False
) -> Workspace:
    features, widest = len(table.bin_counts), int(table.bin_counts.max())
    cells = int(table.offsets[-1])
    kept = min(rules.max_depth, _KEPT_HISTOGRAM_BYTES // (16 * outputs * cells))
    if by_class or kept < 2:  # then every node counts one feature at a time
        kept, cells = 1, widest
    nodes = most_nodes(rules, rows) * rules.keeps_leaf_rows
    return Workspace(
        np.empty((2, rows + 1), np.uint32),
        np.arange(features, dtype=np.uint32),
        np.empty(features, np.uint32),
        np.empty(outputs, np.uint32),
        np.zeros((kept, outputs, cells), PAIR),
        np.empty(rules.max_depth + 2, WAITING),
        np.empty((rules.max_depth + 2, outputs), PAIR),
        np.zeros(widest // 64 + 1, np.int64),
        np.empty(widest + 1, np.uint32),
        np.empty(widest),
        np.ones((outputs, widest + LANES), np.int64),
        np.ones((outputs, widest + LANES), np.int64),
        np.zeros(widest + LANES),
        np.empty((nodes, 2), np.int64),
        np.empty((nodes, 2)),
        np.empty((2, rows * rules.keeps_leaf_rows)),
    )


def most_nodes(rules: GrowthRules, rows: int) -> int:
    """In one tree."""
    leaves: int = min(2**rules.max_depth, rows // rules.min_leaf)
    return 2 * max(leaves, 1) - 1


def room_for(count: int, table: BinnedTable, rules: GrowthRules, outputs: int, rows: int) -> Trees:
    """Arrays that can hold `count` trees."""
    nodes = count * most_nodes(rules, rows)
    set_bytes = int(table.bin_counts[table.is_text].max(initial=0))
    sides = np.empty(FIRST_LEVEL_SET + (nodes // 2 + 1) * set_bytes, np.uint8)
    sides[:FIRST_LEVEL_SET] = SHARED_SIDES
    starts = np.zeros(count + 1, np.int64)
    return Trees(np.empty(nodes, NODE), np.empty((nodes, outputs)), sides, starts)


def trimmed(room: Trees, sides_used: int) -> Trees:
    size = room.starts[-1]
    sides = room.sides[:sides_used].copy() if sides_used > FIRST_LEVEL_SET else SHARED_SIDES
    return Trees(room.nodes[:size], room.values[:size], sides, room.starts)
