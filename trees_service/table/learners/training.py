"""Training what a spec describes. Where one model holds several specs' answers, it is made once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Floats, Outputs
from trees_service.table.contract.specs import BaseSpec, BoostingSpec, ForestSpec, TreeSpec
from trees_service.table.data.folds import dealt_folds
from trees_service.table.learners.boosting import train_boosting
from trees_service.table.learners.forest import bags_of, train_forest
from trees_service.table.learners.problem import Problem, Trained
from trees_service.table.learners.tree import train_tree

Scorer = Callable[[Outputs], dict[str, float]]

_STAGED_OUTPUTS = 5_000_000  # held at once, over the depths that one walk serves


@dataclass
class Result:
    """What a model gives on some rows, which start with the training rows."""

    outputs: Outputs
    cost: int
    gains: Floats  # for each feature
    # For the training rows, from trees that never saw the row; NaN where there are none.
    out_of_fold: Outputs | None = None
    out_of_bag: bool = False  # whether those are a forest's
    rounds: list[dict[str, float]] = field(default_factory=list)


def train(problem: Problem, spec: BaseSpec) -> Trained:
    if isinstance(spec, TreeSpec):
        return train_tree(problem, spec)
    if isinstance(spec, ForestSpec):
        return train_forest(problem, spec)
    return train_boosting(problem, spec)


def _nested(spec: BaseSpec) -> set[str]:
    """The settings in which a smaller model is the top, or the start, of a larger one."""
    if isinstance(spec, BoostingSpec):
        return set() if spec.rounds is None else {"rounds"}
    if isinstance(spec, TreeSpec):
        return set() if spec.prune or spec.max_leaves else {"max_depth"}
    return {"trees", "max_depth"}


def families(specs: Sequence[BaseSpec]) -> list[tuple[BaseSpec, list[int]]]:
    """Groups of specs, by position, that are all stages of the group's one largest model."""
    groups: dict[str, list[int]] = {}
    for index, spec in enumerate(specs):
        groups.setdefault(spec.model_dump_json(exclude={"name", *_nested(spec)}), []).append(index)
    found = []
    for indices in groups.values():
        first = specs[indices[0]]
        largest = {key: max(getattr(specs[i], key) for i in indices) for key in _nested(first)}
        found.append((first.model_copy(update=largest), indices))
    return found


def staged_fits(
    problem: Problem, specs: Sequence[BaseSpec], bins: Bins, score: Scorer | None = None
) -> Iterator[tuple[int, Result]]:
    """Each spec's position and its result on `bins`, in whatever order is quickest."""
    for largest, indices in families(specs):
        family = [specs[index] for index in indices]
        for place, result in results(problem, train(problem, largest), family, bins, score):
            yield indices[place], result


def results(
    problem: Problem,
    trained: Trained,
    family: Sequence[BaseSpec],
    bins: Bins,
    score: Scorer | None = None,
) -> Iterator[tuple[int, Result]]:
    """Of a family's specs, from its largest model. With `score`, boosting's has each round's."""
    model, wanted = trained.model, dict[tuple[int, int], list[int]]()
    for place, spec in enumerate(family):
        count = getattr(spec, "trees", None) or getattr(spec, "rounds", None) or model.trees.size
        depth = spec.max_depth if "max_depth" in _nested(spec) else limits.TABLE_DEPTH
        wanted.setdefault((count, depth), []).append(place)
    counts, depths = (sorted(set(axis)) for axis in zip(*wanted))
    score = score if model.kind == "boosting" else None
    if score:
        counts = list(range(model.trees_per_round, model.trees.size + 1, model.trees_per_round))
    left_out = bags_of(problem, spec).left_out if isinstance(spec, ForestSpec) else None
    rounds = []
    together = max(_STAGED_OUTPUTS // (bins.shape[1] * problem.loss.outputs), 1)
    groups = [depths[first : first + together] for first in range(0, len(depths), together)]
    walks = (model.stages(bins, problem.workers, counts, group, left_out) for group in groups)
    for stage in chain.from_iterable(walks):
        if score:
            rounds.append(score(stage.outputs))
        for place in wanted.get((stage.trees, stage.depth), ()):
            cost, gains = model.splits_and_gains(problem.features, stage.trees, stage.depth)
            unseen = stage.out_of_bag if left_out else trained.out_of_fold
            curve = [dict(scores) for scores in rounds]
            yield place, Result(stage.outputs, cost, gains, unseen, bool(left_out), curve)


def cross_validated(problem: Problem, spec: BaseSpec, folds: int) -> Outputs:
    """Each training row's outputs from a model that was trained without it."""
    outputs = np.empty((problem.loss.outputs, problem.rows))
    for held in dealt_folds(problem.targets, problem.loss.classes, folds):
        model = train(problem.without(held), spec).model
        outputs[:, held] = model.predict(problem.bins_of(held), problem.workers)
    return outputs
