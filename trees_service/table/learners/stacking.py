"""Fitting the second layer of a stack. `members` has shape (members, outputs, rows)."""

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import StackSpec
from trees_service.table.data.binned import BinnedSplit
from trees_service.table.learners.losses import Loss
from trees_service.table.learners.problem import Problem
from trees_service.table.learners.results import Result
from trees_service.table.model.models import Layer, log_odds

LAYER_FOLDS = 3

_LESSON_RATE = 2.0
# The penalty holds weights to about ±0.4 of equal shares, unless the rows say otherwise.
_WEIGHT_PENALTY = 6.0
_BIAS_PENALTY = 1.0
_NEWTON_STEPS = 50


def layer_for(
    stack: StackSpec, members: list[Result], problem: Problem, data: BinnedSplit
) -> Layer:
    """`members` are the bases' results on all of `data`."""
    if stack.fit_on in data.parts:
        part = data.parts[stack.fit_on]
        inputs, targets = np.array([m.outputs[:, part] for m in members]), data.targets[part]
    else:  # without validation rows, out-of-fold outputs stand in for them
        inputs, rows = _out_of_fold(members)
        targets = problem.targets[rows]
    return _fitted(inputs, targets, problem, stack.layer_steps)


def stack_result(
    stack: StackSpec, members: list[Result], layer: Layer, problem: Problem, out_of_fold: bool
) -> Result:
    classes = problem.loss.classes
    result = Result(layer.combined([member.outputs for member in members], classes))
    result.cost = sum(member.cost for member in members) + len(members) + len(layer.bias)
    if shuffled := [member.shuffled for member in members if member.shuffled is not None]:
        result.shuffled = layer.combined(shuffled, classes)
    if out_of_fold:
        inputs, rows = _out_of_fold(members)
        result.out_of_fold = np.full((problem.loss.outputs, problem.rows), np.nan)
        for train, held in problem.folds(LAYER_FOLDS, rows):
            if stack.fit_on == "outOfFold":  # the layer must not have seen these rows either
                targets = problem.targets[rows[train]]
                layer = _fitted(inputs[:, :, train], targets, problem, stack.layer_steps)
            result.out_of_fold[:, rows[held]] = layer.combined(list(inputs[:, :, held]), classes)
    return result


def _out_of_fold(members: list[Result]) -> tuple[Floats, Integers]:
    """On the training rows for which every member has outputs; and those rows."""
    inputs = np.array([member.out_of_fold for member in members])
    rows = (~np.isnan(inputs[:, 0]).any(axis=0)).nonzero()[0]
    return inputs.take(rows, axis=2), rows


def _fitted(members: Floats, targets: Floats, problem: Problem, steps: int | None) -> Layer:
    loss = problem.loss
    if not loss.classes:
        return _linear(members[:, 0], targets, 0.0 if steps else _WEIGHT_PENALTY)
    ideal = loss.ideal(targets)
    if steps:
        return _descended(members, ideal, problem, steps)
    return _converged(np.array([log_odds(outputs) for outputs in members]), ideal, loss)


def _linear(members: Floats, targets: Floats, penalty: float) -> Layer:
    """Least squares, as a correction to the members' plain mean."""
    count, means = len(members), members.mean(axis=1)
    inputs = members.T - means
    errors = targets - targets.mean() - inputs.mean(axis=1)
    prior = np.eye(count) * np.sqrt(penalty) * errors.std()
    # Directions in which the inputs barely differ would get huge weights that cancel.
    change = np.linalg.lstsq(np.vstack([inputs, prior]), np.append(errors, np.zeros(count)), 1e-6)
    weights = 1 / count + change[0]
    return Layer(weights, np.array([targets.mean() - weights @ means]), False)


def _margins(parameters: Floats, inputs: Floats) -> Floats:
    """`parameters` are the weights and then the biases."""
    weights, bias = np.split(parameters, [len(inputs)])
    margins: Floats = np.einsum("m,mkn->kn", weights, inputs) + bias[:, None]
    return margins


def _slopes(inputs: Floats, errors: Floats) -> Floats:
    return np.append(np.einsum("mkn,kn->m", inputs, errors), errors.sum(axis=1))


def _descended(members: Floats, ideal: Floats, problem: Problem, steps: int) -> Layer:
    """The lessons' way: some steps of gradient descent from zero, on the probabilities."""
    parameters = np.zeros(len(members) + len(ideal))
    for _ in range(steps):
        errors = problem.loss.link(_margins(parameters, members)) - ideal
        parameters -= _LESSON_RATE / ideal.shape[1] * _slopes(members, errors)
        problem.workers.advance(1)
    return Layer(parameters[: len(members)], parameters[len(members) :], False)


def _converged(inputs: Floats, ideal: Floats, loss: Loss) -> Layer:
    """Newton's method on the penalised log loss, halving any step that does not lower it."""
    count = len(inputs)
    prior = np.append(np.full(count, 1 / count), np.zeros(len(ideal)))
    penalties = np.append(np.full(count, _WEIGHT_PENALTY), np.full(len(ideal), _BIAS_PENALTY))

    def objective(parameters: Floats) -> tuple[float, Floats]:
        chances = loss.link(_margins(parameters, inputs))
        right = (chances * ideal).sum(axis=0) if len(ideal) > 1 else abs(1 - ideal - chances)
        cost = penalties @ (parameters - prior) ** 2 / 2
        return float(cost - np.log(right.clip(1e-300)).sum()), chances

    parameters, (value, chances) = prior, objective(prior)
    for _ in range(_NEWTON_STEPS):
        slopes = _slopes(inputs, chances - ideal) + penalties * (parameters - prior)
        step = np.linalg.solve(_curvatures(inputs, chances) + np.diag(penalties), slopes)
        while abs(step).max() > 1e-7 and (trial := objective(parameters - step))[0] > value:
            step /= 2
        if abs(step).max() <= 1e-7:
            break
        parameters, (value, chances) = parameters - step, trial
    return Layer(parameters[:count], parameters[count:], True)


def _curvatures(inputs: Floats, chances: Floats) -> Floats:
    """The log loss's Hessian: each row's covariance of the inputs over its classes."""
    weighted = inputs * chances
    cross = weighted.sum(axis=2)
    squares = np.block(
        [[np.einsum("mkn,lkn->ml", weighted, inputs), cross], [cross.T, np.diag(chances.sum(1))]]
    )
    means = np.vstack([weighted.sum(axis=1), chances])
    hessian: Floats = squares - np.einsum("in,jn->ij", means, means)
    return hessian
