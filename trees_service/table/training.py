"""Fitting what a spec describes. Where one fit holds several specs' answers, it is made once."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.budget import tree_count
from trees_service.table.learning import boosting, forest, stacking
from trees_service.table.learning.grower import GrowthLimits
from trees_service.table.learning.problem import Ensemble, Fit, Problem, Round, logistic
from trees_service.table.learning.trees import GrownTrees
from trees_service.table.specs import BaseSpec, BoostingSpec, ForestSpec, TreeSpec

_BOOSTED_ROWS = 1 << 17  # folds are boosted side by side up to this many rows in all
_NO_ROWS: Integers = np.arange(0)


def families(specs: Sequence[BaseSpec]) -> list[tuple[BaseSpec, list[int]]]:
    """Groups of specs, by position, that can all be read off the group's one largest model.

    A shallower tree is the top of a deeper one, and a shorter ensemble the start of a longer one.
    """
    groups: dict[str, list[int]] = {}
    for index, spec in enumerate(specs):
        nested = {"name", "rounds"} if spec.kind == "boosting" else {"name", "trees", "max_depth"}
        groups.setdefault(spec.model_dump_json(exclude=nested), []).append(index)
    found = []
    for indices in groups.values():
        longest = max((specs[index] for index in indices), key=tree_count)
        depth = max(specs[index].max_depth for index in indices)
        found.append((longest.model_copy(update={"max_depth": depth}), indices))
    return found


def fit_all(
    problem: Problem, specs: Sequence[BaseSpec], score: Callable[[Floats], Round] | None = None
) -> Iterator[tuple[int, Fit]]:
    """Each spec's position and its fit on every row, in whatever order is quickest.

    With `score`, a boosted fit also has the score of its outputs after each round.
    """
    train, everything = np.arange(len(problem.targets)), np.arange(problem.table.rows)
    for largest, indices in families(specs):
        wanted: dict[tuple[int, int], list[int]] = {}
        for index in indices:
            wanted.setdefault((specs[index].max_depth, tree_count(specs[index])), []).append(index)
        depths, counts = (sorted(set(axis)) for axis in zip(*wanted))
        if isinstance(largest, BoostingSpec):
            fits = _boosted_fits(problem, largest, counts, score)
        else:
            batches = grow_trees(problem, largest, train)
            bagged = isinstance(largest, ForestSpec)
            fits = forest.staged_fits(problem, batches, everything, depths, counts, bagged)
        for depth, count, fit in fits:
            for index in wanted.get((depth, count), ()):
                yield index, fit


def out_of_fold(problem: Problem, spec: BaseSpec, folds: int) -> Floats:
    """Each training row's output from a model that was fitted without it."""
    jobs = stacking.folds(problem, folds)
    outputs = np.empty(len(problem.targets))
    if isinstance(spec, BoostingSpec):
        together = max(1, _BOOSTED_ROWS // len(outputs))
        for start in range(0, len(jobs), together):
            some = jobs[start : start + together]
            _, margins = deque(_rounds(problem, spec, some), maxlen=1)[0]
            held = np.concatenate([job[1] for job in some])
            outputs[held] = _outputs(problem, margins[-len(held) :])
        return outputs
    for kept, held in jobs:
        batches = grow_trees(problem, spec, kept)
        for *_, fit in forest.staged_fits(
            problem, batches, held, [spec.max_depth], [tree_count(spec)], False
        ):
            outputs[held] = fit.outputs
    return outputs


def ensemble(problem: Problem, spec: BaseSpec) -> Ensemble:
    """The model's trees, fitted on all the training rows."""
    train = np.arange(len(problem.targets))
    if isinstance(spec, BoostingSpec):
        rounds = [trees for trees, _ in _rounds(problem, spec, [(train, _NO_ROWS)])]
        return Ensemble(rounds, boosting.starting_margin(problem, train))
    return Ensemble([trees for trees, _ in grow_trees(problem, spec, train)])


def grow_trees(
    problem: Problem, spec: TreeSpec | ForestSpec, rows: Integers
) -> Iterator[tuple[GrownTrees, Flags]]:
    bagging = None
    if isinstance(spec, ForestSpec):
        bagging = forest.Sampling(spec.trees, spec.features, spec.features_per, spec.seed)
    return forest.grow_trees(problem, rows, spec.max_depth, spec.min_leaf, bagging)


def _rounds(
    problem: Problem, spec: BoostingSpec, jobs: Sequence[tuple[Integers, Integers]]
) -> Iterator[tuple[GrownTrees, Floats]]:
    shape = GrowthLimits(spec.max_depth, spec.min_leaf, spec.l2, problem.tolerance)
    return islice(boosting.boost(problem, jobs, shape, spec.rate), spec.rounds)


def _boosted_fits(
    problem: Problem, spec: BoostingSpec, counts: list[int], score: Callable[[Floats], Round] | None
) -> Iterator[tuple[int, int, Fit]]:
    trained = len(problem.targets)
    job = np.arange(trained), np.arange(trained, problem.table.rows)
    cost, gains, scores = 0, np.zeros(problem.table.features), []
    for count, (trees, margins) in enumerate(_rounds(problem, spec, [job]), 1):
        splits, gained = trees.splits_and_gains(spec.max_depth, slice(0, 1))
        cost, gains = cost + splits, gains + gained
        if score:
            scores.append(score(_outputs(problem, margins)))
        if count in counts:
            yield (
                spec.max_depth,
                count,
                Fit(_outputs(problem, margins), cost, gains, None, scores[:]),
            )


def _outputs(problem: Problem, margins: Floats) -> Floats:
    return logistic(margins) if problem.classifies else margins.copy()
