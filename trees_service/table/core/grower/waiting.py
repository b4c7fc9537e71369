"""The stack of nodes that wait to be split, with their rows, sums and histograms.

Each node has a stretch of one array of row numbers. Splitting it deals those rows to the same
stretch of a second array. The smaller child is grown first: its histogram is counted, and the
larger one's is what then remains of their parent's.
"""

from trees_service.table.arrays import BinColumn, Bytes, Indices
from trees_service.table.compiled import helper, signed, unsigned
from trees_service.table.core.grower.bounds import UNBOUNDED, bounded_value, child_bounds
from trees_service.table.core.grower.histograms import count_features, subtract
from trees_service.table.core.grower.inputs import (
    BinnedTable,
    Gradients,
    GrowthRules,
    Pairs,
    count_of,
)
from trees_service.table.core.grower.instructions import add_pair
from trees_service.table.core.grower.workspace import Workspace

# How a waiting node comes by a histogram of all the features.
_NONE, _BY_COUNTING, _BY_SUBTRACTION = range(3)


@helper
def stack_root(work: Workspace, gradients: Gradients, rows: int, is_large: bool) -> None:
    root = work.waiting[0]
    root["node"], root["path"], root["start"], root["stop"] = 0, 1, 0, rows
    root["source"] = _BY_COUNTING if len(work.histograms) > 1 and is_large else _NONE
    root["histogram"], root["unit"] = 0, gradients.gradient_unit
    root["lower"], root["upper"] = UNBOUNDED
    _sum_rows(work.totals[0], gradients, work.rows[0, :rows])


@helper
def fill_histogram(
    work: Workspace,
    top: int,
    rows: Indices,
    own: tuple[int, int],
    table: BinnedTable,
    gradients: Gradients,
) -> bool:
    """Returns whether the node at `top` now has a histogram of all this member's `own` features."""
    source, place = work.waiting[top]["source"], work.waiting[top]["histogram"]
    if source == _BY_COUNTING:
        count_features(work.histograms[place], table, gradients, rows, own[0], own[1])
        if top:  # its sibling waits below it, with their parent's histogram
            cells = table.offsets[own[0]], table.offsets[own[1]]
            subtract(work.histograms[place - 1], work.histograms[place], cells)
    return bool(source != _NONE)


@helper
def partition(rows: Indices, column: BinColumn, sides: Bytes, dealt: Indices) -> int:
    """Deal left rows from the start of `dealt` and right ones from its end, without a branch."""
    left, right = 0, len(rows) - 1
    for row in rows:
        side = signed(sides[column[row]])
        dealt[unsigned(left)] = dealt[unsigned(right)] = row
        left += 1 - side
        right -= side
    return left


@helper
def stack_children(
    work: Workspace,
    top: int,
    first_child: int,
    left_sums: Pairs,
    left_rows: int,
    direction: int,
    hands_down: bool,
    gradients: Gradients,
    rules: GrowthRules,
) -> None:
    """The larger child takes its parent's place on the stack, and the smaller goes on top.

    If the parent `hands_down` its histogram, the larger child takes that over too.
    """
    parent, larger, smaller = work.waiting[top], work.waiting[top], work.waiting[top + 1]
    counts = (
        count_of(gradients, left_sums[0]["packed"]),
        count_of(gradients, work.totals[top, 0]["packed"]),
    )
    left, right = (top + 1, top) if 2 * counts[0] <= counts[1] else (top, top + 1)
    for output in range(len(left_sums)):
        for_left, for_right = work.totals[left, output], work.totals[right, output]
        whole, part = work.totals[top, output], left_sums[output]
        for_right["gradient"] = whole["gradient"] - part["gradient"]
        for_right["packed"] = whole["packed"] - part["packed"]
        for_left["gradient"], for_left["packed"] = part["gradient"], part["packed"]

    bounds = parent["lower"], parent["upper"]
    bounds_by_side = bounds, bounds
    if direction:
        sums, others = work.totals[left], work.totals[right]
        one = bounded_value(sums[-1]["gradient"], sums[0]["packed"], bounds, gradients, rules)
        other = bounded_value(others[-1]["gradient"], others[0]["packed"], bounds, gradients, rules)
        bounds_by_side = child_bounds(bounds, direction, one[0], other[0])
    ends, path = (parent["start"], parent["start"] + left_rows, parent["stop"]), parent["path"]
    for side, place in enumerate((left, right)):
        child = work.waiting[place]
        child["node"], child["path"] = first_child + side, 2 * path + side
        child["start"], child["stop"] = ends[side], ends[side + 1]
        child["lower"], child["upper"] = bounds_by_side[side]
        child["unit"] = gradients.gradient_unit
    smaller["histogram"] = larger["histogram"] + hands_down
    smaller["source"] = _BY_COUNTING if hands_down else _NONE
    larger["source"] = _BY_SUBTRACTION if hands_down else _NONE


@helper
def _sum_rows(totals: Pairs, gradients: Gradients, rows: Indices) -> None:
    for total in totals:
        total["gradient"] = total["packed"] = 0
    for output in range(len(gradients.pairs)):
        pairs, gradient, packed = gradients.pairs[output], 0, 0
        for row in rows:
            if len(gradients.classes):
                add_pair(totals, gradients.classes[row], pairs[row]["gradient"], 0)
            else:
                gradient += pairs[row]["gradient"]
            packed += pairs[row]["packed"]
        add_pair(totals, output, gradient, packed)
