"""Boosting for a given number of rounds, or for as long as it helps on held-out rows.

To find its own length it runs a booster for each fold, side by side. All stop at the round where
their held-out loss together is least, and the model is the mean of their margins. In time order
none of them has seen the latest rows, so one more booster runs that long on all. If the target
moves steadily with time, the folds run again from a straight line, and the better way is kept.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.specs import BoostingSpec
from trees_service.table.core.folds import Fold
from trees_service.table.core.grower.inputs import GrowthRules
from trees_service.table.core.learners import costs
from trees_service.table.core.learners.booster import Booster
from trees_service.table.core.learners.pacing import Pace
from trees_service.table.core.learners.trained import HeldOut, TrainedModel
from trees_service.table.core.learners.trend import Trend
from trees_service.table.core.links import Link
from trees_service.table.core.losses import PoissonLoss, QuantileLoss, loss_for
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.trees import joined
from trees_service.table.core.observations import Observations
from trees_service.table.core.training_set import TrainingSet

_MOST_SHORTFALL = 1.25  # of a total; more comes from a few huge rows, which must not raise all
_LONE_FOLD = 10  # a single booster holds out one row in this many
_PATIENCE = 2.0  # rounds × rate that may pass without progress
# Progress is the share by which the loss fell in that time.
_LEAST_PROGRESS, _MUCH_PROGRESS = 1e-4, 1e-2
_NEARLY_NONE = 1e-2  # of the starting loss
_MEMORY_ROOM = limits.TABLE_MODEL_BYTES // 4


class _Run(NamedTuple):
    """A booster for each fold, all stopped at one round."""

    trend: Trend | None
    rounds: int
    models: list[Ensemble]
    losses: Floats  # on each fold's held rows
    warnings: list[str]

    def beats(self, other: "_Run") -> bool:
        """In all, and in the later folds too, since a trend may have ended."""
        gains = other.losses - self.losses
        return bool(gains.sum() > 0 and gains[len(gains) // 2 :].sum() > 0)


def train_boosting(data: TrainingSet, spec: BoostingSpec) -> TrainedModel:
    loss, observed = loss_for(data.classes, spec.loss, spec.quantile), data.fitted_to
    link, weights = data.link_for(loss), data.row_weights(is_plain=spec.rounds is not None)
    row_weight = 1.0 if weights.are_repeats else observed.total_weight / data.rows
    rules = GrowthRules(
        spec.max_depth,
        spec.min_leaf,
        spec.l2 * row_weight * loss.curvature_scale(observed),
        spec.features if spec.features < data.features else 0,
        spec.cuts,
        data.binning.method != "steps",
    )
    booster = partial(Booster, data, loss, weights, rules, float(spec.rate), float(spec.row_share))

    def started(seed: int, fold: Fold, trend: Trend | None) -> Booster:
        return booster(seed, fold, trend.line(fold.train) if trend else None)

    def plain(rounds: int, trend: Trend | None = None) -> Ensemble:
        lone = started(spec.seed, Fold(np.arange(data.rows), np.arange(0)), trend)
        pace = Pace(data, spec)
        while len(lone.held_losses) < rounds:
            data.workers.advance(pace.advance([lone], rounds - len(lone.held_losses)))
        return _model(lone, rounds, link)

    def on_folds(folds: list[Fold], trend: Trend | None) -> _Run:
        boosters = [started(spec.seed + 7919 * n, fold, trend) for n, fold in enumerate(folds)]
        rounds, warnings = _run_until_stale(data, spec, boosters, counts_steps=trend is None)
        losses = np.array(
            [one.held_losses[min(rounds, len(one.held_losses) - 1)] for one in boosters]
        )
        return _Run(
            trend, rounds, [_model(one, rounds, link) for one in boosters], losses, warnings
        )

    if spec.rounds is not None:
        return TrainedModel(plain(spec.rounds))
    folds = data.folds(spec.folds if spec.folds > 1 else _LONE_FOLD)
    folds = folds[-spec.folds :] if data.is_in_time_order else folds[: spec.folds]
    run = on_folds(folds, None)
    if (trend := _steady_trend(data, spec)) and (sloped := on_folds(folds, trend)).beats(run):
        run = sloped
    model = plain(run.rounds, run.trend) if data.is_in_time_order else _averaged(run.models)
    held_out = [HeldOut(one, fold.held) for one, fold in zip(run.models, folds)]
    if isinstance(loss, QuantileLoss):
        shift = _quantile_shift(data, loss, held_out)
        for one in (model, *run.models):
            one.start = one.start + shift
    if isinstance(loss, PoissonLoss):
        for one, rows in (model, slice(None)), *zip(run.models, (fold.train for fold in folds)):
            one.start = one.start + _total_shift(data, loss, one, rows)
    return TrainedModel(model, held_out, warnings=run.warnings)


def _steady_trend(data: TrainingSet, spec: BoostingSpec) -> Trend | None:
    if data.time_feature is None or data.encoded.numbers is None:
        return None
    trend = Trend(data, data.time_feature, spec.loss, spec.quantile)
    return trend if trend.is_steady() else None


def _model(booster: Booster, rounds: int, link: Link) -> Ensemble:
    trees, base = joined(booster.batches).span(0, rounds), booster.base
    return Ensemble("boosting", trees, base.start, link, terms=base.terms)


def _run_until_stale(
    data: TrainingSet, spec: BoostingSpec, boosters: list[Booster], counts_steps: bool
) -> tuple[int, list[str]]:
    """Returns the best number of rounds, and a warning if a limit cut them short.

    Progress was planned for one run, so only the first `counts_steps`.
    """
    size, pace = data.size, Pace(data, spec)
    most, room = costs.most_rounds(spec, size), _MEMORY_ROOM
    patience = max(round(min(_PATIENCE / spec.rate, most)), 10)
    largest_round = len(boosters) * costs.largest_tree(data, spec).bytes(size)
    done, allowed, progress = 0, max(min(most, room // largest_round), 1), 1.0
    while allowed > 0 and progress > _LEAST_PROGRESS:
        rounds = pace.advance(boosters, min(patience // 2, allowed))
        data.workers.advance(rounds * spec.folds * counts_steps)
        done += rounds
        room -= sum(costs.footprint(booster.batches[-1]).bytes(size) for booster in boosters)
        allowed = min(most - done, room // largest_round)
        losses: Floats = np.sum([booster.held_losses for booster in boosters], axis=0)
        before, lately = losses[:-patience].min(initial=np.inf), losses[-patience:].min()
        progress = 1 - lately / before if before else 0.0
    data.workers.advance((most - done) * spec.folds * counts_steps)
    warning = (
        "Boosting was still improving when it reached the limit on its "
        f"{'length' if done == most else 'size'}. "
        "A higher rate, or shallower trees, would take it further."
    )
    is_cut_short = progress > _MUCH_PROGRESS and lately > _NEARLY_NONE * losses[0]
    return max(int(losses.argmin()), 1), [warning] if is_cut_short else []


def _quantile_shift(data: TrainingSet, loss: QuantileLoss, held_out: list[HeldOut]) -> Floats:
    """Trees hug their own rows, so without this too many new rows lie beyond the quantile."""
    own = data.fitted_to.take(np.concatenate([one.rows for one in held_out]))
    said = [one.model.totals(data.encoded.take(one.rows), data.workers)[0] for one in held_out]
    return loss.start(Observations(own.targets - np.concatenate(said), own.weights))


def _total_shift(
    data: TrainingSet, loss: PoissonLoss, model: Ensemble, rows: Integers | slice
) -> Floats:
    """Logarithms that are cut short, or averaged, predict too low a total for their own rows."""
    own, said = data.fitted_to.take(rows), model.predict(data.encoded.take(rows), data.workers)[0]
    shift = loss.start(own) - loss.start(Observations(said, own.weights))
    return np.minimum(shift, np.log(_MOST_SHORTFALL))


def _averaged(models: list[Ensemble]) -> Ensemble:
    """With the trees in the order of their rounds."""
    trees = joined([model.trees for model in models])
    trees = trees.picked(np.arange(trees.size).reshape(len(models), -1).T.ravel())
    trees.values[:] /= len(models)
    start = np.mean([model.start for model in models], axis=0)
    return Ensemble("boosting", trees, start, models[0].link, len(models))
