"""Fitting the second layer of a stack. `members` has shape (members, outputs, rows)."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import BaseSpec, StackSpec
from trees_service.table.core.learners.outcomes import Outcome
from trees_service.table.core.links import IDENTITY, LOG
from trees_service.table.core.losses import QuantileLoss, TrainingLoss, loss_for
from trees_service.table.core.model.models import LEAST_CHANCE, Layer
from trees_service.table.core.observations import Observations
from trees_service.table.core.training_set import TrainingSet

LAYER_FOLDS = 3

_LESSON_RATE = 2.0
# The penalty holds weights to about ±0.4 of equal shares, unless the rows say otherwise.
_WEIGHT_PENALTY = 6.0
_BIAS_PENALTY = 1.0
_NEWTON_STEPS = 50
_REWEIGHTINGS = 30
_LEAST_RATE = 0.01  # of the mean; a leaf of zeros would have an endless logarithm


def is_weighted_mean(stack: StackSpec, members: Sequence[BaseSpec], data: TrainingSet) -> bool:
    """Whether the weights must add up to 1, with no bias.

    In time order, each fold's members lag a drifting target by that fold's own amount. A free
    layer would learn the drift from that, and so seem to have learned from the features. But only
    a bias can turn members that all predict the mean into a quantile.
    """
    needs_bias = all(one.predicted_quantile != stack.predicted_quantile for one in members)
    return data.is_in_time_order and not (stack.layer_steps or needs_bias)


def layer_for(
    stack: StackSpec,
    members: list[Outcome],
    data: TrainingSet,
    validation: Observations | None,
    is_mean: bool = False,
) -> Layer:
    """In the `members`' outputs, any `validation` rows follow the training rows."""
    if stack.fit_on == "train":
        part, observed = slice(data.rows), data.fitted_to
    elif stack.fit_on == "validation" and validation:
        part, observed = slice(data.rows, data.rows + len(validation)), validation.as_rates()
    else:  # without validation rows, out-of-fold outputs stand in for them
        inputs, rows = _out_of_fold(members)
        return _fitted(inputs, data.fitted_to.take(rows), stack, data, is_mean)
    inputs = np.array([member.outputs[:, part] for member in members])
    return _fitted(inputs, observed, stack, data, is_mean)


def stack_outcome(
    stack: StackSpec,
    members: list[Outcome],
    layer: Layer,
    data: TrainingSet,
    out_of_fold: bool,
    is_mean: bool = False,
) -> Outcome:
    shuffled = [member.shuffled for member in members if member.shuffled is not None]
    return Outcome(
        layer.combined([member.outputs for member in members]),
        _unseen_outputs(stack, members, layer, data, is_mean) if out_of_fold else None,
        cost=sum(member.cost for member in members) + len(members) + len(layer.bias),
        shuffled=layer.combined(shuffled) if shuffled else None,
    )


def _unseen_outputs(
    stack: StackSpec, members: list[Outcome], layer: Layer, data: TrainingSet, is_mean: bool
) -> Floats:
    inputs, rows = _out_of_fold(members)
    unseen = np.full((data.outputs, data.rows), np.nan)
    for train, held in data.folds(LAYER_FOLDS, rows):
        if stack.fit_on == "outOfFold":  # the layer must not have seen these rows either
            observed = data.fitted_to.take(rows[train])
            layer = _fitted(inputs[:, :, train], observed, stack, data, is_mean)
        unseen[:, rows[held]] = layer.combined(list(inputs[:, :, held]))
    return unseen


def _out_of_fold(members: list[Outcome]) -> tuple[Floats, Integers]:
    """On the training rows for which every member has outputs; and those rows."""
    inputs = np.array([member.out_of_fold for member in members])
    rows = (~np.isnan(inputs[:, 0]).any(axis=0)).nonzero()[0]
    return inputs.take(rows, axis=2), rows


def _fitted(
    members: Floats, observed: Observations, stack: StackSpec, data: TrainingSet, is_mean: bool
) -> Layer:
    """A member whose weight would be negative is left out, where that could do harm."""
    # It would undo a monotone feature; and a weighted mean has no such weight.
    must_be_positive = data.encoder.directions.any() or is_mean
    kept, weights = np.arange(len(members)), np.zeros(len(members))
    while True:
        layer = _unconstrained(members[kept], observed, stack, data, is_mean)
        if not must_be_positive or layer.weights.min() >= 0:
            weights[kept] = layer.weights
            return layer._replace(weights=weights)
        if len(kept) == 1:
            start = loss_for(data.classes, stack.loss, stack.quantile).start(observed)
            return layer._replace(weights=weights, bias=start)
        kept = np.delete(kept, layer.weights.argmin())


def _unconstrained(
    members: Floats, observed: Observations, stack: StackSpec, data: TrainingSet, is_mean: bool
) -> Layer:
    loss, steps = loss_for(data.classes, stack.loss, stack.quantile), stack.layer_steps
    if steps and data.classes:
        return _descended(members, observed, loss, steps, data)
    if loss.link is not IDENTITY:
        return _converged(members, observed, loss, is_mean)
    fit = partial(_least_squares, members[:, 0], 0.0 if steps else _WEIGHT_PENALTY, is_mean)
    layer = fit(observed)
    if isinstance(loss, QuantileLoss):
        layer = _reweighted(members, observed, fit, layer, loss.smoothed(observed))
    return layer._replace(link=data.link_for(loss))


def _least_squares(members: Floats, penalty: float, is_mean: bool, observed: Observations) -> Layer:
    """As a correction to the members' plain mean."""
    count, means = len(members), np.array([observed.mean(member) for member in members])
    mean, roots = observed.mean(observed.targets), observed.row_shares**0.5
    if is_mean:
        means, mean = np.zeros(count), 0.0
    inputs = members.T - means
    errors = (observed.targets - mean - inputs.mean(axis=1)) * roots
    if is_mean:  # only their differences count, so the corrections add up to nothing
        inputs -= inputs.mean(axis=1, keepdims=True)
    prior = np.eye(count) * np.sqrt(penalty * (errors**2).mean())
    # Directions in which the inputs barely differ would get huge weights that cancel.
    system = np.vstack([inputs * roots[:, None], prior])
    weights = 1 / count + np.linalg.lstsq(system, np.append(errors, np.zeros(count)), 1e-6)[0]
    return Layer(weights, np.array([mean - weights @ means]), IDENTITY)


def _reweighted(
    members: Floats,
    observed: Observations,
    fit: Callable[[Observations], Layer],
    layer: Layer,
    loss: QuantileLoss,
) -> Layer:
    """A squared error that is divided by the error's size is an absolute one."""
    for _ in range(_REWEIGHTINGS):
        errors = observed.targets - layer.combined(list(members))[0]
        weights = abs(loss.quantile - (errors < 0)) / np.hypot(errors, loss.corner)
        reweighted = Observations(observed.targets, weights * observed.row_shares)
        layer = fit(reweighted)
    return layer


def _margins(parameters: Floats, inputs: Floats) -> Floats:
    """`parameters` are the weights and then the biases."""
    weights, bias = np.split(parameters, [len(inputs)])
    margins: Floats = np.einsum("m,mkn->kn", weights, inputs) + bias[:, None]
    return margins


def _slopes(inputs: Floats, gradients: Floats) -> Floats:
    return np.append(np.einsum("mkn,kn->m", inputs, gradients), gradients.sum(axis=1))


def _descended(
    members: Floats, observed: Observations, loss: TrainingLoss, steps: int, data: TrainingSet
) -> Layer:
    """The lessons' way: some steps of gradient descent from zero, on the probabilities."""
    parameters, shares = np.zeros(len(members) + data.outputs), observed.row_shares
    for _ in range(steps):
        gradients = loss.gradients(
            loss.link.outputs(_margins(parameters, members)), observed.targets
        )
        parameters += _LESSON_RATE / len(observed) * _slopes(members, gradients * shares)
        data.workers.advance(1)
    return Layer(parameters[: len(members)], parameters[len(members) :], loss.link)


def _converged(members: Floats, observed: Observations, loss: TrainingLoss, is_mean: bool) -> Layer:
    """Newton's method on the penalised loss, halving any step that does not lower it."""
    link, (count, width, _), unit = loss.link, members.shape, loss.curvature_scale(observed)
    floor, centre = LEAST_CHANCE, 0.0
    if link is LOG:  # in units of the mean, so that the penalty means the same for any target
        floor, centre = _LEAST_RATE * unit, float(np.log(unit))
    inputs = np.array([link.margins(outputs, floor) for outputs in members]) - centre
    targets, shares = observed.targets / unit, observed.row_shares
    prior = np.append(np.full(count, 1 / count), np.zeros(width))
    penalties = np.diag(np.append(np.full(count, _WEIGHT_PENALTY), np.full(width, _BIAS_PENALTY)))
    free = np.eye(count + width)  # projects onto the directions in which the parameters may move
    if is_mean:
        free[:count, :count] -= 1 / count
        free[count:] = 0

    def objective(parameters: Floats) -> tuple[float, Floats]:
        outputs = link.outputs(_margins(parameters, inputs))
        cost = (parameters - prior) @ penalties @ (parameters - prior) / 2
        return float(cost + (loss.losses(outputs, targets) * shares).sum()), outputs

    parameters, (value, outputs) = prior, objective(prior)
    for _ in range(_NEWTON_STEPS):
        slopes = penalties @ (parameters - prior) - _slopes(
            inputs, loss.gradients(outputs, targets) * shares
        )
        curvatures = _curvatures(inputs, outputs, shares, are_chances=link is not LOG)
        step = free @ np.linalg.lstsq(free @ (curvatures + penalties) @ free, free @ slopes)[0]
        while abs(step).max() > 1e-7 and (trial := objective(parameters - step))[0] > value:
            step /= 2
        if abs(step).max() <= 1e-7:
            break
        parameters, (value, outputs) = parameters - step, trial
    weights, bias = np.split(parameters, [count])
    return Layer(weights, bias + centre * (1 - weights.sum()), link, True, floor)


def _curvatures(inputs: Floats, outputs: Floats, shares: Floats, are_chances: bool) -> Floats:
    """The Hessian. For classes it is each row's covariance of the inputs over its classes."""
    products = inputs * outputs
    weighted = products * shares
    cross, plain = weighted.sum(axis=2), np.diag((outputs * shares).sum(axis=1))
    hessian: Floats = np.block(
        [[np.einsum("mkn,lkn->ml", weighted, inputs), cross], [cross.T, plain]]
    )
    if are_chances:
        means = np.vstack([products.sum(axis=1), outputs])
        hessian -= np.einsum("in,jn->ij", means * shares, means)
    return hessian
