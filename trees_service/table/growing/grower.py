"""Growing one tree, depth first.

Each node has a stretch of one array of row numbers. Splitting it deals those rows to the same
stretch of a second array. The smaller child is grown first: its histogram is counted, and the
larger one's is what then remains of their parent's.
"""

from trees_service.table.arrays import BinColumn, Bytes, Floats, Indices
from trees_service.table.compiled import helper, signed, unsigned
from trees_service.table.draws import scrambled
from trees_service.table.growing.cuts import OpenNode
from trees_service.table.growing.histograms import clear, count_features, subtract
from trees_service.table.growing.inputs import (
    BinnedTable,
    Gradients,
    GrowthRules,
    Pairs,
    count_of,
    curvature_of,
    curvature_output,
)
from trees_service.table.growing.instructions import add_pair
from trees_service.table.growing.splitting import best_split
from trees_service.table.growing.team import Team, share_of
from trees_service.table.growing.workspace import Workspace
from trees_service.table.model.trees import LEAF, Nodes, Trees

# How a waiting node comes by a histogram of all the features.
_NONE, _BY_COUNTING, _BY_SUBTRACTION = range(3)


@helper
def grow(
    trees: Trees,
    number: int,
    free: int,
    table: BinnedTable,
    gradients: Gradients,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
    row_count: int,
    feature_count: int,
    seed: int,
) -> int:
    """Add tree `number` to `trees`, from the first rows and features in `work`.

    `free` is where the unused part of `trees.sides` starts; its new value is returned. A node's
    draws depend on `seed` and its path alone, so a deeper tree has the same top.
    """
    nodes, values = trees.nodes[trees.starts[number] :], trees.values[trees.starts[number] :]
    features, (low, high) = work.features[:feature_count], share_of(team, len(work.features))
    cells = table.offsets[low], table.offsets[high]
    large = _large_node(table, rules.node_features or feature_count)
    _sum_rows(work.totals[0], gradients, work.rows[0, :row_count])
    root = work.waiting[0]
    root["node"], root["path"], root["start"], root["stop"] = 0, 1, 0, row_count
    root["source"] = _BY_COUNTING if len(work.histograms) > 1 and row_count > large else _NONE
    root["histogram"] = nodes[0]["depth"] = 0
    size, top = 1, 0  # of the tree, and of the stack
    while top >= 0:
        entry, totals = work.waiting[top], work.totals[top]
        node, value, kept = nodes[entry["node"]], values[entry["node"]], entry["histogram"]
        _make_leaf(node, entry["node"], value, totals, gradients, rules.l2)
        depth, counted = signed(node["depth"]), entry["source"] != _NONE
        rows, histogram = (
            work.rows[depth & 1, entry["start"] : entry["stop"]],
            work.histograms[kept],
        )
        if entry["source"] == _BY_COUNTING:
            count_features(histogram, table, gradients, rows, low, high)
            if depth:
                subtract(work.histograms[kept - 1], histogram, cells)

        post = -1
        if _may_split(rules, depth, signed(node["count"])) and _rows_differ(gradients, rows):
            outputs = work.outputs[: _list_outputs(work.outputs, totals, gradients)]
            centre, key = value[0] * rules.centred, scrambled(seed + scrambled(entry["path"]))
            searched = OpenNode(rows, totals, outputs, histogram, counted, centre, key)
            post = best_split(searched, features, (low, high), table, gradients, rules, work, team)
        if post < 0:
            if counted:
                clear(histogram, cells)
            top -= 1
            continue

        free = _take_split(node, size, team, post, table, trees.sides, free)
        nodes[size]["depth"] = nodes[size + 1]["depth"] = depth + 1
        left_count = count_of(gradients, team.left_sums[post, 0]["weight"])
        right_count, lefts, keep = signed(node["count"]) - left_count, 0, False
        if _may_split(rules, depth + 1, max(left_count, right_count)):  # leaves need no rows
            dealt = work.rows[~depth & 1, entry["start"] : entry["stop"]]
            column, sides = table.by_feature[node["feature"]], trees.sides[node["rule"] :]
            lefts = _partition(rows, column, sides, dealt)
            has_room = kept + 1 < len(work.histograms)
            keep = counted and has_room and max(lefts, len(rows) - lefts) > large
        if counted and not keep:
            clear(histogram, cells)
        _stack_children(
            work, top, size, team.left_sums[post], lefts, left_count <= right_count, keep
        )
        size, top = size + 2, top + 1
    trees.starts[number + 1] = trees.starts[number] + size
    return free


@helper
def _make_leaf(
    node: Nodes, place: int, value: Floats, totals: Pairs, gradients: Gradients, l2: float
) -> None:
    node["left"], node["rule"], node["feature"], node["gain"] = place, LEAF, 0, 0.0
    node["count"] = count_of(gradients, totals[0]["weight"])
    for output in range(len(totals)):
        curvature = curvature_of(gradients, totals[curvature_output(gradients, output)]["weight"])
        value[output] = totals[output]["gradient"] * gradients.gradient_unit / (curvature + l2)


@helper
def _take_split(
    node: Nodes, left: int, team: Team, post: int, table: BinnedTable, sides: Bytes, free: int
) -> int:
    """Give the node the split that was posted. Returns `free`, past any set of levels."""
    split = team.splits[post]
    node["left"], node["feature"], node["gain"] = left, split["feature"], split["gain"]
    if not table.is_text[split["feature"]]:
        node["rule"] = split["rule"]
        return free
    node["rule"], bins = free, signed(table.bin_counts[split["feature"]])
    for bin_ in range(bins):
        sides[free + bin_] = team.level_sets[post, bin_]
    return free + bins


@helper
def _stack_children(
    work: Workspace,
    top: int,
    first_child: int,
    left_sums: Pairs,
    left_rows: int,
    left_is_smaller: bool,
    keep: bool,
) -> None:
    """The larger child takes its parent's place on the stack, and the smaller goes on top.

    With `keep`, the larger also takes over its parent's histogram.
    """
    parent, larger, smaller = work.waiting[top], work.waiting[top], work.waiting[top + 1]
    left, right = (top + 1, top) if left_is_smaller else (top, top + 1)
    for output in range(len(left_sums)):
        for_left, for_right = work.totals[left, output], work.totals[right, output]
        whole, part = work.totals[top, output], left_sums[output]
        for_right["gradient"] = whole["gradient"] - part["gradient"]
        for_right["weight"] = whole["weight"] - part["weight"]
        for_left["gradient"], for_left["weight"] = part["gradient"], part["weight"]
    bounds, path = (parent["start"], parent["start"] + left_rows, parent["stop"]), parent["path"]
    for side, place in enumerate((left, right)):
        child = work.waiting[place]
        child["node"], child["path"] = first_child + side, 2 * path + side
        child["start"], child["stop"] = bounds[side], bounds[side + 1]
    smaller["histogram"] = larger["histogram"] + keep
    smaller["source"] = _BY_COUNTING if keep else _NONE
    larger["source"] = _BY_SUBTRACTION if keep else _NONE


@helper
def _large_node(table: BinnedTable, searched: int) -> int:
    """The rows beyond which counting all features, with subtraction, is the quicker way."""
    saving = 10 * searched - 2 * len(table.bin_counts)  # for each row; the cost is for each cell
    return signed(3 * table.offsets[-1] // saving if saving > 0 else len(table.by_row))


@helper
def _partition(rows: Indices, column: BinColumn, sides: Bytes, dealt: Indices) -> int:
    """Deal left rows from the start of `dealt` and right ones from its end, without a branch."""
    left, right = 0, len(rows) - 1
    for row in rows:
        side = signed(sides[column[row]])
        dealt[unsigned(left)] = dealt[unsigned(right)] = row
        left += 1 - side
        right -= side
    return left


@helper
def _sum_rows(totals: Pairs, gradients: Gradients, rows: Indices) -> None:
    for total in totals:
        total["gradient"] = total["weight"] = 0
    for output in range(len(gradients.pairs)):
        pairs, gradient, weight = gradients.pairs[output], 0, 0
        for row in rows:
            if len(gradients.classes):
                add_pair(totals, gradients.classes[row], pairs[row]["gradient"], 0)
            else:
                gradient += pairs[row]["gradient"]
            weight += pairs[row]["weight"]
        add_pair(totals, output, gradient, weight)


@helper
def _may_split(rules: GrowthRules, depth: int, rows: int) -> bool:
    return depth < rules.max_depth and rows >= 2 * rules.min_leaf


@helper
def _rows_differ(gradients: Gradients, rows: Indices) -> bool:
    """Whether a split could gain anything. The first few rows usually show that it could."""
    lead = rows[0]
    for row in rows[1:]:
        if len(gradients.classes) and gradients.classes[row] != gradients.classes[lead]:
            return True
        for output in range(len(gradients.pairs)):
            ours, theirs = gradients.pairs[output, row], gradients.pairs[output, lead]
            one = ours["gradient"] * float(count_of(gradients, theirs["weight"]))
            if one != theirs["gradient"] * float(count_of(gradients, ours["weight"])):
                return True
    return False


@helper
def _list_outputs(outputs: Indices, totals: Pairs, gradients: Gradients) -> int:
    """Those worth searching, and their number. A class that the node lacks adds nothing."""
    count = 0
    for output in range(len(totals)):
        outputs[count] = output
        count += curvature_output(gradients, output) == output or totals[output]["gradient"] != 0
    return count
