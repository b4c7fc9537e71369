"""The `stability` operation."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidTable
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract import budget
from trees_service.table.contract.requests import StabilityRequest
from trees_service.table.contract.specs import ForestSpec, agreed
from trees_service.table.data.binned import BinnedSplit
from trees_service.table.data.dataset import Dataset
from trees_service.table.data.leaks import leak_warnings
from trees_service.table.evaluation.metrics import Metric, deciding_metric, plain_metric
from trees_service.table.evaluation.scoring import summed
from trees_service.table.evaluation.splits import Experiment, Trial
from trees_service.table.learners import sizing
from trees_service.table.learners.forest import train_forest
from trees_service.table.learners.problem import Problem
from trees_service.table.model.models import Ensemble, likeliest_class
from trees_service.table.model.trees import LEAF
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Members, Range, Spread, StabilityReply

_USUAL_COUNTS = (1, 3, 5, 11, 21, 51, 101, 201, 501, 1001)  # odd, so that no vote ties
_USUAL_SEEDS = 5


class _Plan(NamedTuple):
    spec: ForestSpec
    seeds: list[int]
    counts: list[int]


class _Run(NamedTuple):
    """On one split."""

    spec: ForestSpec
    sums: Floats  # by seed, count and part: the sum of the rows' terms, and their number
    members: Members | None


def stability(call: Call) -> StabilityReply:
    request = parse(StabilityRequest, call.body)
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = Dataset.read(request, workers)
        data.need_validation()
        metric = deciding_metric(request.metric, data.classes)
        # Out-of-bag rows would judge a smaller forest than the one counted.
        experiment = Experiment(data.with_validation_rows(), workers, partial(_plan, request))
        data, (spec, seeds, counts) = experiment.data, experiment.plan
        workers.expect(spec.trees * len(seeds) * len(data.splits))
        runs = experiment.run(partial(_run, metric))
        workers.finish()
    amounts, rows = np.sum([run.sums for run in runs], axis=0).T
    if not rows.all():
        problem = f"The held-out rows hold only one class, so they give no {metric.title}."
        raise InvalidTable(problem, "/metric", advice="Set another {metric}, or {folds}.")
    scores = np.vectorize(metric.from_mean)(amounts / rows)  # by part, count and seed
    model = agreed([run.spec.settings() for run in runs])
    return {
        "data": data.summary(experiment.first.data.encoder, leak_warnings(experiment.first.data)),
        "curve": [
            {"trees": count, "validation": _spread(validation), "test": _spread(test)}
            for count, validation, test in zip(counts, *scores)
        ],
        "members": next(run.members for run in runs if run.members),
        "settings": data.settings(metric=metric.name, model=model, seeds=seeds, counts=counts),
    }


def _plan(request: StabilityRequest, trial: Trial, splits: int) -> _Plan:
    spec, validation = request.model.filled(trial.size, "/model"), trial.data.parts["validation"]
    seeds = request.seeds or [(spec.seed + n) % (limits.SEED + 1) for n in range(_USUAL_SEEDS)]
    usual = [*(count for count in _USUAL_COUNTS if count < spec.trees), spec.trees]
    counts = sorted(set(request.counts or usual))
    spec.trees = max(counts[-1], spec.trees if "trees" in spec.model_fields_set else 0)
    budget.check_work([spec], trial.size, repeats=len(seeds) * splits)
    votes = spec.trees * (validation.stop - validation.start)
    budget.refuse_over(votes, limits.TABLE_VOTES, "predictions (trees × validation rows)")
    sizing.check_memory(trial.problem, [spec])
    return _Plan(spec, seeds, counts)


def _run(metric: Metric, trial: Trial, plan: _Plan) -> _Run:
    problem, held, sums, members = trial.problem, _HeldOut(trial.data), [], None
    for seed in plan.seeds:
        forest = train_forest(problem, plan.spec.model_copy(update={"seed": seed})).model
        stages = forest.stages(held.bins, problem.workers, plan.counts, [plan.spec.max_depth])
        sums.append([list(map(summed, held.terms(metric, stage.outputs))) for stage in stages])
        if not (trial.number or members):
            members = _members(forest, held, problem)
    return _Run(plan.spec, np.array(sums), members)


class _HeldOut:
    """The validation rows, and then the test rows."""

    def __init__(self, data: BinnedSplit) -> None:
        start = data.parts["validation"].start
        self.bins, self._targets = data.bins[:, start:].copy(), data.targets[start:]
        self.validation_rows = data.parts["test"].start - start

    def terms(self, metric: Metric, outputs: Outputs) -> list[Floats]:
        parts = slice(self.validation_rows), slice(self.validation_rows, None)
        return [metric.terms(outputs[:, part], self._targets[part]) for part in parts]


def _spread(values: Floats) -> Spread:
    return {"mean": float(values.mean()), "spread": float(values.std())}


def _range(values: Floats) -> Range:
    return {**_spread(values), "lowest": float(values.min()), "highest": float(values.max())}


def _members(forest: Ensemble, held: _HeldOut, problem: Problem) -> Members:
    """The forest's trees, one by one."""
    count, scores, roots = forest.trees.size, [], Counter[tuple[int, bytes]]()
    answers, metric = np.empty((count, held.validation_rows)), plain_metric(forest.classes)
    for number in range(count):
        tree = forest.trees.span(number, number + 1)
        outputs = replace(forest, trees=tree).predict(held.bins, problem.workers)
        scores.append([metric.score(terms) for terms in held.terms(metric, outputs)])
        answer = likeliest_class(outputs) if forest.classes else outputs[0]
        answers[number] = answer[: held.validation_rows]
        feature, rule = int(tree.nodes[0]["feature"]), int(tree.nodes[0]["rule"])
        if rule != LEAF:
            sides = tree.sides[rule : rule + problem.table.bin_counts[feature]]
            roots[feature, sides.tobytes()] += 1
    validation, test = np.transpose(scores)
    distances = _disagreements if forest.classes else _root_mean_square_gaps
    return {
        "trees": count,
        "distinctRoots": len(roots),
        "commonestRoot": max(roots.values(), default=0),
        "validation": _range(validation),
        "test": _range(test),
        "disagreement": _range(distances(answers)) if count > 1 else None,
        "reason": None if count > 1 else "One tree has no other to disagree with.",
    }


def _disagreements(answers: Floats) -> Floats:
    """For each pair of trees, the rows that they classify differently."""
    classes = answers.astype(np.uint8)
    return np.concatenate(
        [(classes[:tree] != classes[tree]).sum(axis=1) for tree in range(1, len(classes))],
        dtype=np.float64,
    )


def _root_mean_square_gaps(answers: Floats) -> Floats:
    answers -= answers[0].copy()  # keeps the digits that differ
    products = answers @ answers.T
    first, second = np.triu_indices(len(products), 1)
    norms = products.diagonal()
    squares = np.maximum(norms[first] + norms[second] - 2 * products[first, second], 0)
    gaps: Floats = np.sqrt(squares / answers.shape[1])
    return gaps
