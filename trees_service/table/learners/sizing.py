"""How large a model will be, known before it is trained."""

from dataclasses import replace
from typing import NamedTuple

from trees_service.protocol import limits
from trees_service.table.contract import budget
from trees_service.table.contract.specs import BaseSpec, BoostingSpec, ForestSpec, Size
from trees_service.table.learners.forest import train_forest
from trees_service.table.learners.problem import Problem
from trees_service.table.model.trees import FIRST_LEVEL_SET, NODE
from trees_service.table.workers import Workers

_TRIAL_TREES = 4


class Footprint(NamedTuple):
    nodes: int
    level_bins: int  # in all its sets of levels

    def stored_bytes(self, size: Size) -> int:
        return self.nodes * size.node_bytes + self.level_bins // 6

    def held_bytes(self, size: Size) -> int:
        """In memory, or stored if that is more."""
        node_bytes = max(NODE.itemsize + 8 * size.outputs, size.node_bytes)
        return self.nodes * node_bytes + self.level_bins


def expected_bytes(problem: Problem, spec: BaseSpec, limit: int, stored: bool) -> int:
    """The most that the model could take; but if a forest's is past `limit`, an estimate."""
    table, size = problem.table, problem.size
    measure = Footprint.stored_bytes if stored else Footprint.held_bytes
    leaves = max(min(1 << spec.max_depth, problem.rows // spec.min_leaf), 1)
    widest = int(table.bin_counts[table.is_text].max(initial=0))
    tree_bytes = measure(Footprint(2 * leaves, leaves * widest), size)
    if isinstance(spec, BoostingSpec):
        most = budget.trees_grown(spec, size) * tree_bytes
        return most if spec.rounds else min(most, budget.BOOSTED_BYTES * (1 if stored else 6))
    if not isinstance(spec, ForestSpec):
        return tree_bytes
    if spec.trees * tree_bytes > limit:
        # Deep trees seldom come near their bound, and a forest's are much alike.
        with Workers(problem.workers.threads) as quiet:
            few = spec.model_copy(update={"trees": min(_TRIAL_TREES, spec.trees)})
            trees = train_forest(replace(problem, workers=quiet), few).model.trees
        found = measure(Footprint(len(trees.nodes), len(trees.sides) - FIRST_LEVEL_SET), size)
        tree_bytes = min(tree_bytes, found * 11 // 10 // trees.size)
    return spec.trees * tree_bytes


def check_memory(problem: Problem, specs: list[BaseSpec], together: bool = False) -> None:
    """Refuse if any of these models, or all `together`, would be too large to hold."""
    limit = limits.TABLE_MODEL_BYTES
    sizes = [expected_bytes(problem, spec, limit // len(specs), False) for spec in specs]
    budget.refuse_over(sum(sizes) if together else max(sizes), limit, "bytes of trees")
