"""Boosting for a given number of rounds, or for as long as it helps on held-out rows.

To find its own length it runs a booster for each fold, side by side. All stop at the round where
their held-out loss together is least, and the model is the mean of their margins. In time order
none of them has seen the latest rows, so one more booster runs that long on all.
"""

from functools import partial

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Floats
from trees_service.table.contract import budget
from trees_service.table.contract.specs import BoostingSpec
from trees_service.table.data.folds import Fold
from trees_service.table.growing.inputs import GrowthRules
from trees_service.table.learners.booster import Booster
from trees_service.table.learners.pacing import Pace
from trees_service.table.learners.problem import HeldOut, Problem, Trained, footprint
from trees_service.table.model.models import Ensemble
from trees_service.table.model.trees import Trees, joined

_LONE_FOLD = 10  # a single booster holds out one row in this many
_PATIENCE = 2.0  # rounds × rate that may pass without progress
# Progress is the share by which the loss fell in that time.
_LEAST_PROGRESS, _MUCH_PROGRESS = 1e-4, 1e-2
_NEARLY_NONE = 1e-2  # of the starting loss
_MEMORY_ROOM = limits.TABLE_MODEL_BYTES // 4


def train_boosting(problem: Problem, spec: BoostingSpec) -> Trained:
    rules = GrowthRules(
        spec.max_depth,
        spec.min_leaf,
        float(spec.l2),
        spec.features if spec.features < problem.features else 0,
        spec.cuts,
        problem.middle_cuts,
    )
    booster = partial(Booster, problem, rules, float(spec.rate), float(spec.row_share))

    def plain(rounds: int) -> Ensemble:
        lone = booster(spec.seed, Fold(np.arange(problem.rows), np.arange(0)))
        pace = Pace(problem, spec)
        while len(lone.held_losses) < rounds:
            problem.workers.advance(pace.advance([lone], rounds - len(lone.held_losses)))
        return _model(problem, joined(lone.batches), lone.start)

    if spec.rounds is not None:
        return Trained(plain(spec.rounds))
    folds = problem.folds(spec.folds if spec.folds > 1 else _LONE_FOLD)
    folds = folds[-spec.folds :] if problem.is_in_time_order else folds[: spec.folds]
    boosters = [booster(spec.seed + 7919 * number, fold) for number, fold in enumerate(folds)]
    rounds = _run_until_stale(problem, spec, boosters)
    models = [_model(problem, joined(b.batches).span(0, rounds), b.start) for b in boosters]
    del boosters
    model = plain(rounds) if problem.is_in_time_order else _averaged(problem, models)
    return Trained(model, [HeldOut(one, fold.held) for one, fold in zip(models, folds)])


def _model(problem: Problem, trees: Trees, start: Floats, trees_per_round: int = 1) -> Ensemble:
    return Ensemble("boosting", problem.loss.classes, trees, start, trees_per_round)


def _run_until_stale(problem: Problem, spec: BoostingSpec, boosters: list[Booster]) -> int:
    """Returns the best number of rounds."""
    size, pace, stored = problem.size, Pace(problem, spec), problem.frame_room is not None
    most, room = budget.most_rounds(spec, size), problem.frame_room or _MEMORY_ROOM
    patience = max(round(min(_PATIENCE / spec.rate, most)), 10)
    largest_round = len(boosters) * problem.largest_tree(spec).bytes(size, stored)
    done, allowed, progress = 0, max(min(most, room // largest_round), 1), 1.0
    while allowed > 0 and progress > _LEAST_PROGRESS:
        rounds = pace.advance(boosters, min(patience // 2, allowed))
        problem.workers.advance(rounds * spec.folds)
        done += rounds
        room -= sum(footprint(booster.batches[-1]).bytes(size, stored) for booster in boosters)
        allowed = min(most - done, room // largest_round)
        losses: Floats = np.sum([booster.held_losses for booster in boosters], axis=0)
        before, lately = losses[:-patience].min(initial=np.inf), losses[-patience:].min()
        progress = 1 - lately / before if before else 0.0
    problem.workers.advance((most - done) * spec.folds)
    if progress > _MUCH_PROGRESS and lately > _NEARLY_NONE * losses[0]:
        limit = "length" if done == most else "size in a reply" if stored else "size"
        problem.warnings.append(
            f"Boosting was still improving when it reached the limit on its {limit}. "
            "A higher rate, or shallower trees, would take it further."
        )
    return max(int(losses.argmin()), 1)


def _averaged(problem: Problem, models: list[Ensemble]) -> Ensemble:
    """With the trees in the order of their rounds."""
    trees = joined([model.trees for model in models])
    trees = trees.picked(np.arange(trees.size).reshape(len(models), -1).T.ravel())
    trees.values[:] /= len(models)
    return _model(problem, trees, np.mean([model.start for model in models], axis=0), len(models))
