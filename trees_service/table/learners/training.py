"""Training what a spec describes. Where one model holds several specs' answers, it is made once."""

from collections.abc import Sequence
from typing import NamedTuple

from trees_service.table.contract import budget
from trees_service.table.contract.specs import BaseSpec, BoostingSpec, ForestSpec, TreeSpec
from trees_service.table.learners import sizing
from trees_service.table.learners.boosting import train_boosting
from trees_service.table.learners.forest import train_forest
from trees_service.table.learners.problem import HeldOut, Problem, Trained
from trees_service.table.learners.tree import train_tree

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
    if isinstance(spec, BoostingSpec):
        return set() if spec.rounds is None else {"rounds"}
    if isinstance(spec, TreeSpec):
        return set() if spec.prune or spec.max_leaves else {"max_depth"}
    return {"trees", "max_depth"}


def families(problem: Problem, specs: Sequence[BaseSpec], folds: Sequence[int]) -> list[Family]:
    """`folds` is 0 for each spec whose out-of-fold outputs are not wanted."""
    groups: dict[tuple[str, bool, int], dict[int, BaseSpec]] = {}
    for index, (spec, count) in enumerate(zip(specs, folds)):
        fixed = spec.model_dump_json(exclude={"name", *nested_settings(spec)})
        key = fixed, count > 0, 0 if _holds_out_rows(problem, spec) else count
        groups.setdefault(key, {})[index] = spec
    found = []
    for (_, wanted, count), members in groups.items():
        first = next(iter(members.values()))
        sizes = {k: max(getattr(s, k) for s in members.values()) for k in nested_settings(first)}
        found.append(Family(first.model_copy(update=sizes), members, wanted, count))
    return found


def _holds_out_rows(problem: Problem, spec: BaseSpec) -> bool:
    """Whether training alone gives enough outputs for rows that their trees never saw."""
    if isinstance(spec, BoostingSpec):
        return spec.rounds is None and (spec.folds > 1 or problem.rows >= _ENOUGH_ROWS)
    if isinstance(spec, TreeSpec):
        return spec.prune
    return spec.trees >= _ENOUGH_TREES and not problem.dependence  # bags ignore groups and time


def planned_steps(
    problem: Problem, planned: Sequence[Family], repeats: int = 1, layer_steps: int = 0
) -> int:
    """The progress to expect of `repeats` such trainings. Refuses too much work or memory."""
    size = problem.size
    copies = [1 + min(family.folds, size.rows) for family in planned]
    fits = [family.largest for family, count in zip(planned, copies) for _ in range(count)]
    budget.check_work(fits, size, layer_steps, repeats)
    for family, count in zip(planned, copies):
        sizing.check_memory(problem, [family.largest], count)
    return repeats * (sum(budget.trees_grown(spec, size) for spec in fits) + layer_steps)


def train_family(problem: Problem, family: Family) -> Trained:
    trained = _train(problem, family.largest)
    if not family.folds:
        return trained if family.out_of_fold else trained._replace(held_out=())
    held_out = [
        HeldOut(_train(problem.only(fold.train), family.largest).model, fold.held)
        for fold in problem.folds(family.folds)
    ]
    return Trained(trained.model, held_out)


def _train(problem: Problem, spec: BaseSpec) -> Trained:
    if isinstance(spec, TreeSpec):
        return train_tree(problem, spec)
    if isinstance(spec, ForestSpec):
        return train_forest(problem, spec)
    return train_boosting(problem, spec)
