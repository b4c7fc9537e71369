"""Several models on each split of a dataset, with one chosen in each without its test rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.core.learners.lineup import Lineup
from trees_service.table.core.learners.outcomes import Measures, Outcome
from trees_service.table.core.learners.training import Training, TrainingPlan, train_all
from trees_service.table.evaluation.cross_validation import BinnedFold, CrossValidation
from trees_service.table.evaluation.importance import Shuffler, importance
from trees_service.table.evaluation.metrics import Metric
from trees_service.table.evaluation.scoring import Scorer, Tally, score_of, total
from trees_service.table.evaluation.significance import ModelJudge, stands_out
from trees_service.table.evaluation.stand_ins import stand_in_sets
from trees_service.table.ingest.dataset import Dataset

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Share

_RECENT_SHARE = 0.1
# As a share of the rows that are misclassified, or of the variance; and of the baseline's mistakes.
_NEARLY_NO_ERROR, _OF_THE_BASELINES = 0.01, 0.2


class ComparisonPlan(NamedTuple):
    training: TrainingPlan
    steps: int  # of progress


class ModelResult(NamedTuple):
    """What is kept of a model on one split."""

    outputs: Outputs  # on the test rows
    tally: Tally
    details: Mapping[str, Any] = {}  # reply keys that only it can give
    importance: Floats | None = None


class FoldResult(NamedTuple):
    lineup: Lineup
    models: Mapping[str, ModelResult]
    baseline: ModelResult
    recent: Outputs | None  # in time order: the baseline of the latest training rows
    bases: Sequence[Outputs]  # on the test rows
    warnings: Sequence[str]


@dataclass(frozen=True)
class Comparison:
    """Its outputs are on the test rows of one split after another."""

    data: Dataset
    metric: Metric
    folds: Sequence[FoldResult]
    judge: ModelJudge
    outputs: Mapping[str, Outputs]
    eligible: Sequence[str]  # the models that could be chosen
    winner: str  # the best on validation over all splits
    choices: Sequence[str]  # each split's own best
    chosen: Outputs  # from those
    column_sets: Integers | None = None  # for importance: the set that each column was shuffled in

    @property
    def lineup(self) -> Lineup:
        return self.folds[0].lineup

    @property
    def beats_baseline(self) -> bool:
        return self.judge.versus_baseline(self.chosen)["better"] or bool(self.also_beating())

    @property
    def error_left(self) -> float:
        """The share that is left of the baseline's mistakes, or of its squared error."""
        judge = self.judge
        ours, theirs = (judge.score(one, judge.plain) for one in (self.chosen, judge.baseline))
        ours, theirs = (
            (1 - ours, 1 - theirs) if self.data.classes else (ours * ours, theirs * theirs)
        )
        return ours / theirs if theirs else 1.0

    @property
    def is_nearly_perfect(self) -> bool:
        """In itself, and beside the baseline, which under a rare class is seldom wrong either."""
        if not self.data.classes:
            return self.error_left < _NEARLY_NO_ERROR
        mistakes = 1 - self.judge.score(self.chosen, self.judge.plain)
        return mistakes < _NEARLY_NO_ERROR and self.error_left < _OF_THE_BASELINES

    def importance(self, name: str) -> list[Share]:
        """Of one model, if the comparison was made in detail."""
        losses = (fold.models[name].importance for fold in self.folds)
        names = [column.name for column in self.data.columns]
        assert self.column_sets is not None
        return importance(names, self.column_sets, [one for one in losses if one is not None])

    def leading_columns(self, share: float) -> list[str]:
        """The fewest that hold this share of the winner's importance."""
        names, held = [], 0.0
        for entry in self.importance(self.winner):
            if held < share and entry["share"]:
                names += entry["columns"]
                held += entry["share"]
        return names

    def also_beating(self) -> list[str]:
        """Only the choice's test against the baseline was planned; the others share one level."""
        others = [name for name in self.outputs if set(self.choices) != {name}]
        tests = [self.judge.versus_baseline(self.outputs[name]) for name in others]
        return [name for name, test in zip(others, tests) if stands_out(test, len(others))]


def fitted_on_validation(lineup: Lineup) -> list[str]:
    """These models would win the validation rows unfairly."""
    return [stack.name for stack in lineup.stacks if stack.fit_on == "validation"]


def compared(
    folds: CrossValidation[ComparisonPlan], metric: Metric, in_detail: bool = False
) -> Comparison:
    """`in_detail` adds importance and boosting's rounds."""
    data = folds.data
    sets = (
        stand_in_sets(folds.first.data.encoder, folds.first.data.rows.bins) if in_detail else None
    )
    results = folds.run(partial(_on_fold, metric, len(data.splits), sets))
    names, unfair = list(results[0].models), fitted_on_validation(results[0].lineup)
    eligible = [name for name in names if name not in unfair] or names

    def first_best(some: Sequence[FoldResult]) -> str:
        tallies = (total(one.models[name].tally for one in some) for name in eligible)
        return eligible[
            metric.first_best([score_of(tally, metric, "validation") for tally in tallies])
        ]

    recent = [one.recent for one in results if one.recent is not None]
    baseline = _joined([one.baseline for one in results])
    choices = [first_best([one]) for one in results]
    return Comparison(
        data,
        metric,
        results,
        ModelJudge(data, metric, baseline, np.hstack(recent) if recent else None),
        {name: _joined([one.models[name] for one in results]) for name in names},
        eligible,
        first_best(results),
        choices,
        _joined([one.models[name] for one, name in zip(results, choices)]),
        sets,
    )


def _joined(results: Sequence[ModelResult]) -> Outputs:
    return np.concatenate([result.outputs for result in results], axis=1)


def _on_fold(
    metric: Metric, splits: int, sets: Integers | None, fold: BinnedFold, plan: ComparisonPlan
) -> FoldResult:
    data, lineup = fold.data, plan.training.lineup
    scorer, test, shuffler = Scorer(data, metric), data.parts["test"], None
    if sets is not None:
        shuffler = Shuffler(data, sets, metric, splits, len(lineup.bases) + len(lineup.stacks))
    by_round = scorer.round_scores if shuffler and not fold.number else None
    measures = Measures(data.rows, by_round, shuffler.shuffle if shuffler else None)
    validation = None if fold.is_nested else data.observed.take(data.parts["validation"])
    training = train_all(data.training, plan.training, measures, validation)

    among = None  # models are chosen on the same rows
    if fold.is_nested:
        unseen = np.array([outcome.out_of_fold for outcome in training.models.values()])
        among = ~np.isnan(unseen[:, 0]).any(axis=0)
    models = {
        name: ModelResult(
            outcome.outputs[:, test].copy(),
            scorer.tally(outcome, among),
            _details(name, training, lineup),
            shuffler.losses(outcome.shuffled)
            if shuffler and outcome.shuffled is not None
            else None,
        )
        for name, outcome in training.models.items()
    }
    guesses = metric.best_guess(data.training.observed, data.classes).repeat(len(data.rows), axis=1)
    tally = scorer.tally(Outcome(guesses, guesses[:, : data.training.rows]), among)
    bases = [base.outputs[:, test].copy() for base in training.bases]
    baseline = ModelResult(guesses[:, test], tally)
    return FoldResult(lineup, models, baseline, _recent(metric, fold), bases, training.warnings)


def _recent(metric: Metric, fold: BinnedFold) -> Outputs | None:
    training, test = fold.data.training, fold.data.parts["test"]
    if (order := training.dependence) is None or order.kind != "time":
        return None
    latest = training.observed.take(order.keys >= np.quantile(order.keys, 1 - _RECENT_SHARE))
    return metric.best_guess(latest, training.classes).repeat(test.stop - test.start, axis=1)


def _details(name: str, training: Training, lineup: Lineup) -> dict[str, Any]:
    outcome = training.models[name]
    if (layer := training.layers.get(name)) is None:
        return {"cost": outcome.cost} | ({"rounds": list(outcome.rounds)} if outcome.rounds else {})
    return {
        "cost": outcome.cost,
        "base": [lineup.bases[index].name for index in lineup.members[name]],
        "weights": layer.weights.tolist(),
        "bias": layer.bias.tolist() if len(layer.bias) > 1 else layer.bias.item(),
    }
