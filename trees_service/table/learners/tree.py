"""A single tree: grown in full, then cut back to a number of leaves or by cross-validation."""

import numpy as np

from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract import budget
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.data.folds import dealt_folds
from trees_service.table.growing.inputs import as_gradients
from trees_service.table.learners import pruning
from trees_service.table.learners.bagging import grow_one
from trees_service.table.learners.problem import Problem, Trained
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

    def grown_without(held: Integers) -> Trees:
        rows = np.delete(np.arange(problem.rows), held)
        tree = grow_one(problem.table, gradients, outputs, rules, rows)
        tree = tree._replace(values=tree.values[:, -problem.loss.outputs :] + centre)
        return pruning.best_first(tree, spec.max_leaves) if spec.max_leaves else tree

    folds = []
    if spec.prune:
        folds = dealt_folds(problem.targets, problem.loss.classes, budget.PRUNING_FOLDS)
    jobs = [np.arange(0), *folds]
    work, trees = budget.tree_work(spec, problem.size) * len(jobs), []
    for tree in problem.workers.map(grown_without, jobs, work):
        trees.append(tree)
        problem.workers.advance(1)
    tree = trees[0]
    if spec.prune:
        problem.workers.advance(budget.PRUNING_FOLDS - len(folds))
        tree = _pruned(problem, tree, list(zip(trees[1:], folds)))
    return Trained(Ensemble("tree", problem.loss.classes, tree, np.zeros(problem.loss.outputs)))


def _pruned(problem: Problem, tree: Trees, trials: list[tuple[Trees, Integers]]) -> Trees:
    """The smallest tree on the pruning path whose like had the least error on held-out rows."""
    alphas = pruning.collapsing_alphas(tree)
    steps = np.unique(np.append(0, alphas))
    # Each step is tried in the middle of its span of alphas, and the last one, the root, beyond.
    tried = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), np.inf)
    errors = sum(_held_out_errors(problem, trial, held, tried) for trial, held in trials)
    best = np.flatnonzero(errors == np.min(errors))[-1]
    return pruning.with_splits(tree, alphas > steps[best])


def _held_out_errors(problem: Problem, tree: Trees, held: Integers, tried: Floats) -> Floats:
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
    alphas = pruning.collapsing_alphas(tree)
    order = (-alphas).argsort(kind="stable")
    errors: Floats = np.append(0, changes[order].cumsum())[(-alphas[order]).searchsorted(-tried)]
    return errors
