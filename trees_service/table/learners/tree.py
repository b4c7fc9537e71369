"""A single tree: grown in full, then cut back to a number of leaves or by cross-validation."""

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract import budget
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.growing.inputs import as_gradients
from trees_service.table.learners import pruning
from trees_service.table.learners.bagging import grow_one
from trees_service.table.learners.problem import HeldOut, Problem, Trained
from trees_service.table.model.models import Ensemble
from trees_service.table.model.trees import Trees
from trees_service.table.model.walking import leaves_of


def train_tree(problem: Problem, spec: TreeSpec) -> Trained:
    rules = problem.rules(spec.max_depth, spec.min_leaf)
    gradients, centre = problem.centred_gradients()
    outputs = problem.loss.outputs
    if spec.criterion == "entropy":  # which needs both of two classes
        rules, outputs = rules._replace(entropy=True), problem.loss.classes
        gradients = as_gradients(problem.targets, by_class=True)

    def grown_on(rows: Integers) -> Trees:
        tree = grow_one(problem.table, gradients, outputs, rules, rows)
        tree = tree._replace(values=tree.values[:, -problem.loss.outputs :] + centre)
        return pruning.best_first(tree, spec.max_leaves) if spec.max_leaves else tree

    def model_of(tree: Trees) -> Ensemble:
        return Ensemble("tree", problem.loss.classes, tree, np.zeros(problem.loss.outputs))

    folds = problem.folds(budget.PRUNING_FOLDS) if spec.prune else []
    jobs = [np.arange(problem.rows), *(fold.train for fold in folds)]
    work, trees = budget.tree_work(spec, problem.size) * len(jobs), []
    for tree in problem.workers.map(grown_on, jobs, work):
        trees.append(tree)
        problem.workers.advance(1)
    if spec.prune:
        trees = _pruned(problem, trees, [fold.held for fold in folds])
    model, *trials = map(model_of, trees)
    return Trained(model, [HeldOut(trial, fold.held) for trial, fold in zip(trials, folds)])


def _pruned(problem: Problem, trees: list[Trees], held: list[Integers]) -> list[Trees]:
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
    return [pruning.with_splits(tree, own > cut) for tree, own, cut in zip(trees, alphas, cuts)]


def _held_out_errors(
    problem: Problem, tree: Trees, alphas: Floats, held: Integers, tried: Floats
) -> Floats:
    """The squared error of numbers or class shares at each alpha, less that of the root."""
    ideal, parents = problem.loss.ideal(problem.targets[held]).T, pruning.parents_of(tree)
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
