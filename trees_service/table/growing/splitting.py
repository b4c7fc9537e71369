"""Finding a node's best split.

Each feature's occupied bins are put in an order, and the cuts of that order are scored. Numbers
keep their own order, with missing cells tried at both ends. Levels are sorted by their means.
"""

from math import log

from trees_service.table.arrays import Indices
from trees_service.table.compiled import helper, signed
from trees_service.table.draws import below, step
from trees_service.table.growing.cuts import OpenNode, best_cut, node_score
from trees_service.table.growing.histograms import (
    clear_listed,
    count_column,
    list_marked,
    list_occupied,
)
from trees_service.table.growing.inputs import BinnedTable, Gradients, GrowthRules, count_of
from trees_service.table.growing.levels import noise_of, sort_levels, write_level_set
from trees_service.table.growing.team import Team, best_post, next_post
from trees_service.table.growing.workspace import Workspace
from trees_service.table.model.trees import FIRST_LEVEL_SET, LEAF, number_rule

_ENTROPY_NOISE = 0.5 / log(2)  # the bits that one meaningless yes or no gains


@helper
def best_split(
    node: OpenNode,
    features: Indices,
    own: range,
    table: BinnedTable,
    gradients: Gradients,
    rules: GrowthRules,
    work: Workspace,
    team: Team,
) -> int:
    """The post of the first best split. If the features that it drew have none, it draws more.

    This member searches the features in its `own` range.
    """
    parent, rows = node_score(node, gradients, rules), count_of(gradients, node.totals[0]["weight"])
    # A split must gain more than rounding could.
    least = 1e-14 * abs(parent) + 1e-28 * node.centre**2 * rows + 1e-9 * rules.labels
    noise, noise_output = _ENTROPY_NOISE, -1
    for turn in range(len(features)):
        work.drawn[turn] = features[turn]
    state, done = node.key, 0
    while True:
        post, stop = (
            next_post(team),
            min(done + (rules.node_features or len(features)), len(features)),
        )
        best = team.splits[post]
        best["merit"], best["turn"], best["rule"] = least, -1, LEAF
        for turn in range(done, stop):
            if rules.node_features:
                state = step(state)
                pick = turn + below(state, len(features) - turn)
                work.drawn[turn], work.drawn[pick] = work.drawn[pick], work.drawn[turn]
            feature = signed(work.drawn[turn])
            if not own.start <= feature < own.stop:
                continue
            offset, count = _list_bins(node, feature, table, gradients, work)
            order, is_text, output = work.order[:count], table.is_text[feature], 0
            is_sorted, has_missing = is_text and count > 2, not is_text and order[0] == 0
            if is_sorted:
                output = sort_levels(
                    order, work.ranks, node.histogram, offset, node.totals, node.outputs, gradients
                )
            work.order[count] = 0  # an order that starts a place later has missing cells last
            for shift in range(0 if count < 2 else 1 + (has_missing and count > 2)):
                bins, tried = work.order[shift : shift + count], 0 if is_text else rules.tried_cuts
                bar = parent + best["merit"] * (1 - 1e-9) - 1e-15 * abs(parent)
                cut, score = best_cut(
                    node, feature, offset, bins, tried, bar, gradients, rules, work
                )
                gain = merit = score - parent if cut >= 0 else 0.0
                if is_sorted and merit > best["merit"]:
                    if output != noise_output and not rules.entropy:
                        noise = noise_of(node.rows, node.totals, output, gradients)
                        noise_output = output
                    merit -= (count - 2) * noise
                if merit <= best["merit"]:
                    continue
                best["merit"], best["gain"] = merit, gain
                best["turn"], best["feature"] = turn, feature
                left = team.left_sums[post]
                for every in range(len(left)):
                    left[every]["gradient"] = left[every]["weight"] = 0
                for searched in node.outputs:
                    left[searched]["gradient"] = work.left_gradients[searched, cut]
                    left[searched]["weight"] = work.left_weights[searched, cut]
                # What the node never saw, be it a level or a missing cell, follows the crowd.
                crowd_left = 2 * count_of(gradients, left[0]["weight"]) >= rows
                if is_text:
                    rule = team.level_sets[post, : table.bin_counts[feature]]
                    write_level_set(rule, bins, cut, crowd_left)
                    best["rule"] = FIRST_LEVEL_SET
                else:
                    missing_left = shift == 0 if has_missing else crowd_left
                    best["rule"] = _rule_between(bins[cut], bins[cut + 1], missing_left, rules)
            if not node.counted:
                clear_listed(node.histogram, order, node.outputs)
        post, done = best_post(team, post), stop
        if team.splits[post]["rule"] != LEAF or done == len(features):
            return post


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
def _rule_between(last: int, following: int, missing_left: bool, rules: GrowthRules) -> int:
    cut = signed(last)
    if rules.middle_cuts and last and following:
        cut = (cut + signed(following) - 1) // 2
    return signed(number_rule(cut, missing_left))
