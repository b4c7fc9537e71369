"""Growing one tree, depth first.

Each node has a stretch of one array of row numbers. Splitting it deals those rows to the same
stretch of a second array. The smaller child is grown first: its histogram is counted, and the
larger one's is what then remains of their parent's.
"""

from trees_service.table.arrays import BinColumn, Bytes, Indices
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
from trees_service.table.model.trees import FIRST_LEVEL_SET, LEAF, Trees

# How a waiting node comes by a histogram of all the features.
_NO_HISTOGRAM, _BY_COUNTING, _BY_SUBTRACTION = range(3)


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
    nodes[0]["depth"] = 0
    _wait(
        work,
        0,
        0,
        (0, row_count),
        1,
        0,
        _BY_COUNTING * (len(work.histograms) > 1 and row_count > large),
    )
    size, top = 1, 0
    while top >= 0:
        entry, totals = work.waiting[top], work.totals[top]
        index, start, stop, path = entry["node"], entry["start"], entry["stop"], entry["path"]
        node, level, source = nodes[index], entry["histogram"], entry["source"]
        counted = source != _NO_HISTOGRAM
        depth, count = signed(node["depth"]), count_of(gradients, totals[0]["weight"])
        node["left"], node["rule"], node["feature"] = index, LEAF, 0
        node["count"], node["gain"] = count, 0.0
        for output in range(len(totals)):
            weight = totals[curvature_output(gradients, output)]["weight"]
            slope = totals[output]["gradient"] * gradients.gradient_unit
            values[index, output] = slope / (curvature_of(gradients, weight) + rules.l2)

        rows, histogram = work.rows[depth & 1, start:stop], work.histograms[level]
        if source == _BY_COUNTING:
            count_features(histogram, table, gradients, rows, low, high)
            if depth:
                subtract(work.histograms[level - 1], histogram, cells)
        post = -1
        if _may_split(rules, depth, count) and _rows_differ(gradients, rows):
            outputs = work.outputs[: _list_outputs(work.outputs, totals, gradients)]
            centre, key = values[index, 0] * rules.centred, scrambled(seed + scrambled(path))
            searched = OpenNode(rows, totals, outputs, histogram, counted, centre, key)
            own = range(low, high)
            post = best_split(searched, features, own, table, gradients, rules, work, team)
        if post < 0 or team.splits[post]["rule"] == LEAF:
            if counted:
                clear(histogram, cells)
            top -= 1
            continue

        split, left_sums = team.splits[post], team.left_sums[post]
        feature, rule = split["feature"], split["rule"]
        if rule == FIRST_LEVEL_SET:
            rule, free = free, free + table.bin_counts[feature]
            for bin_ in range(free - rule):
                trees.sides[rule + bin_] = team.level_sets[post, bin_]
        node["left"], node["rule"], node["feature"], node["gain"] = (
            size,
            rule,
            feature,
            split["gain"],
        )
        nodes[size]["depth"] = nodes[size + 1]["depth"] = depth + 1
        left_count, middle = count_of(gradients, left_sums[0]["weight"]), start
        goes_on = _may_split(rules, depth + 1, max(left_count, count - left_count))
        if goes_on:
            dealt = work.rows[~depth & 1, start:stop]
            middle += _partition(rows, table.by_feature[feature], trees.sides[rule:], dealt)
        keep = counted and goes_on and level + 1 < len(work.histograms)
        keep = keep and max(middle - start, stop - middle) > large
        if counted and not keep:
            clear(histogram, cells)

        # The larger child takes its parent's place on the stack, and the smaller goes on top.
        smaller, bounds = signed(2 * left_count > count), (start, middle, stop)
        for output in range(len(totals)):
            left, right = work.totals[top + 1 - smaller, output], work.totals[top + smaller, output]
            gradient, weight = left_sums[output]["gradient"], left_sums[output]["weight"]
            right["gradient"] = totals[output]["gradient"] - gradient
            right["weight"] = totals[output]["weight"] - weight
            left["gradient"], left["weight"] = gradient, weight
        for above, side, way in ((0, 1 - smaller, _BY_SUBTRACTION), (1, smaller, _BY_COUNTING)):
            stretch, kept = (bounds[side], bounds[side + 1]), level + above * keep
            _wait(work, top + above, size + side, stretch, 2 * path + side, kept, way * keep)
        size, top = size + 2, top + 1
    trees.starts[number + 1] = trees.starts[number] + size
    return free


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
def _wait(
    work: Workspace,
    place: int,
    node: int,
    stretch: tuple[int, int],
    path: int,
    histogram: int,
    source: int,
) -> None:
    entry = work.waiting[place]
    entry["node"], entry["path"], (entry["start"], entry["stop"]) = node, path, stretch
    entry["histogram"], entry["source"] = histogram, source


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
