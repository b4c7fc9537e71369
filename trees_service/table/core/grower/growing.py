"""Growing one tree, depth first.

The node on top of the stack is made a leaf. If a split of it gains anything, the node takes that
split, and its two children take its place on the stack.
"""

from trees_service.table.arrays import BinColumn, Bytes, Floats, Indices
from trees_service.table.compiled import helper, signed
from trees_service.table.core.grower.bounds import Bounds, clipped
from trees_service.table.core.grower.cuts import OpenNode
from trees_service.table.core.grower.histograms import clear
from trees_service.table.core.grower.inputs import (
    BinnedTable,
    Gradients,
    GrowthRules,
    Pairs,
    count_of,
    curvature_of,
    curvature_output,
)
from trees_service.table.core.grower.rescaling import in_unit, is_too_coarse, rescale
from trees_service.table.core.grower.splitting import best_split
from trees_service.table.core.grower.team import LEFT, RIGHT, UNSEEN, Team, share_of
from trees_service.table.core.grower.waiting import (
    fill_histogram,
    partition,
    stack_children,
    stack_root,
)
from trees_service.table.core.grower.workspace import Workspace
from trees_service.table.core.model.trees import LEAF, Nodes, Trees, number_rule
from trees_service.table.draws import scrambled


@helper
def grow(
    trees: Trees,
    number: int,
    free: int,
    table: BinnedTable,
    given: Gradients,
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
    features, own = work.features[:feature_count], share_of(team, len(work.features))
    large = _large_node(table, rules.node_features or feature_count)
    cells = table.offsets[own[0]], table.offsets[own[1]]
    may_rescale = len(given.unrounded) > 0
    stack_root(work, given, row_count, row_count > large)
    nodes[0]["depth"], nodes[0]["weight"] = 0, count_of(given, work.totals[0, 0]["packed"])
    size, top = 1, 0  # of the tree, and of the stack
    while top >= 0:
        entry, totals = work.waiting[top], work.totals[top]
        place, bounds = entry["node"], (entry["lower"], entry["upper"])
        node, depth = nodes[place], signed(nodes[place]["depth"])
        stretch = slice(entry["start"], entry["stop"])
        rows, histogram = work.rows[depth & 1, stretch], work.histograms[entry["histogram"]]
        counted = fill_histogram(work, top, rows, own, table, given)
        if may_rescale and is_too_coarse(given, rows):
            entry["unit"] = rescale(given, rows, totals[0])
            if counted:  # in the old unit
                clear(histogram, cells)
            counted = False
        gradients = in_unit(given, entry["unit"])
        _make_leaf(node, place, values[place], totals, bounds, gradients, rules.l2)
        if rules.keeps_leaf_rows:
            work.leaf_rows[place, 0], work.leaf_rows[place, 1] = entry["start"], entry["stop"]

        post, count = -1, count_of(gradients, totals[0]["packed"])
        if _may_split(rules, depth, count) and _rows_differ(gradients, rows):
            outputs = work.outputs[: _list_outputs(work.outputs, totals, gradients)]
            centre, key = (
                values[place, 0] * rules.centred,
                scrambled(seed + scrambled(entry["path"])),
            )
            searched = OpenNode(rows, totals, outputs, histogram, counted, centre, key, bounds)
            post = best_split(searched, features, own, table, gradients, rules, work, team)

        hands_down = False  # its histogram, to its larger child
        if post >= 0:
            left_sums, feature = team.left_sums[post], team.splits[post]["feature"]
            left_count, left_rows = count_of(gradients, left_sums[0]["packed"]), 0
            counts = left_count, count - left_count
            free = _take_split(
                trees.sides, free, nodes, place, size, team, post, rows, counts, table, gradients
            )
            if rules.keeps_leaf_rows or may_rescale or _may_split(rules, depth + 1, max(counts)):
                column, sides = table.by_feature[feature], trees.sides[node["rule"] :]
                left_rows = partition(rows, column, sides, work.rows[~depth & 1, stretch])
                is_large = max(left_rows, len(rows) - left_rows) > large
                has_room = entry["histogram"] + 1 < len(work.histograms)
                hands_down = counted and is_large and has_room and depth + 1 < rules.max_depth
            direction = table.directions[feature]
            stack_children(
                work, top, size, left_sums, left_rows, direction, hands_down, gradients, rules
            )
            size += 2
        if counted and not hands_down:
            clear(histogram, cells)
        top += 1 if post >= 0 else -1

    if size == 1 and len(given.weights.values):  # no split has weighed the root
        nodes[0]["weight"] = _weight_of(work.rows[0, :row_count], given.weights.values)
    trees.starts[number + 1] = trees.starts[number] + size
    return free


@helper
def _make_leaf(
    node: Nodes,
    place: int,
    value: Floats,
    totals: Pairs,
    bounds: Bounds,
    gradients: Gradients,
    l2: float,
) -> None:
    node["left"], node["rule"], node["feature"], node["gain"] = place, LEAF, 0, 0.0
    for output in range(len(totals)):
        curvature = curvature_of(gradients, totals[curvature_output(gradients, output)]["packed"])
        value[output] = totals[output]["gradient"] * gradients.gradient_unit / (curvature + l2)
    value[-1] = clipped(value[-1], bounds)


@helper
def _take_split(
    sides: Bytes,
    free: int,
    nodes: Nodes,
    place: int,
    first_child: int,
    team: Team,
    post: int,
    rows: Indices,
    counts: tuple[int, int],
    table: BinnedTable,
    gradients: Gradients,
) -> int:
    """Give a node the split that was posted, and two children with these counts of rows.

    What the node never saw, be it a level or a missing cell, goes to the heavier child. Returns
    `free`, moved past any set of levels.
    """
    node, split = nodes[place], team.splits[post]
    feature, is_text = split["feature"], table.is_text[split["feature"]]
    posted = team.level_sets[post, : table.bin_counts[feature]]
    left, right = float(counts[0]), float(counts[1])
    if len(gradients.weights.values):
        rule = (
            posted if is_text else sides[number_rule(split["cut"], split["missing_side"] == LEFT) :]
        )
        left, right = _weights_by_side(
            rows, table.by_feature[feature], rule, gradients.weights.values
        )
    node["left"], node["feature"], node["gain"] = first_child, feature, split["gain"]
    node["weight"], heavier = left + right, LEFT if left >= right else RIGHT
    nodes[first_child]["weight"], nodes[first_child + 1]["weight"] = left, right
    nodes[first_child]["depth"] = nodes[first_child + 1]["depth"] = node["depth"] + 1
    if not is_text:
        missing_side = heavier if split["missing_side"] == UNSEEN else split["missing_side"]
        node["rule"] = number_rule(split["cut"], missing_side == LEFT)
        return free
    node["rule"] = free
    for bin_ in range(len(posted)):
        sides[free + bin_] = heavier if posted[bin_] == UNSEEN else signed(posted[bin_])
    return free + len(posted)


@helper
def _weights_by_side(
    rows: Indices, column: BinColumn, sides: Bytes, weights: Floats
) -> tuple[float, float]:
    """Each is summed for itself, since a light side would be lost in a subtraction."""
    left = right = 0.0
    for row in rows:
        going_right = weights[row] * sides[column[row]]
        left += weights[row] - going_right
        right += going_right
    return left, right


@helper
def _weight_of(rows: Indices, weights: Floats) -> float:
    total = 0.0
    for row in rows:
        total += weights[row]
    return total


@helper
def _large_node(table: BinnedTable, searched: int) -> int:
    """The rows beyond which counting all features, with subtraction, is the quicker way."""
    saving = 10 * searched - 2 * len(table.bin_counts)  # for each row; the cost is for each cell
    return signed(3 * table.offsets[-1] // saving if saving > 0 else len(table.by_row))


@helper
def _may_split(rules: GrowthRules, depth: int, rows: int) -> bool:
    return depth < rules.max_depth and rows >= 2 * rules.min_leaf


@helper
def _rows_differ(gradients: Gradients, rows: Indices) -> bool:
    """Whether a split could gain anything. The first few rows usually show that it could."""
    lead, weights = rows[0], gradients.weights.values
    for row in rows[1:]:
        if len(gradients.classes) and gradients.classes[row] != gradients.classes[lead]:
            return True
        for output in range(len(gradients.pairs)):
            ours, theirs = gradients.pairs[output, row], gradients.pairs[output, lead]
            draws = (
                float(count_of(gradients, ours["packed"])),
                float(count_of(gradients, theirs["packed"])),
            )
            sizes = (weights[row], weights[lead]) if len(weights) else draws
            one, other = ours["gradient"] * sizes[1], theirs["gradient"] * sizes[0]
            # A weighted gradient was rounded after it was multiplied, once for each draw.
            rounding = draws[0] * sizes[1] + draws[1] * sizes[0] + 1e-15 * abs(one)
            if abs(one - other) > (rounding if len(weights) else 0):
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
