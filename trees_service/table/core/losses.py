"""The losses that boosting, the linear model and a stack's layer lower.

Boosting's compiled loops know each loss by its `code`; see `learners/derivatives.py`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from trees_service.table.arrays import Floats, Outputs
from trees_service.table.core.links import IDENTITY, LOG, Link, plain_link
from trees_service.table.core.observations import Observations, ideal_outputs
from trees_service.table.core.quantiles import weighted_quantile

SQUARED, QUANTILE, POISSON, CROSS_ENTROPY = range(4)

_TINY = 1e-300
_CORNER = 0.01  # of the usual error, over which a solver rounds off the quantile loss


class TrainingLoss(ABC):
    code: int
    link: Link = IDENTITY
    quantile = 0.0  # that it aims at, if any
    usual_curvature = 1.0  # of a row, in units of `curvature_scale`

    @abstractmethod
    def start(self, observed: Observations) -> Floats:
        """The best constant margins."""

    @abstractmethod
    def losses(self, outputs: Outputs, targets: Floats) -> Floats:
        """One for each row, and never negative."""

    def gradients(self, outputs: Outputs, targets: Floats) -> Outputs:
        """By the margins, and pointing downhill."""
        return targets - outputs

    def curvature_scale(self, observed: Observations) -> float:
        """What a penalty is multiplied by, so that the target's unit changes nothing."""
        return 1.0

    def smoothed(self, observed: Observations) -> Self:
        """Without any corner, for a solver that follows the gradient."""
        return self


class HalfSquaredError(TrainingLoss):
    code = SQUARED

    def start(self, observed: Observations) -> Floats:
        return np.array([observed.mean(observed.targets)])

    def losses(self, outputs: Outputs, targets: Floats) -> Floats:
        halves: Floats = (targets - outputs[0]) ** 2 / 2
        return halves


@dataclass(frozen=True)
class QuantileLoss(TrainingLoss):
    """The pinball loss, doubled so that at the quantile 0.5 it is the absolute error."""

    quantile: float = 0.5
    corner: float = 0.0  # errors this small count as if squared
    code = QUANTILE

    def start(self, observed: Observations) -> Floats:
        return np.array([weighted_quantile(observed.targets, observed.weights, self.quantile)])

    def losses(self, outputs: Outputs, targets: Floats) -> Floats:
        errors = targets - outputs[0]
        losses: Floats = np.hypot(errors, self.corner) + (2 * self.quantile - 1) * errors
        return losses

    def gradients(self, outputs: Outputs, targets: Floats) -> Outputs:
        errors = targets - outputs
        slopes: Outputs = errors / np.hypot(errors, self.corner) + (2 * self.quantile - 1)
        return slopes

    def curvature_scale(self, observed: Observations) -> float:
        return _CORNER / self.corner if self.corner else 1.0

    def smoothed(self, observed: Observations) -> Self:
        errors = abs(observed.targets - self.start(observed))
        usual = weighted_quantile(errors, observed.weights, 0.5) or observed.mean(errors)
        return replace(self, corner=_CORNER * usual or 1.0)


class PoissonLoss(TrainingLoss):
    """Half the Poisson deviance. Targets need not be whole, but none may be negative."""

    code, link = POISSON, LOG

    def start(self, observed: Observations) -> Floats:
        return np.log([self.curvature_scale(observed)])

    def losses(self, outputs: Outputs, targets: Floats) -> Floats:
        means = outputs[0].clip(_TINY)
        halves: Floats = targets * (np.log(targets.clip(_TINY)) - np.log(means)) - targets + means
        return halves.clip(0)

    def curvature_scale(self, observed: Observations) -> float:
        return observed.mean(observed.targets) or 1e-100  # a fold may hold only zeros


@dataclass(frozen=True)
class CrossEntropy(TrainingLoss):
    """The log loss of two classes, or of more."""

    classes: int
    code, usual_curvature = CROSS_ENTROPY, 0.15

    @property
    def link(self) -> Link:  # type: ignore[override]
        return plain_link(self.classes)

    def start(self, observed: Observations) -> Floats:
        totals = np.bincount(observed.targets.astype(np.int64), observed.weights, self.classes)
        logs = np.log(totals.clip(0.5))  # half a row stands in for a class that these rows lack
        margins: Floats = logs[1:] - logs[0] if self.classes == 2 else logs - logs.mean()
        return margins

    def losses(self, outputs: Outputs, targets: Floats) -> Floats:
        losses: Floats = -np.log(own_chances(outputs, targets).clip(_TINY))
        return losses

    def gradients(self, outputs: Outputs, targets: Floats) -> Outputs:
        return ideal_outputs(targets, self.classes) - outputs


def own_chances(outputs: Outputs, targets: Floats) -> Floats:
    """The probability that each row's own class was given."""
    if len(outputs) == 1:
        chances: Floats = abs(1 - targets - outputs[0])
        return chances
    return outputs[targets.astype(np.int64), np.arange(len(targets))]


def loss_for(classes: int, name: str | None = None, quantile: float | None = None) -> TrainingLoss:
    """`name` and `quantile` are a model's settings, which only numbers have."""
    if classes:
        return CrossEntropy(classes)
    if name in ("absolute", "quantile"):
        return QuantileLoss(quantile or 0.5)
    return PoissonLoss() if name == "poisson" else HalfSquaredError()
