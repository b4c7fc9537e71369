"""What each spec of a family gives, read off the stages of its largest model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Bins, Outputs
from trees_service.table.contract.specs import BaseSpec, ForestSpec
from trees_service.table.learners.forest import bags_of
from trees_service.table.learners.problem import Problem, Trained
from trees_service.table.learners.training import Family, nested_settings, train_family
from trees_service.table.model.models import Stage
from trees_service.table.model.shuffling import Shuffle

_STAGED_OUTPUTS = 5_000_000  # held at once, over the depths that one walk serves


@dataclass
class Result:
    """What a model gives on some rows, which start with the training rows."""

    outputs: Outputs
    # For the training rows, from trees that never saw the row; NaN where there are none.
    out_of_fold: Outputs | None = None
    out_of_bag: Outputs | None = None
    cost: int = 0
    rounds: list[dict[str, float]] = field(default_factory=list)
    shuffled: Outputs | None = None  # see `Ensemble.shuffled`


RoundScorer = Callable[[Result], dict[str, float]]


def staged_fits(
    problem: Problem,
    planned: Sequence[Family],
    bins: Bins,
    score: RoundScorer | None = None,
    shuffle: Shuffle | None = None,
) -> Iterator[tuple[int, Result]]:
    """Each spec's position and its result on `bins`, in whatever order is quickest."""
    for family in planned:
        yield from results(problem, train_family(problem, family), family, bins, score, shuffle)


def results(
    problem: Problem,
    trained: Trained,
    family: Family,
    bins: Bins,
    score: RoundScorer | None = None,
    shuffle: Shuffle | None = None,
) -> Iterator[tuple[int, Result]]:
    """With `score`, boosting's result has each round's."""
    model, wanted = trained.model, dict[tuple[int, int], list[int]]()
    for index, spec in family.members.items():
        count = getattr(spec, "trees", None) or getattr(spec, "rounds", None) or model.trees.size
        depth = spec.max_depth if "max_depth" in nested_settings(spec) else limits.TABLE_DEPTH
        wanted.setdefault((count, depth), []).append(index)
    counts, depths = (sorted(set(axis)) for axis in zip(*wanted))
    score = score if model.kind == "boosting" else None
    if score:
        counts = list(range(model.trees_per_round, model.trees.size + 1, model.trees_per_round))
    rounds = []
    together = max(_STAGED_OUTPUTS // (bins.shape[1] * problem.loss.outputs), 1)
    for first in range(0, len(depths), together):
        some = depths[first : first + together]
        for stage, unseen in _stages(problem, trained, family.largest, bins, counts, some):
            if score:
                rounds.append(score(Result(stage.outputs, unseen)))
            for index in wanted.get((stage.trees, stage.depth), ()):
                result = Result(
                    stage.outputs, unseen if family.out_of_fold else None, stage.out_of_bag
                )
                result.cost = model.cost(stage.trees, stage.depth)
                result.rounds = [dict(scores) for scores in rounds]
                if shuffle:
                    workers = problem.workers
                    result.shuffled = model.shuffled(shuffle, workers, stage.trees, stage.depth)
                yield index, result


def _stages(
    problem: Problem,
    trained: Trained,
    spec: BaseSpec,
    bins: Bins,
    counts: list[int],
    depths: list[int],
) -> Iterator[tuple[Stage, Outputs | None]]:
    """Each with its out-of-fold outputs, from the same stage of the held-out models."""
    model, workers = trained.model, problem.workers
    left_out = bags_of(problem, spec).left_out if isinstance(spec, ForestSpec) else None
    rounds = [count // model.trees_per_round for count in counts]
    walks = [  # a booster that found its own length may be the shorter
        other.stages(
            problem.bins_of(rows), workers, [min(n, other.trees.size) for n in rounds], depths
        )
        for other, rows in trained.held_out
    ]
    for stage, *others in zip(model.stages(bins, workers, counts, depths, left_out), *walks):
        unseen = stage.out_of_bag
        if others:
            unseen = np.full((problem.loss.outputs, problem.rows), np.nan)
            for other, (_, rows) in zip(others, trained.held_out):
                unseen[:, rows] = other.outputs
        yield stage, unseen
