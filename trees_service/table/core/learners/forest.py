"""A forest: trees on bootstrap samples, each node or tree with a draw of the features."""

from functools import partial

import numpy as np

from trees_service.table.contract.specs import ForestSpec
from trees_service.table.core.learners import costs
from trees_service.table.core.learners.bootstrap import Bags, grow_bagged
from trees_service.table.core.learners.trained import TrainedModel
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.model.trees import joined
from trees_service.table.core.observations import ideal_outputs
from trees_service.table.core.training_set import TrainingSet


def bags_of(data: TrainingSet, spec: ForestSpec) -> Bags:
    per_tree = min(spec.features, data.features) if spec.features_per == "tree" else 0
    return Bags(spec.seed, data.rows, per_tree)


def train_forest(data: TrainingSet, spec: ForestSpec) -> TrainedModel:
    draws_at_nodes = spec.features_per == "node" and spec.features < data.features
    rules = data.rules(spec.max_depth, spec.min_leaf)._replace(
        node_features=spec.features * draws_at_nodes
    )
    gradients, centre = data.centred_gradients(data.row_weights(is_plain=False))
    bags = bags_of(data, spec)
    grow = partial(grow_bagged, data.table, gradients, data.outputs, rules, bags)
    workers, work = data.workers, spec.trees * costs.tree_work(spec, data.size)
    batches = []
    for batch in workers.map(grow, workers.shares(spec.trees, work), work):
        batches.append(batch)
        workers.advance(batch.size)
    trees = joined(batches)
    trees.values[:] += centre
    if spec.vote == "majority" and data.classes:
        trees.values[:] = ideal_outputs(likeliest_class(trees.values.T), data.classes).T
    return TrainedModel(Ensemble("forest", trees, np.zeros(data.outputs)))
