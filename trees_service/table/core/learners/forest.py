"""A forest: trees on bootstrap samples, each node or tree with a draw of the features."""

from functools import partial

import numpy as np

from trees_service.table.arrays import Floats
from trees_service.table.contract.specs import ForestSpec
from trees_service.table.core.grower.inputs import row_weights
from trees_service.table.core.learners import costs
from trees_service.table.core.learners.bootstrap import Bags, grow_bagged
from trees_service.table.core.learners.trained import TrainedModel
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.model.trees import joined
from trees_service.table.core.observations import ideal_outputs
from trees_service.table.core.quantiles import weighted_quantile
from trees_service.table.core.training_set import TrainingSet

_FEWEST_KEPT = 30  # rows that are always kept, so that a few huge weights cannot empty the trees


def bags_of(data: TrainingSet, spec: ForestSpec) -> Bags:
    per_tree = min(spec.features, data.features) if spec.features_per == "tree" else 0
    return Bags(spec.seed, data.rows, per_tree)


def _thinned(weights: Floats | None) -> tuple[Floats | None, Floats]:
    """The rows' weights in a tree, and their chances of being kept when it draws them.

    A leaf of one row gives that row's target, however light the row is. So a row that weighs a
    tenth of the usual is kept a tenth of the time, and then weighs as usual.
    """
    if weights is None:
        return None, np.empty(0)
    heavy_rows = min(_FEWEST_KEPT, len(weights) // 4 + 1)
    usual = weighted_quantile(weights, weights, 0.5)  # half of all the weight is on heavier rows
    usual = min(usual, np.sort(weights)[-heavy_rows])
    return weights.clip(usual), weights / usual


def train_forest(data: TrainingSet, spec: ForestSpec) -> TrainedModel:
    draws_at_nodes = spec.features_per == "node" and spec.features < data.features
    rules = data.rules(spec.max_depth, spec.min_leaf)._replace(
        node_features=spec.features * draws_at_nodes
    )
    weights, chances = _thinned(data.fitted_to.weights)
    gradients, centre = data.centred_gradients(row_weights(weights, data.rows))
    bags = bags_of(data, spec)
    grow = partial(grow_bagged, data.table, gradients, data.outputs, rules, bags, chances=chances)
    workers, work = data.workers, spec.trees * costs.tree_work(spec, data.size)
    batches = []
    for batch in workers.map(grow, workers.shares(spec.trees, work), work):
        batches.append(batch)
        workers.advance(batch.size)
    trees = joined(batches)
    trees.values[:] = data.uncentred(trees.values, centre)
    if spec.vote == "majority" and data.classes:
        trees.values[:] = ideal_outputs(likeliest_class(trees.values.T), data.classes).T
    return TrainedModel(Ensemble("forest", trees, np.zeros(data.outputs)))
