"""Each loss's gradients, curvatures and held-out total, compiled for boosting."""

from math import factorial, inf, log
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Indices, Outputs
from trees_service.table.compiled import helper, signed
from trees_service.table.core.grower.inputs import Gradients, set_pair
from trees_service.table.core.losses import CROSS_ENTROPY, POISSON, QUANTILE, SQUARED

_LEAST_CURVATURE = 1e-6
_SERIES = tuple(1 / factorial(power) for power in range(10, -1, -1))
_LOG_2 = log(2)


class Objective(NamedTuple):
    """A loss, and what it is measured on. The arrays cover the whole table."""

    code: int
    quantile: float
    targets: Floats
    weights: Floats
    margins: Outputs
    outputs: Outputs  # `set_gradients` fills them; there is one row more, for it to work in


@helper
def _exp(x: float) -> float:
    """To 13 digits. Unlike the C library's, it is vectorised and the same on every machine."""
    x = min(max(x, -700.0), 700.0)
    halvings = np.rint(x * (1 / _LOG_2))
    rest, series = x - halvings * _LOG_2, 0.0
    for coefficient in _SERIES:
        series = series * rest + coefficient
    return float(series * np.int64((int(halvings) + 1023) << 52).view(np.float64))


@helper
def largest_derivatives(objective: Objective) -> tuple[float, float]:
    """Bounds on any row's gradient and curvature, before it is weighted."""
    targets, margins = objective.targets, objective.margins[0]
    if objective.code == SQUARED:
        largest = 0  # sizes are in the order of their bits, and a maximum of integers is vectorised
        for row in range(len(targets)):
            size = np.float64(abs(targets[row] - margins[row]))
            largest = max(largest, signed(size.view(np.int64)))
        return float(np.int64(largest).view(np.float64)), 1.0
    if objective.code == POISSON:
        target, margin = 0.0, -inf
        for row in range(len(targets)):
            target, margin = max(target, targets[row]), max(margin, margins[row])
        return max(target, _exp(margin)), _exp(margin)
    return 1.0, 1.0


@helper
def set_gradients(objective: Objective, scale: Gradients, rows: slice) -> None:
    """These rows' weighted gradients, pointing downhill, and curvatures."""
    targets, weights = objective.targets[rows], objective.weights[rows]
    pairs, margins, means = (
        scale.pairs[0, rows],
        objective.margins[0, rows],
        objective.outputs[0, rows],
    )
    if objective.code == SQUARED:
        for row in range(len(targets)):
            set_pair(pairs[row], weights[row] * (targets[row] - margins[row]), weights[row], scale)
    elif objective.code == QUANTILE:
        up, down = objective.quantile, objective.quantile - 1
        for row in range(len(targets)):
            gradient = up * (targets[row] > margins[row]) + down * (targets[row] < margins[row])
            set_pair(pairs[row], weights[row] * gradient, weights[row], scale)
    elif objective.code == POISSON:
        for row in range(len(targets)):
            means[row] = _exp(margins[row])
        for row in range(len(targets)):
            weight = weights[row]
            set_pair(pairs[row], weight * (targets[row] - means[row]), weight * means[row], scale)
    else:
        _set_class_gradients(objective, scale, rows)


@helper
def _set_class_gradients(objective: Objective, scale: Gradients, rows: slice) -> None:
    targets, weights, count = (
        objective.targets[rows],
        objective.weights[rows],
        len(objective.margins),
    )
    sums = objective.outputs[count, rows]
    sums[:] = count == 1  # of two classes, the negative has the margin 0
    for output in range(count):
        odds, margins = objective.outputs[output, rows], objective.margins[output, rows]
        for row in range(len(sums)):
            odds[row] = _exp(margins[row])
            sums[row] += odds[row]
    for output in range(count):
        label = output + (count == 1)
        chances, pairs = objective.outputs[output, rows], scale.pairs[output, rows]
        for row in range(len(sums)):
            chances[row] /= sums[row]
        for row in range(len(sums)):
            chance, weight = chances[row], weights[row]
            curvature = max(chance * (1 - chance), _LEAST_CURVATURE)
            set_pair(
                pairs[row], weight * ((targets[row] == label) - chance), weight * curvature, scale
            )


@helper
def total_loss(objective: Objective, rows: Indices) -> float:
    """The weighted loss of these rows, up to a constant factor. `set_gradients` must have run."""
    total, outputs = 0.0, objective.outputs
    for row in rows:
        target = objective.targets[row]
        error = target - objective.margins[0, row]
        if objective.code == CROSS_ENTROPY:
            is_binary = len(objective.margins) == 1
            chance = abs(1 - target - outputs[0, row]) if is_binary else outputs[int(target), row]
            loss = -log(max(chance, 1e-15))
        elif objective.code == POISSON:
            mean = outputs[0, row]
            loss = mean - target + (target * log(target / mean) if target else 0.0)
        elif objective.code == QUANTILE:
            loss = error * (objective.quantile - (error < 0))
        else:
            loss = error**2
        total += objective.weights[row] * loss
    return total
