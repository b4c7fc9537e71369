"""The limits on work and on a model's size, checked before any tree is grown."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from trees_service.protocol import limits
from trees_service.table.contract.refusing import refuse_over
from trees_service.table.contract.specs import BaseSpec, BoostingSpec, ForestSpec, LinearSpec, Size
from trees_service.table.core.learners import costs
from trees_service.table.core.learners.families import Family
from trees_service.table.core.learners.forest import train_forest
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.workers import Workers

_TRIAL_TREES = 4
_LAYER_STEP = 10  # for each row, output and member
_STORED_COEFFICIENT, _SOLVED_COEFFICIENT = 24, 240  # bytes; the solver keeps a history of each


def planned_steps(
    data: TrainingSet, planned: Sequence[Family], repeats: int = 1, layer_steps: int = 0
) -> int:
    """The progress to expect of `repeats` such trainings. Refuses too much work or memory."""
    size = data.size
    copies = [1 + min(family.folds, size.rows) for family in planned]
    fits = [family.largest for family, count in zip(planned, copies) for _ in range(count)]
    check_work(fits, size, layer_steps, repeats)
    for family, count in zip(planned, copies):
        check_memory(data, [family.largest], count)
    return repeats * (sum(costs.trees_grown(spec, size) for spec in fits) + layer_steps)


def check_work(
    specs: Iterable[BaseSpec], size: Size, layer_steps: int = 0, repeats: int = 1
) -> None:
    """Refuse to fit all these models if it is too much work. Layer steps count for each member."""
    work = sum(costs.trees_grown(spec, size) * costs.tree_work(spec, size) for spec in specs)
    work += layer_steps * size.rows * size.outputs * _LAYER_STEP
    things = "steps of work (about rows × features × classes × depth × trees)"
    refuse_over(work * repeats, limits.TABLE_WORK, things)


def check_memory(data: TrainingSet, specs: Sequence[BaseSpec], copies: int = 1) -> None:
    """Refuse if so many copies of all these models would be too large to hold."""
    limit = limits.TABLE_MODEL_BYTES
    share = limit // len(specs) // copies
    size = copies * sum(expected_bytes(data, spec, share, False) for spec in specs)
    refuse_over(size, limit, "bytes of trees")


def expected_bytes(data: TrainingSet, spec: BaseSpec, limit: int, stored: bool) -> int:
    """The most that the model could take; but if a forest's is past `limit`, an estimate.

    Boosting that finds its own length may stop at any round, so its first is counted.
    """
    if isinstance(spec, LinearSpec):
        columns = np.where(data.encoder.is_text, data.encoder.bin_counts, 3).sum()
        return (
            int(columns) * data.outputs * (_STORED_COEFFICIENT if stored else _SOLVED_COEFFICIENT)
        )
    tree_bytes = costs.largest_tree(data, spec).bytes(data.size, stored)
    if isinstance(spec, BoostingSpec):
        return tree_bytes * (spec.rounds or spec.folds)
    if not isinstance(spec, ForestSpec):
        return tree_bytes
    if spec.trees * tree_bytes > limit:
        # Deep trees seldom come near their bound, and a forest's are much alike.
        with Workers(data.workers.threads) as quiet:
            few = spec.model_copy(update={"trees": min(_TRIAL_TREES, spec.trees)})
            forest = train_forest(replace(data, workers=quiet), few).model
        assert isinstance(forest, Ensemble)
        found = costs.footprint(forest.trees).bytes(data.size, stored)
        tree_bytes = min(tree_bytes, found * 11 // 10 // few.trees)
    return spec.trees * tree_bytes
