"""A forest: trees on bootstrap samples, each node or tree with a draw of the features."""

from functools import partial

import numpy as np

from trees_service.table.contract import budget
from trees_service.table.contract.specs import ForestSpec
from trees_service.table.learners.bagging import Bags, grow_bagged
from trees_service.table.learners.problem import Problem, Trained
from trees_service.table.model.models import Ensemble, likeliest_class
from trees_service.table.model.trees import joined


def bags_of(problem: Problem, spec: ForestSpec) -> Bags:
    per_tree = min(spec.features, problem.features) if spec.features_per == "tree" else 0
    return Bags(spec.seed, problem.rows, per_tree)


def train_forest(problem: Problem, spec: ForestSpec) -> Trained:
    draws_at_nodes = spec.features_per == "node" and spec.features < problem.features
    rules = problem.rules(spec.max_depth, spec.min_leaf)._replace(
        node_features=spec.features * draws_at_nodes
    )
    gradients, centre = problem.centred_gradients()
    bags = bags_of(problem, spec)
    grow = partial(grow_bagged, problem.table, gradients, problem.loss.outputs, rules, bags)
    workers, work = problem.workers, spec.trees * budget.tree_work(spec, problem.size)
    batches = []
    for batch in workers.map(grow, workers.shares(spec.trees, work), work):
        batches.append(batch)
        workers.advance(batch.size)
    trees = joined(batches)
    trees.values[:] += centre
    if spec.vote == "majority" and problem.loss.classes:
        trees.values[:] = problem.loss.ideal(likeliest_class(trees.values.T)).T
    return Trained(Ensemble("forest", problem.loss.classes, trees, np.zeros(problem.loss.outputs)))
