"""How large a model will be, known before it is trained."""

from dataclasses import replace

from trees_service.protocol import limits
from trees_service.table.contract import budget
from trees_service.table.contract.specs import BaseSpec, BoostingSpec, ForestSpec
from trees_service.table.learners.forest import train_forest
from trees_service.table.learners.problem import Problem, footprint
from trees_service.table.workers import Workers

_TRIAL_TREES = 4


def expected_bytes(problem: Problem, spec: BaseSpec, limit: int, stored: bool) -> int:
    """The most that the model could take; but if a forest's is past `limit`, an estimate.

    Boosting that finds its own length takes what room there is, so its first round is counted.
    """
    tree_bytes = problem.largest_tree(spec).bytes(problem.size, stored)
    if isinstance(spec, BoostingSpec):
        return tree_bytes * (spec.rounds or spec.folds)
    if not isinstance(spec, ForestSpec):
        return tree_bytes
    if spec.trees * tree_bytes > limit:
        # Deep trees seldom come near their bound, and a forest's are much alike.
        with Workers(problem.workers.threads) as quiet:
            few = spec.model_copy(update={"trees": min(_TRIAL_TREES, spec.trees)})
            trees = train_forest(replace(problem, workers=quiet), few).model.trees
        found = footprint(trees).bytes(problem.size, stored)
        tree_bytes = min(tree_bytes, found * 11 // 10 // trees.size)
    return spec.trees * tree_bytes


def check_memory(problem: Problem, specs: list[BaseSpec], copies: int = 1) -> None:
    """Refuse if so many copies of all these models would be too large to hold."""
    limit = limits.TABLE_MODEL_BYTES
    share = limit // len(specs) // copies
    size = copies * sum(expected_bytes(problem, spec, share, False) for spec in specs)
    budget.refuse_over(size, limit, "bytes of trees")
