"""The losses that boosting descends: squared, logistic and softmax."""

from math import factorial, log
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Indices, Outputs, outputs_for
from trees_service.table.compiled import helper, signed
from trees_service.table.growing.inputs import Gradients, set_pair
from trees_service.table.model.links import link

_LEAST_CURVATURE = 1e-6
_SERIES = tuple(1 / factorial(power) for power in range(10, -1, -1))
_LOG_2 = log(2)


class Loss(NamedTuple):
    """A target is a number, or a class counted from 0. Kernels take a `Loss` as it is."""

    classes: int  # 0 for the squared loss, 2 for the logistic, more for softmax

    @property
    def outputs(self) -> int:
        return outputs_for(self.classes)

    def link(self, margins: Outputs) -> Outputs:
        return link(margins, self.classes)

    def ideal(self, targets: Floats) -> Outputs:
        """The outputs that would be exactly right."""
        if self.classes <= 2:
            return targets[None]
        return np.equal(np.arange(self.classes)[:, None], targets).astype(np.float64)

    def start(self, targets: Floats) -> Floats:
        """The best constant margins."""
        if not self.classes:
            return np.array([targets.mean()])
        # Half a row stands in for a class that these rows lack.
        logs = np.log(np.bincount(targets.astype(np.int64), minlength=self.classes).clip(0.5))
        margins: Floats = logs[1:] - logs[0] if self.classes == 2 else logs - logs.mean()
        return margins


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
def largest_gradient(loss: Loss, margins: Outputs, targets: Floats) -> float:
    if loss.classes:
        return 1.0
    largest = 0  # sizes are in the order of their bits, and a maximum of integers is vectorised
    for row in range(len(targets)):
        size = np.float64(abs(targets[row] - margins[0, row]))
        largest = max(largest, signed(size.view(np.int64)))
    return float(np.int64(largest).view(np.float64))


@helper
def set_gradients(
    loss: Loss, margins: Outputs, targets: Floats, scale: Gradients, chances: Outputs, rows: range
) -> None:
    """These rows' gradients, pointing downhill, and curvatures. `chances` gets their outputs."""
    own = slice(rows.start, rows.stop)
    targets = targets[own]
    if not loss.classes:
        pairs, given = scale.pairs[0, own], margins[0, own]
        for row in range(len(targets)):
            set_pair(pairs[row], targets[row] - given[row], 1.0, scale)
        return
    sums = chances[len(margins), own]  # it has a row more than `margins`, to work in
    sums[:] = loss.classes == 2  # of two classes, the negative has the margin 0
    for output in range(len(margins)):
        odds, given = chances[output, own], margins[output, own]
        for row in range(len(sums)):
            odds[row] = _exp(given[row])
            sums[row] += odds[row]
    for output in range(len(margins)):
        label, shares, pairs = (
            output + (loss.classes == 2),
            chances[output, own],
            scale.pairs[output, own],
        )
        for row in range(len(sums)):
            shares[row] /= sums[row]
        for row in range(len(sums)):
            chance = shares[row]
            curvature = max(chance * (1 - chance), _LEAST_CURVATURE)
            set_pair(pairs[row], (targets[row] == label) - chance, curvature, scale)


@helper
def total_loss(
    loss: Loss, margins: Outputs, targets: Floats, chances: Outputs, rows: Indices
) -> float:
    """The squared error or log loss of these rows, after `set_gradients` has filled `chances`."""
    total = 0.0
    for row in rows:
        if not loss.classes:
            total += (targets[row] - margins[0, row]) ** 2
        elif loss.classes == 2:
            total -= log(max(abs(1 - targets[row] - chances[0, row]), 1e-15))
        else:
            total -= log(max(chances[int(targets[row]), row], 1e-15))
    return total
