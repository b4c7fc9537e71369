"""What training a model costs in work and in bytes, known before it starts."""

from typing import NamedTuple

from trees_service.protocol import limits
from trees_service.table.contract.specs import (
    BaseSpec,
    BoostingSpec,
    ForestSpec,
    LinearSpec,
    Size,
    TreeSpec,
    TreesSpec,
)
from trees_service.table.core.model.trees import FIRST_LEVEL_SET, Trees
from trees_service.table.core.training_set import TrainingSet

PRUNING_FOLDS = LINEAR_FOLDS = 5

_ROUTING = 3  # moving a row down a level takes as long as searching this many features
_SEARCH = 500  # searching a level's bins takes as long as counting this many rows
_LINEAR_PASSES = 60  # over the cells, in a usual fit of a linear model
_FEWEST_ROUNDS = 100


def tree_work(spec: BaseSpec, size: Size) -> int:
    """Of growing one tree, or of one fit of a linear model, in steps of about a nanosecond."""
    if isinstance(spec, LinearSpec):
        return _LINEAR_PASSES * size.rows * size.features * size.outputs
    searched = size.features if isinstance(spec, TreeSpec) else min(spec.features, size.features)
    return max(spec.max_depth, 1) * (size.rows + _SEARCH) * (searched * size.outputs + _ROUTING)


def most_rounds(spec: BoostingSpec, size: Size) -> int:
    """Boosting that finds its own length keeps to a tenth of the work limit, if it can."""
    if spec.rounds is not None:
        return spec.rounds
    affordable = limits.TABLE_WORK // 10 // (spec.folds * tree_work(spec, size))
    return max(min(affordable, limits.TABLE_TREES), _FEWEST_ROUNDS)


def trees_grown(spec: BaseSpec, size: Size) -> int:
    """At most. Each fit of a linear model counts as one."""
    if isinstance(spec, LinearSpec):
        return 1 + LINEAR_FOLDS * (spec.l2 is None)
    if isinstance(spec, BoostingSpec):
        return most_rounds(spec, size) * (spec.folds or 1)
    return spec.trees if isinstance(spec, ForestSpec) else 1 + PRUNING_FOLDS * spec.prune


class Footprint(NamedTuple):
    """Of some trees."""

    nodes: int
    level_bins: int  # in all their sets of levels

    def bytes(self, size: Size, stored: bool = False) -> int:
        """When `stored`; or else in memory, which is a little more."""
        if stored:
            return self.nodes * size.node_bytes + self.level_bins // 6 + 1
        return self.nodes * (34 + 8 * size.outputs) + self.level_bins


def footprint(trees: Trees) -> Footprint:
    return Footprint(len(trees.nodes), len(trees.sides) - FIRST_LEVEL_SET)


def largest_tree(data: TrainingSet, spec: TreesSpec) -> Footprint:
    leaves = max(min(1 << spec.max_depth, data.rows // spec.min_leaf), 1)
    widest = int(data.encoder.bin_counts[data.encoder.is_text].max(initial=0))
    return Footprint(2 * leaves, leaves * widest)
