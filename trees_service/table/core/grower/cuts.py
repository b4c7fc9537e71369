"""Scoring the cuts of one ordered list of bins.

A side's score is how far its loss falls if it gets a value of its own: G²/(H + l2), summed over the
outputs. For labels that is Gini's; with `entropy` it is G log(G/H). A gain is the two sides' scores
less their parent's.
"""

from math import inf, log2
from typing import NamedTuple

from trees_service.table.arrays import Floats, Indices, Integers
from trees_service.table.compiled import helper, unsigned
from trees_service.table.core.grower.bounds import UNBOUNDED, Bounds, bounded_value
from trees_service.table.core.grower.inputs import (
    Gradients,
    GrowthRules,
    Pairs,
    count_of,
    curvature_of,
    curvature_output,
)
from trees_service.table.core.grower.workspace import LANES, Workspace
from trees_service.table.draws import below, scrambled


class OpenNode(NamedTuple):
    rows: Indices
    totals: Pairs  # for each output
    outputs: Indices  # those to search, from 0
    histogram: Pairs  # shape (outputs, cells)
    counted: bool  # whether the histogram holds all the features
    centre: float  # what gradients are measured from, for each unit of curvature
    key: int  # seeds its draws
    bounds: Bounds  # on its last output, and on that of every node below it


@helper
def _score(
    gradient: int, packed: int, centre: float, gradients: Gradients, l2: float, entropy: bool
) -> float:
    curvature = curvature_of(gradients, packed)
    slope = gradient * gradients.gradient_unit - centre * curvature
    if entropy:
        return slope * log2(slope / curvature) if gradient else 0.0
    return slope * slope / (curvature + l2)


@helper
def node_score(node: OpenNode, gradients: Gradients, rules: GrowthRules) -> float:
    score = 0.0
    for output in node.outputs:
        gradient = node.totals[output]["gradient"]
        packed = node.totals[curvature_output(gradients, output)]["packed"]
        score += _score(gradient, packed, node.centre, gradients, rules.l2, rules.entropy)
    if node.bounds != UNBOUNDED:
        gradient, packed = node.totals[-1]["gradient"], node.totals[0]["packed"]
        score -= bounded_value(gradient, packed, node.bounds, gradients, rules)[1]
    return score


@helper
def _constrain(
    scores: Floats,
    direction: int,
    node: OpenNode,
    gradients: Gradients,
    rules: GrowthRules,
    work: Workspace,
) -> None:
    """Take off what the node's bounds cost, and rule out the cuts that go against `direction`."""
    all_gradient, all_packed = node.totals[-1]["gradient"], node.totals[0]["packed"]
    for cut in range(len(scores)):
        gradient, packed = work.left_gradients[-1, cut], work.left_packed[0, cut]
        left, left_cost = bounded_value(gradient, packed, node.bounds, gradients, rules)
        gradient, packed = all_gradient - gradient, all_packed - packed
        right, right_cost = bounded_value(gradient, packed, node.bounds, gradients, rules)
        scores[cut] -= inf if direction * (right - left) < 0 else left_cost + right_cost


@helper
def _add_scores(
    scores: Floats,
    left_sums: tuple[Integers, Integers],
    total: tuple[int, int],
    centre: float,
    gradients: Gradients,
    l2: float,
    entropy: bool,
) -> None:
    for cut in range(len(scores)):
        gradient, packed = left_sums[0][cut], left_sums[1][cut]
        left = _score(gradient, packed, centre, gradients, l2, entropy)
        right = _score(total[0] - gradient, total[1] - packed, centre, gradients, l2, entropy)
        scores[cut] += left + right


@helper
def best_cut(
    node: OpenNode,
    feature: int,
    direction: int,
    offset: int,
    order: Indices,
    tried: int,
    bar: float,
    gradients: Gradients,
    rules: GrowthRules,
    work: Workspace,
) -> tuple[int, float]:
    """The first best legal cut, which lies after that place in `order`, and its score.

    It is -1 if none passes `bar`. The feature's cells start at `offset`.
    Each cut's left sums stay in `work`.
    """
    cuts = len(order) - 1
    # Whole vectors are quicker than a loop over the rest, whose scores are never read.
    scores = work.scores[: (cuts + LANES - 1) & -LANES]
    scores[:] = 0
    for output in node.outputs:
        cells, gradient, packed = node.histogram[output, offset:], 0, 0
        lefts, left_packed = work.left_gradients[output], work.left_packed[output]
        for cut in range(cuts):
            gradient += cells[order[cut]]["gradient"]
            packed += cells[order[cut]]["packed"]
            lefts[cut], left_packed[cut] = gradient, packed
        shared = curvature_output(gradients, output)
        total = node.totals[output]["gradient"], node.totals[shared]["packed"]
        sums = lefts, work.left_packed[shared]
        if rules.entropy:  # given as a constant, so that the other loop takes no logarithm
            _add_scores(scores, sums, total, 0.0, gradients, 0.0, True)
        else:
            _add_scores(scores, sums, total, node.centre, gradients, rules.l2, False)
    if direction or node.bounds != UNBOUNDED:
        _constrain(scores[:cuts], direction, node, gradients, rules, work)

    low, high = _legal_cuts(work.left_packed[0, :cuts], node, gradients, rules.min_leaf)
    stride = 1
    if 0 < tried < high - low:
        stride = (high - low) // tried
        low += below(scrambled(node.key + 7919 * feature), stride)
    return _first_best(scores, low, high, stride, bar)


@helper
def _legal_cuts(
    left_packed: Integers, node: OpenNode, gradients: Gradients, min_leaf: int
) -> tuple[int, int]:
    low, high = 0, len(left_packed)
    most = count_of(gradients, node.totals[0]["packed"]) - min_leaf
    while low < high and count_of(gradients, left_packed[unsigned(low)]) < min_leaf:
        low += 1
    while low < high and count_of(gradients, left_packed[unsigned(high - 1)]) > most:
        high -= 1
    return low, high


@helper
def _first_best(scores: Floats, cut: int, stop: int, stride: int, bar: float) -> tuple[int, float]:
    best, top, passing, legal = -1, bar, 0, scores[cut:stop]
    for place in range(len(legal)):  # most features have no such cut, and this loop is vectorised
        passing += legal[place] > bar
    while passing and cut < stop:
        score = scores[unsigned(cut)]
        best, top = cut if score > top else best, max(score, top)
        cut += stride
    return best, top
