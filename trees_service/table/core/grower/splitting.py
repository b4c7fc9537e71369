"""Finding a node's best split.

Each feature's occupied bins are put in an order, and the cuts of that order are scored. Numbers
keep their own order, with missing cells tried at both ends. Levels are sorted by their means.
"""

from trees_service.table.arrays import Indices
from trees_service.table.compiled import helper, signed
from trees_service.table.core.grower.cuts import OpenNode, best_cut, node_score
from trees_service.table.core.grower.histograms import (
    clear_listed,
    count_column,
    list_marked,
    list_occupied,
)
from trees_service.table.core.grower.inputs import (
    BinnedTable,
    Gradients,
    GrowthRules,
    Pairs,
    curvature_of,
)
from trees_service.table.core.grower.levels import noise_of, sort_levels, write_level_set
from trees_service.table.core.grower.team import LEFT, RIGHT, UNSEEN, Team, best_post, next_post
from trees_service.table.core.grower.workspace import Workspace
from trees_service.table.draws import below, step


@helper
def best_split(
    node: OpenNode,
    features: Indices,
    own: tuple[int, int],
    table: BinnedTable,
    gradients: Gradients,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
) -> int:
    """The post of the first best split, or -1. If the drawn features have none, more are drawn.

    This member of the team searches the features in its `own` range.
    """
    parent = node_score(node, gradients, rules)
    curvature = curvature_of(gradients, node.totals[0]["packed"])
    # A split must gain more than rounding could.
    least = 1e-14 * abs(parent) + 1e-28 * node.centre**2 * curvature + 1e-9 * rules.labels
    for turn in range(len(features)):
        work.drawn[turn] = features[turn]
    state, at_once = node.key, rules.node_features or len(features)
    for first in range(0, len(features), at_once):
        post = next_post(team)
        best = team.splits[post]
        best["merit"], best["turn"] = least, -1
        for turn in range(first, min(first + at_once, len(features))):
            if rules.node_features:
                state = step(state)
                pick = turn + below(state, len(features) - turn)
                work.drawn[turn], work.drawn[pick] = work.drawn[pick], work.drawn[turn]
            feature = signed(work.drawn[turn])
            if own[0] <= feature < own[1] and _improves(
                node, parent, feature, table, gradients, rules, work, team, post
            ):
                best["turn"], best["feature"] = turn, feature
        post = best_post(team, post)
        if team.splits[post]["turn"] >= 0:
            return post
    return -1


@helper
def _improves(
    node: OpenNode,
    parent: float,
    feature: int,
    table: BinnedTable,
    gradients: Gradients,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
    post: int,
) -> bool:
    """Whether the feature has a better split than the one at `post`, which it then replaces."""
    best, improved, is_text = team.splits[post], False, table.is_text[feature]
    offset, count = _list_bins(node, feature, table, gradients, work)
    order, is_sorted, output = work.order[:count], is_text and count > 2, 0
    if is_sorted:
        output = sort_levels(
            order, work.ranks, node.histogram, offset, node.totals, node.outputs, gradients
        )
    has_missing, tried = not is_text and order[0] == 0, 0 if is_text else rules.tried_cuts
    work.order[count] = 0  # an order that starts a place later has missing cells last
    direction = table.directions[feature]
    has_two_orders = has_missing and (count > 2 or direction != 0)
    for shift in range(0 if count < 2 else 1 + has_two_orders):
        bins = work.order[shift : shift + count]
        bar = parent + best["merit"] * (1 - 1e-9) - 1e-15 * abs(parent)  # safely below the best
        cut, score = best_cut(
            node, feature, direction, offset, bins, tried, bar, gradients, rules, work
        )
        if cut < 0:
            continue
        gain = merit = score - parent
        if is_sorted:
            merit -= (count - 2) * noise_of(
                node.rows, node.totals, output, gradients, rules.entropy
            )
        if merit > best["merit"]:
            best["merit"], best["gain"], improved = merit, gain, True
            _copy_left_sums(team.left_sums[post], node, cut, work)
            if is_text:
                write_level_set(team.level_sets[post, : table.bin_counts[feature]], bins, cut)
            else:
                best["cut"] = _cut_between(bins[cut], bins[cut + 1], rules)
                best["missing_side"] = (RIGHT if shift else LEFT) if has_missing else UNSEEN
    if not node.counted:
        clear_listed(node.histogram, order, node.outputs)
    return improved


@helper
def _copy_left_sums(sums: Pairs, node: OpenNode, cut: int, work: Workspace) -> None:
    for output in range(len(sums)):
        sums[output]["gradient"] = sums[output]["packed"] = 0
    for searched in node.outputs:
        sums[searched]["gradient"] = work.left_gradients[searched, cut]
        sums[searched]["packed"] = work.left_packed[searched, cut]


@helper
def _list_bins(
    node: OpenNode, feature: int, table: BinnedTable, gradients: Gradients, work: Workspace
) -> tuple[int, int]:
    """Put the occupied bins in `work.order`. Returns the feature's first cell, and their number."""
    offset, bins = table.offsets[feature] * node.counted, table.bin_counts[feature]
    marking = not node.counted and len(node.rows) < bins
    if not node.counted:
        column = table.by_feature[feature]
        count_column(node.histogram, column, gradients, node.rows, work.marks, marking)
    if marking:
        return offset, list_marked(work.order, work.marks, bins)
    return offset, list_occupied(work.order, node.histogram[0, offset : offset + bins])


@helper
def _cut_between(last: int, following: int, rules: GrowthRules) -> int:
    cut = signed(last)
    if rules.middle_cuts and last and following:
        cut = (cut + signed(following) - 1) // 2
    return cut
