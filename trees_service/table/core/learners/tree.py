"""A single tree: grown in full, then cut back to a number of leaves or by cross-validation."""

from collections.abc import Callable, Sequence

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.core.grower.inputs import as_gradients
from trees_service.table.core.learners import costs, pruning
from trees_service.table.core.learners.bootstrap import grow_one
from trees_service.table.core.learners.trained import HeldOut, PruningPath, TrainedModel
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.trees import Trees
from trees_service.table.core.model.walking import leaves_of
from trees_service.table.core.observations import ideal_outputs
from trees_service.table.core.training_set import TrainingSet


class TreeGrower:
    """Grows single trees on the targets."""

    def __init__(self, data: TrainingSet, spec: TreeSpec) -> None:
        self._data, self._table = data, data.table
        self._rules = data.rules(spec.max_depth, spec.min_leaf)
        weights = data.row_weights(is_plain=not spec.prune)
        self._gradients, self._centre = data.centred_gradients(weights)
        self._outputs = data.outputs
        if spec.criterion == "entropy":  # which needs both of two classes
            self._rules, self._outputs = self._rules._replace(entropy=True), data.classes
            self._gradients = as_gradients(data.targets, True, weights)

    def grow(self, rows: Integers, features: Sequence[int] = ()) -> Trees:
        tree = grow_one(self._table, self._gradients, self._outputs, self._rules, rows, features)
        values = tree.values[:, -self._data.outputs :]
        return tree._replace(values=self._data.uncentred(values, self._centre))


def train_tree(data: TrainingSet, spec: TreeSpec) -> TrainedModel:
    grower, most = TreeGrower(data, spec), spec.max_leaves

    def grown_on(rows: Integers) -> Trees:
        tree = grower.grow(rows)
        return pruning.with_splits(tree, pruning.best_splits(tree, most)) if most else tree

    def model_of(tree: Trees) -> Ensemble:
        return Ensemble("tree", tree, np.zeros(data.outputs))

    folds = data.folds(costs.PRUNING_FOLDS) if spec.prune else []
    jobs = [np.arange(data.rows), *(fold.train for fold in folds)]
    work, trees = costs.tree_work(spec, data.size) * len(jobs), []
    for tree in data.workers.map(grown_on, jobs, work):
        trees.append(tree)
        data.workers.advance(1)
    path = None
    if spec.prune:
        trees, path = _pruned(data, trees, [fold.held for fold in folds])
    model, *trials = map(model_of, trees)
    return TrainedModel(
        model, [HeldOut(trial, fold.held) for trial, fold in zip(trials, folds)], path
    )


def _pruned(
    data: TrainingSet, trees: list[Trees], held: list[Integers]
) -> tuple[list[Trees], Callable[[], PruningPath]]:
    """The first tree at the smallest size at which the others had the least held-out error."""
    alphas = [pruning.collapsing_alphas(tree) for tree in trees]
    steps = np.unique(np.append(0, alphas[0]))
    # Each step is tried in the middle of its span of alphas, and the last one, the root, beyond.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    errors = sum(
        _held_out_errors(data, *trial, tried) for trial in zip(trees[1:], alphas[1:], held)
    )
    best = np.flatnonzero(errors == np.min(errors))[-1]
    cuts = [steps[best], *[tried[best]] * len(held)]

    def path() -> PruningPath:
        every = np.arange(data.rows)
        splits = len(alphas[0]) - np.sort(alphas[0]).searchsorted(steps, "right")
        own = _held_out_errors(data, trees[0], alphas[0], every, tried)
        own += _grown_error(data, trees[0], every)
        unseen = errors + sum(_grown_error(data, *trial) for trial in zip(trees[1:], held))
        tested = data.fitted_to.take(np.concatenate(held)).total_weight
        own = own.clip(0) / data.fitted_to.total_weight
        return PruningPath(steps, splits + 1, own, np.maximum(unseen, 0) / tested, int(best))

    cut_back = [pruning.with_splits(tree, own > cut) for tree, own, cut in zip(trees, alphas, cuts)]
    return cut_back, path


def _grown_error(data: TrainingSet, tree: Trees, rows: Integers) -> float:
    own, leaves = data.fitted_to.take(rows), leaves_of(tree, data.encoded.bins.take(rows, axis=1))
    squares = (ideal_outputs(own.targets, data.classes).T - tree.values[leaves]) ** 2
    return own.mean(squares.sum(axis=1)) * own.total_weight


def _held_out_errors(
    data: TrainingSet, tree: Trees, alphas: Floats, held: Integers, tried: Floats
) -> Floats:
    """The squared error of numbers or class shares at each alpha, less that of the grown tree.

    It is summed from the weakest split up, since a huge change at the root would swamp the rest.
    """
    own, parents = data.fitted_to.take(held), tree.parents()
    ideal = ideal_outputs(own.targets, data.classes).T
    weights = np.ones(len(held)) if own.weights is None else own.weights
    nodes = leaves_of(tree, data.encoded.bins.take(held, axis=1)).astype(np.int64)
    changes = np.zeros(len(parents))  # what each split adds to the error
    while (below_root := nodes > 0).any():
        nodes, ideal, weights = nodes[below_root], ideal[below_root], weights[below_root]
        above = parents[nodes]
        change = (tree.values[nodes] - ideal) ** 2 - (tree.values[above] - ideal) ** 2
        changes += np.bincount(above, weights * change.sum(axis=1), len(changes))
        nodes = above
    order = alphas.argsort(kind="stable")
    errors: Floats = np.append(0, -changes[order].cumsum())[
        alphas[order].searchsorted(tried, "right")
    ]
    return errors
