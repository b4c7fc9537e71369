"""Splitting a text column into two sets of levels.

Sorted by their means, the levels' best two sets lie on either side of one cut. But sorting fits
noise too, so a split must gain more the more levels it sorted.
"""

from trees_service.table.arrays import Bytes, Floats, Indices
from trees_service.table.compiled import helper, signed
from trees_service.table.growing.inputs import Gradients, Pairs, curvature_of, curvature_output


@helper
def _curvature(gradients: Gradients, sums: Pairs, output: int) -> float:
    return curvature_of(gradients, sums[curvature_output(gradients, output)]["weight"])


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
def noise_of(rows: Indices, totals: Pairs, output: int, gradients: Gradients) -> float:
    """What a split by one meaningless yes or no gains on average."""
    mean, squares, by_class = _mean(gradients, totals, output), 0.0, len(gradients.classes) > 0
    pairs = gradients.pairs[curvature_output(gradients, output)]
    for row in rows:
        gradient = pairs[row]["gradient"] * (not by_class or gradients.classes[row] == output)
        error = gradient * gradients.gradient_unit - mean * curvature_of(
            gradients, pairs[row]["weight"]
        )
        squares += error * error
    return squares / _curvature(gradients, totals, output)


@helper
def write_level_set(rule: Bytes, order: Indices, cut: int, rest_left: bool) -> None:
    """The rule that sends `order` left up to and including its place `cut`."""
    rule[:] = not rest_left
    for place in range(len(order)):
        rule[order[place]] = place > cut
