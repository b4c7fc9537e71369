"""Splitting a text column into two sets of levels.

Sorted by their means, the levels' best two sets lie on either side of one cut. But sorting fits
noise too, so a split must gain more the more levels it sorted.
"""

from math import log

from trees_service.table.arrays import Bytes, Floats, Indices
from trees_service.table.compiled import helper, signed
from trees_service.table.core.grower.inputs import Gradients, Pairs, curvature_of, curvature_output
from trees_service.table.core.grower.team import UNSEEN

_ENTROPY_NOISE = 0.5 / log(2)  # the bits that one meaningless yes or no gains


@helper
def _curvature(gradients: Gradients, sums: Pairs, output: int) -> float:
    return curvature_of(gradients, sums[curvature_output(gradients, output)]["packed"])


@helper
def _mean(gradients: Gradients, sums: Pairs, output: int) -> float:
    return float(
        sums[output]["gradient"] * gradients.gradient_unit / _curvature(gradients, sums, output)
    )


@helper
def sort_levels(
    order: Indices,
    ranks: Floats,
    histogram: Pairs,
    offset: int,
    totals: Pairs,
    outputs: Indices,
    gradients: Gradients,
) -> int:
    """Sort `order` by the output in which the levels differ most, and return that output."""
    chosen, widest, count = 0, 0.0, len(order)
    for place in range(len(outputs) if len(outputs) > 1 else 0):
        output = signed(outputs[place])
        mean, spread = _mean(gradients, totals, output), 0.0
        for level in order:
            cell = histogram[:, offset + level]
            gap = _mean(gradients, cell, output) - mean
            spread += gap * gap * _curvature(gradients, cell, output)
        if spread > widest * (1 + 1e-9):  # or rounding would settle a tie
            chosen, widest = output, spread
    for level in order:
        ranks[level] = _mean(gradients, histogram[:, offset + level], chosen)
    # Shell sort: quick for the usual few levels, and good enough for a thousand.
    gap = 1
    while 9 * gap < count:
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, count):
            level, place = order[end], end
            while place >= gap and ranks[order[place - gap]] > ranks[level]:
                order[place] = order[place - gap]
                place -= gap
            order[place] = level
        gap //= 3
    return chosen


@helper
def noise_of(
    rows: Indices, totals: Pairs, output: int, gradients: Gradients, entropy: bool
) -> float:
    """What a split by one meaningless yes or no gains on average."""
    weights, are_repeats = gradients.weights.values, gradients.weights.are_repeats
    if entropy and (are_repeats or not len(weights)):
        return _ENTROPY_NOISE
    mean, squares, by_class = _mean(gradients, totals, output), 0.0, len(gradients.classes) > 0
    pairs = gradients.pairs[curvature_output(gradients, output)]
    for row in rows:
        curvature = curvature_of(gradients, pairs[row]["packed"])
        gradient = pairs[row]["gradient"] * (not by_class or gradients.classes[row] == output)
        error = curvature if entropy else gradient * gradients.gradient_unit - mean * curvature
        squares += error * error / weights[row] if are_repeats else error * error
    return squares / _curvature(gradients, totals, output) * (_ENTROPY_NOISE if entropy else 1)


@helper
def write_level_set(sides: Bytes, order: Indices, cut: int) -> None:
    """Send `order` left up to and including its place `cut`, and the rest of it right."""
    sides[:] = UNSEEN
    for place in range(len(order)):
        sides[order[place]] = place > cut
