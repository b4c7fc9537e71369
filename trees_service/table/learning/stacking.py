"""The second layer of a stack, which weighs the base models' outputs."""

from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.learning.draws import shuffled
from trees_service.table.learning.problem import Problem, logistic

_STEPS = 400
_RATE = 2.0
_LARGEST = 1e150  # far beyond any target; it keeps the square of a wild output finite


class Layer(NamedTuple):
    weights: list[float]
    bias: float

    def outputs(self, inputs: Floats, classifies: bool) -> Floats:
        """`inputs` has shape (models, rows). No BLAS, so a row's answer ignores its neighbours."""
        margins = np.full(inputs.shape[1], self.bias)
        for weight, row in zip(self.weights, inputs):
            margins += weight * row
        return logistic(margins) if classifies else margins.clip(-_LARGEST, _LARGEST)


def fit_layer(inputs: Floats, targets: Floats, classifies: bool) -> Layer:
    """Logistic regression by gradient descent from zero, or least squares."""
    if classifies:
        design = np.vstack([inputs, np.ones(len(targets))])
        weights = np.zeros(len(design))
        for _ in range(_STEPS):
            weights -= _RATE / len(targets) * (design @ (logistic(weights @ design) - targets))
        return Layer(weights[:-1].tolist(), float(weights[-1]))
    means = inputs.mean(axis=1)
    # Directions in which the inputs barely differ would get huge weights that cancel.
    weights = np.linalg.lstsq(inputs.T - means, targets - targets.mean(), rcond=1e-6)[0]
    return Layer(weights.tolist(), float(targets.mean() - weights @ means))


def folds(problem: Problem, count: int) -> list[tuple[Integers, Integers]]:
    """For each fold, the rows to train on and the rows held out. Classes are dealt evenly."""
    rows = len(problem.targets)
    order = shuffled(rows, 0)
    if problem.classifies:
        order = order[problem.targets.take(order).argsort(kind="stable")]
    fold = np.empty(rows, np.int64)
    fold[order] = np.arange(rows) % count
    return [((fold != k).nonzero()[0], (fold == k).nonzero()[0]) for k in range(min(count, rows))]
