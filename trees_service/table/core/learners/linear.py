"""A linear model with a ridge penalty, whose size cross-validation finds unless it is given."""

from dataclasses import replace
from math import ceil, inf

import numpy as np

from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.contract.specs import LinearSpec
from trees_service.table.core.learners import costs
from trees_service.table.core.learners.design import Design
from trees_service.table.core.learners.minimising import minimised
from trees_service.table.core.learners.trained import HeldOut, TrainedModel
from trees_service.table.core.losses import loss_for
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.training_set import TrainingSet

# The penalties that are tried in turn, for each training row, until one is clearly too light.
_PENALTIES = 10.0 ** np.arange(0.5, -8, -1)
_LEAST_PROGRESS = 2e-4  # the share by which a lighter penalty must lower the loss to be taken
_OVERFITTED = 1.01  # times the least loss; the search ends at a penalty that does this badly
_NEARLY_NONE = 0.02  # of the first loss; classes that are so well parted only get slower to fit
_ENOUGH_HELD_ROWS = 4_000  # to find the penalty by; any other folds are fitted with that one
_ROUGHLY, _CLOSELY = 1e-5, 1e-10  # tolerances, for a fold and for the model itself


def train_linear(data: TrainingSet, spec: LinearSpec) -> TrainedModel:
    solver = _Solver(data, spec)
    if spec.l2 is not None:
        return TrainedModel(solver.final(spec.l2, None))
    folds = data.folds(costs.LINEAR_FOLDS)[::-1]  # in time order, the latest comes first
    searching = folds[: ceil(_ENOUGH_HELD_ROWS / len(folds[0].held))]
    losses: list[float] = []
    found: list[Outputs] = []  # each searching fold's coefficients at the latest penalty
    least, penalty, best = inf, 0.0, found
    for tried in _PENALTIES * data.rows:
        starts = found or [None] * len(searching)
        found = [solver.fitted(fold.train, tried, start) for fold, start in zip(searching, starts)]
        losses.append(sum(solver.loss(one, fold.held) for one, fold in zip(found, searching)))
        if not best or losses[-1] < least * (1 - _LEAST_PROGRESS):
            least, penalty, best = losses[-1], tried, found
        # A level stretch is no end: a rare class, or the gap between two like columns, comes late.
        if losses[-1] > least * _OVERFITTED or (data.classes and least < _NEARLY_NONE * losses[0]):
            break
    best += [solver.fitted(fold.train, penalty, None) for fold in folds[len(best) :]]
    model = solver.final(penalty, best[0])
    data.workers.advance(1 + len(folds))
    return TrainedModel(
        model, [HeldOut(solver.model(one), fold.held) for one, fold in zip(best, folds)]
    )


class _Solver:
    """Fits any of a training set's rows, by giving the others no weight."""

    def __init__(self, data: TrainingSet, spec: LinearSpec) -> None:
        self._data, self._design, self._shares = data, Design(data), data.fitted_to.row_shares
        self._loss = loss_for(data.classes, spec.loss, spec.quantile).smoothed(data.fitted_to)
        self._unit = self._loss.curvature_scale(data.fitted_to)
        self._squares = self._design.squares(self._shares)

    def model(self, coefficients: Outputs) -> LinearModel:
        return self._design.model(coefficients, self._data.link_for(self._loss))

    def final(self, l2: float, start: Outputs | None) -> LinearModel:
        """On all the rows."""
        coefficients = self.fitted(np.arange(self._data.rows), l2, start, _CLOSELY)
        return replace(self.model(coefficients), l2=float(l2))

    def loss(self, coefficients: Outputs, rows: Integers) -> float:
        outputs = self._loss.link.outputs(self._design.margins(coefficients).take(rows, axis=1))
        return float(
            (self._loss.losses(outputs, self._data.targets[rows]) * self._shares[rows]).sum()
        )

    def fitted(
        self, rows: Integers, l2: float, start: Outputs | None, tolerance: float = _ROUGHLY
    ) -> Outputs:
        """The coefficients, sought from `start`."""
        design, loss, targets = self._design, self._loss, self._data.targets
        shape, weights = (self._data.outputs, design.columns), np.zeros(len(targets))
        weights[rows] = self._shares[rows]
        penalties = np.full(design.columns, l2 * self._unit)
        penalties[0] = 0
        if start is None:
            start = np.zeros(shape)
            start[:, 0] = loss.start(self._data.fitted_to.take(rows))

        def objective(flat: Floats) -> tuple[float, Floats]:
            self._data.workers.stop_if_abandoned()
            coefficients = flat.reshape(shape)
            outputs = loss.link.outputs(design.margins(coefficients))
            pull = penalties * coefficients
            cost = (pull * coefficients).sum() / 2
            value = (loss.losses(outputs, targets) * weights).sum() + cost
            slopes = pull - design.sums(loss.gradients(outputs, targets) * weights)
            return float(value), slopes.ravel()

        curvatures = (self._squares + 1e-9) * self._unit * loss.usual_curvature + penalties
        signs = np.tile(design.signs, shape[0])
        with np.errstate(over="ignore", invalid="ignore"):  # a step too far is only halved
            found = minimised(
                objective, start.ravel(), np.tile(curvatures, shape[0]), signs, tolerance
            )
        return found.reshape(shape)
