"""A single tree: grown in full, then cut back to a number of leaves or by cross-validation."""

from collections.abc import Callable, Sequence

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract import budget
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.growing.inputs import as_gradients
from trees_service.table.learners import pruning
from trees_service.table.learners.bagging import grow_one
from trees_service.table.learners.problem import HeldOut, Problem, PruningPath, Trained
from trees_service.table.model.models import Ensemble
from trees_service.table.model.trees import Trees
from trees_service.table.model.walking import leaves_of


class TreeGrower:
    """Grows single trees on a problem's own targets."""

    def __init__(self, problem: Problem, spec: TreeSpec) -> None:
        self._problem, self._rules = problem, problem.rules(spec.max_depth, spec.min_leaf)
        self._gradients, self._centre = problem.centred_gradients()
        self._outputs = problem.loss.outputs
        if spec.criterion == "entropy":  # which needs both of two classes
            self._rules, self._outputs = self._rules._replace(entropy=True), problem.loss.classes
            self._gradients = as_gradients(problem.targets, by_class=True)

    def grow(self, rows: Integers, features: Sequence[int] = ()) -> Trees:
        problem = self._problem
        tree = grow_one(problem.table, self._gradients, self._outputs, self._rules, rows, features)
        return tree._replace(values=tree.values[:, -problem.loss.outputs :] + self._centre)


def train_tree(problem: Problem, spec: TreeSpec) -> Trained:
    grower, most = TreeGrower(problem, spec), spec.max_leaves

    def grown_on(rows: Integers) -> Trees:
        tree = grower.grow(rows)
        return pruning.with_splits(tree, pruning.best_splits(tree, most)) if most else tree

    def model_of(tree: Trees) -> Ensemble:
        return Ensemble("tree", problem.loss.classes, tree, np.zeros(problem.loss.outputs))

    folds = problem.folds(budget.PRUNING_FOLDS) if spec.prune else []
    jobs = [np.arange(problem.rows), *(fold.train for fold in folds)]
    work, trees = budget.tree_work(spec, problem.size) * len(jobs), []
    for tree in problem.workers.map(grown_on, jobs, work):
        trees.append(tree)
        problem.workers.advance(1)
    path = None
    if spec.prune:
        trees, path = _pruned(problem, trees, [fold.held for fold in folds])
    model, *trials = map(model_of, trees)
    return Trained(model, [HeldOut(trial, fold.held) for trial, fold in zip(trials, folds)], path)


def _pruned(
    problem: Problem, trees: list[Trees], held: list[Integers]
) -> tuple[list[Trees], Callable[[], PruningPath]]:
    """The first tree at the smallest size at which the others had the least held-out error."""
    alphas = [pruning.collapsing_alphas(tree) for tree in trees]
    steps = np.unique(np.append(0, alphas[0]))
    # Each step is tried in the middle of its span of alphas, and the last one, the root, beyond.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    errors = sum(
        _held_out_errors(problem, *trial, tried) for trial in zip(trees[1:], alphas[1:], held)
    )
    best = np.flatnonzero(errors == np.min(errors))[-1]
    cuts = [steps[best], *[tried[best]] * len(held)]

    def path() -> PruningPath:
        every = np.arange(problem.rows)
        splits = len(alphas[0]) - np.sort(alphas[0]).searchsorted(steps, "right")
        own = _held_out_errors(problem, trees[0], alphas[0], every, tried)
        own += _root_error(problem, trees[0], every)
        unseen = errors + sum(_root_error(problem, *trial) for trial in zip(trees[1:], held))
        tested = sum(map(len, held))
        return PruningPath(
            steps, splits + 1, own.clip(0) / len(every), np.maximum(unseen, 0) / tested, int(best)
        )

    cut_back = [pruning.with_splits(tree, own > cut) for tree, own, cut in zip(trees, alphas, cuts)]
    return cut_back, path


def _root_error(problem: Problem, tree: Trees, rows: Integers) -> float:
    return float(((problem.loss.ideal(problem.targets[rows]).T - tree.values[0]) ** 2).sum())


def _held_out_errors(
    problem: Problem, tree: Trees, alphas: Floats, held: Integers, tried: Floats
) -> Floats:
    """The squared error of numbers or class shares at each alpha, less that of the root."""
    ideal, parents = problem.loss.ideal(problem.targets[held]).T, tree.parents()
    nodes = leaves_of(tree, problem.bins_of(held)).astype(np.int64)
    changes = np.zeros(len(parents))  # what each split adds to the error
    while (below_root := nodes > 0).any():
        nodes, ideal = nodes[below_root], ideal[below_root]
        above = parents[nodes]
        change = (tree.values[nodes] - ideal) ** 2 - (tree.values[above] - ideal) ** 2
        changes += np.bincount(above, change.sum(axis=1), len(changes))
        nodes = above
    order = (-alphas).argsort(kind="stable")
    errors: Floats = np.append(0, changes[order].cumsum())[(-alphas[order]).searchsorted(-tried)]
    return errors
