"""Monotone constraints, as bounds on the values of a node and of all below it.

A split on a rising feature must leave its left side no higher than its right. The value midway
between them then becomes the left side's upper bound and the right side's lower bound.
"""

from math import inf, log2

from trees_service.table.compiled import helper
from trees_service.table.core.grower.inputs import Gradients, GrowthRules, curvature_of

Bounds = tuple[float, float]

UNBOUNDED = -inf, inf


@helper
def clipped(value: float, bounds: Bounds) -> float:
    return min(max(value, bounds[0]), bounds[1])


@helper
def bounded_value(
    gradient: int, packed: int, bounds: Bounds, gradients: Gradients, rules: GrowthRules
) -> tuple[float, float]:
    """The best value that the bounds allow for these sums, and the score that the bounds cost."""
    curvature = curvature_of(gradients, packed) + rules.l2
    best = gradient * gradients.gradient_unit / curvature
    value = clipped(best, bounds)
    if rules.entropy and value != best:
        return value, curvature * (_surprise(best, value) + _surprise(1 - best, 1 - value))
    return value, curvature * (best - value) ** 2


@helper
def _surprise(share: float, predicted: float) -> float:
    return share * log2(share / predicted) if share > 0 else 0.0


@helper
def child_bounds(
    bounds: Bounds, direction: int, left: float, right: float
) -> tuple[Bounds, Bounds]:
    """For the two sides of a split, whose values are `left` and `right`."""
    middle = clipped(left / 2 + right / 2, bounds)
    below, above = (bounds[0], middle), (middle, bounds[1])
    if not direction:
        return bounds, bounds
    return (below, above) if direction > 0 else (above, below)
