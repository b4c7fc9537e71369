"""Training the models that are not stacks.

Where one model holds several specs' answers, it is made once.
"""

from collections.abc import Sequence
from typing import NamedTuple

from trees_service.table.contract.specs import (
    BaseSpec,
    BoostingSpec,
    ForestSpec,
    LinearSpec,
    TreeSpec,
)
from trees_service.table.core.learners.boosting import train_boosting
from trees_service.table.core.learners.forest import train_forest
from trees_service.table.core.learners.linear import train_linear
from trees_service.table.core.learners.trained import HeldOut, TrainedModel
from trees_service.table.core.learners.tree import train_tree
from trees_service.table.core.training_set import TrainingSet

INNER_FOLDS = 5

_ENOUGH_TREES = 30  # with fewer, a row's out-of-bag trees are too few to stand for the forest
_ENOUGH_ROWS = 10_000  # for the tenth that a lone booster holds out to stand for all


class Family(NamedTuple):
    """Specs that are all stages of one largest model."""

    largest: BaseSpec
    members: dict[int, BaseSpec]  # by their positions among all
    out_of_fold: bool  # whether outputs from models that never saw the row are wanted
    folds: int  # to train for those; 0 if training gives them for nothing


def nested_settings(spec: BaseSpec) -> set[str]:
    """Those in which a smaller model is the top, or the start, of a larger one."""
    if isinstance(spec, LinearSpec):
        return set()
    if isinstance(spec, BoostingSpec):
        return set() if spec.rounds is None else {"rounds"}
    if isinstance(spec, TreeSpec):
        return set() if spec.prune or spec.max_leaves else {"max_depth"}
    return {"trees", "max_depth"}


def families(
    data: TrainingSet, specs: Sequence[BaseSpec], folds: Sequence[int], apart: bool = False
) -> list[Family]:
    """`folds` is 0 for each spec whose out-of-fold outputs are not wanted.

    Models that are to be kept whole are trained `apart`, each as a family of its own.
    """
    groups: dict[tuple[str, bool, int], dict[int, BaseSpec]] = {}
    for index, (spec, count) in enumerate(zip(specs, folds)):
        fixed = spec.model_dump_json(exclude={"name", *nested_settings(spec)})
        key = str(index) if apart else fixed, count > 0, 0 if _holds_out_rows(data, spec) else count
        groups.setdefault(key, {})[index] = spec
    found = []
    for (_, wanted, count), members in groups.items():
        first = next(iter(members.values()))
        sizes = {k: max(getattr(s, k) for s in members.values()) for k in nested_settings(first)}
        found.append(Family(first.model_copy(update=sizes), members, wanted, count))
    return found


def _holds_out_rows(data: TrainingSet, spec: BaseSpec) -> bool:
    """Whether training alone gives enough outputs for rows that their model never saw."""
    if isinstance(spec, BoostingSpec):
        return spec.rounds is None and (spec.folds > 1 or data.rows >= _ENOUGH_ROWS)
    if isinstance(spec, TreeSpec):
        return spec.prune
    if isinstance(spec, LinearSpec):
        return spec.l2 is None
    return spec.trees >= _ENOUGH_TREES and not data.dependence  # bags ignore groups and time


def train_family(data: TrainingSet, family: Family) -> TrainedModel:
    trained = _train(data, family.largest)
    if not family.folds:
        return trained if family.out_of_fold else trained._replace(held_out=())
    held_out = [
        HeldOut(_train(data.only(fold.train), family.largest).model, fold.held)
        for fold in data.folds(family.folds)
    ]
    return trained._replace(held_out=held_out)


def _train(data: TrainingSet, spec: BaseSpec) -> TrainedModel:
    if isinstance(spec, TreeSpec):
        return train_tree(data, spec)
    if isinstance(spec, ForestSpec):
        return train_forest(data, spec)
    if isinstance(spec, LinearSpec):
        return train_linear(data, spec)
    return train_boosting(data, spec)
