"""Several models on each split of a dataset, with one chosen in each without its test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from trees_service.protocol.errors import pointer
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract.specs import Spec, StackSpec
from trees_service.table.data.dataset import Dataset
from trees_service.table.evaluation.importance import Shuffler
from trees_service.table.evaluation.judging import Judge, stands_out
from trees_service.table.evaluation.metrics import Metric
from trees_service.table.evaluation.scoring import Scorer, Tally, score_of, total
from trees_service.table.evaluation.splits import Experiment, Trial
from trees_service.table.learners import stacking, training
from trees_service.table.learners.results import Result, staged_fits
from trees_service.table.learners.roster import Roster
from trees_service.table.workers import Workers

_RECENT_SHARE = 0.1


class Plan(NamedTuple):
    roster: Roster
    families: list[training.Family]
    steps: int


@dataclass
class Entry:
    """What is kept of a model on one split."""

    outputs: Outputs  # on the test rows
    tally: Tally
    details: dict[str, Any] = field(default_factory=dict)  # reply keys that only it can give
    importance: Floats | None = None


class Round(NamedTuple):
    """One split's results."""

    roster: Roster
    models: dict[str, Entry]
    baseline: Entry
    recent: Outputs | None  # in time order: the baseline of the latest training rows
    bases: list[Outputs]  # on the test rows
    warnings: list[str]


class Comparison:
    """Making one checks the limits. `in_detail` adds importance and boosting's rounds."""

    def __init__(
        self,
        data: Dataset,
        specs: Sequence[Spec],
        metric: Metric,
        workers: Workers,
        in_detail: bool = False,
    ) -> None:
        self._specs, self.metric, self._in_detail = specs, metric, in_detail
        self.experiment = Experiment(data, workers, self._plan)
        self.data, self.roster = self.experiment.data, self.experiment.plan.roster
        # A model that was fitted on the validation rows would win them unfairly.
        self.unfair = [stack.name for stack in self.roster.stacks if stack.fit_on == "validation"]
        names = [spec.name for spec in self.roster.specs]
        self.eligible = [name for name in names if name not in self.unfair] or names

    def _plan(self, trial: Trial, splits: int) -> Plan:
        paths = [pointer("models", number) for number in range(len(self._specs))]
        roster, is_nested = Roster(trial.size, self._specs, paths), trial.is_nested
        folds = [count or training.INNER_FOLDS * is_nested for count in roster.folds()]
        families = training.families(trial.problem, roster.bases, folds)
        layer_steps = roster.layer_steps * (1 + stacking.LAYER_FOLDS * is_nested)
        steps = training.planned_steps(trial.problem, families, splits, layer_steps)
        return Plan(roster, families, steps)

    def run(self) -> None:
        self.rounds = rounds = self.experiment.run(self._round)
        recent = [one.recent for one in rounds if one.recent is not None]
        baseline = _joined([one.baseline for one in rounds])
        self.judge = Judge(self.data, self.metric, baseline, np.hstack(recent) if recent else None)
        self.outputs = {
            name: _joined([one.models[name] for one in rounds]) for name in rounds[0].models
        }
        self.winner = self._first_best(rounds)
        self.choices = [self._first_best([one]) for one in rounds]
        self.chosen = _joined([one.models[name] for one, name in zip(rounds, self.choices)])

    @property
    def beats_baseline(self) -> bool:
        return self.judge.versus(self.chosen, self.judge.baseline)["better"] or bool(
            self.also_beating()
        )

    def also_beating(self) -> list[str]:
        """Only the choice's test against the baseline was planned; the others share one level."""
        others = [name for name in self.outputs if set(self.choices) != {name}]
        tests = [self.judge.versus(self.outputs[name], self.judge.baseline) for name in others]
        return [name for name, test in zip(others, tests) if stands_out(test, len(others))]

    def _first_best(self, rounds: Sequence[Round]) -> str:
        tallies = (total(one.models[name].tally for one in rounds) for name in self.eligible)
        scores = [score_of(tally, self.metric, "validation") for tally in tallies]
        return self.eligible[self.metric.first_best(scores)]

    def _round(self, trial: Trial, plan: Plan) -> Round:
        data, problem, roster = trial.data, trial.problem, plan.roster
        scorer, test, shuffler = Scorer(data, self.metric), data.parts["test"], None
        if self._in_detail:
            models = len(roster.bases) + len(roster.stacks)
            shuffler = Shuffler(data, self.metric, len(self.data.splits), models)
        by_round = scorer.round_scores if self._in_detail and not trial.number else None
        shuffle = shuffler.shuffle if shuffler else None
        bases = dict(staged_fits(problem, plan.families, data.bins, by_round, shuffle))
        results, details = _with_stacks(trial, roster, bases)

        guess = self.metric.best_guess(problem.loss.ideal(problem.targets))
        guesses = guess.repeat(len(data.targets), axis=1)
        among = None  # models are chosen on the same rows
        if trial.is_nested:
            unseen = np.array([result.out_of_fold for result in results.values()])
            among = ~np.isnan(unseen[:, 0]).any(axis=0)
        entries = {}
        for name, result in results.items():
            entry = Entry(
                result.outputs[:, test].copy(), scorer.tally(result, among), details[name]
            )
            if shuffler and result.shuffled is not None:
                entry.importance = shuffler.losses(result.shuffled)
            entries[name] = entry
        tally = scorer.tally(Result(guesses, guesses[:, : problem.rows]), among)
        outputs = [bases[index].outputs[:, test].copy() for index in range(len(bases))]
        baseline = Entry(guesses[:, test], tally)
        return Round(roster, entries, baseline, self._recent(trial), outputs, problem.warnings)

    def _recent(self, trial: Trial) -> Outputs | None:
        problem, order = trial.problem, trial.problem.dependence
        if order is None or order.kind != "time":
            return None
        latest = problem.targets[order.keys >= np.quantile(order.keys, 1 - _RECENT_SHARE)]
        test = trial.data.parts["test"]
        return self.metric.best_guess(problem.loss.ideal(latest)).repeat(test.stop - test.start, 1)


def _joined(entries: Sequence[Entry]) -> Outputs:
    return np.concatenate([entry.outputs for entry in entries], axis=1)


def _with_stacks(
    trial: Trial, roster: Roster, bases: dict[int, Result]
) -> tuple[dict[str, Result], dict[str, dict[str, Any]]]:
    """Each model's result, in the request's order, and its details."""
    results, details = {}, dict[str, dict[str, Any]]()
    for spec in roster.specs:
        if isinstance(spec, StackSpec):
            members = [bases[index] for index in roster.members[spec.name]]
            layer = stacking.layer_for(spec, members, trial.problem, trial.data)
            result = stacking.stack_result(spec, members, layer, trial.problem, trial.is_nested)
            own = {
                "base": [roster.bases[index].name for index in roster.members[spec.name]],
                "weights": layer.weights.tolist(),
                "bias": layer.bias.tolist() if len(layer.bias) > 1 else layer.bias.item(),
            }
        else:
            result = bases[roster.named[spec.name]]
            own = {"rounds": result.rounds} if result.rounds else {}
        results[spec.name], details[spec.name] = result, {"cost": result.cost, **own}
    return results, details
