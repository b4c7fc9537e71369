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
from trees_service.table.contract.refusing import refuse_over
from trees_service.table.contract.requests import StabilityRequest
from trees_service.table.contract.specs import ForestSpec, agreed
from trees_service.table.core.learners.forest import train_forest
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.model.trees import LEAF
from trees_service.table.core.observations import Observations
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.evaluation.cross_validation import BinnedFold, CrossValidation
from trees_service.table.evaluation.metrics import Metric, plain_metric
from trees_service.table.evaluation.scoring import summed
from trees_service.table.evaluation.suspects.search import suspect_warnings
from trees_service.table.ingest.binned import BinnedSplit
from trees_service.table.ingest.preparing import read_dataset
from trees_service.table.operations import budget
from trees_service.table.operations.settings import metric_of, settings_of
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Members, Range, Spread, StabilityReply

_USUAL_COUNTS = (1, 3, 5, 11, 21, 51, 101, 201, 501, 1001)  # odd, so that no vote ties
_USUAL_SEEDS = 5


class _Forests(NamedTuple):
    spec: ForestSpec
    seeds: list[int]
    counts: list[int]


class _Run(NamedTuple):
    """On one split."""

    spec: ForestSpec
    sums: Floats  # by seed, count and part: an entry of a tally
    members: Members | None


def stability(call: Call) -> StabilityReply:
    request = parse(StabilityRequest, call.body)
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = read_dataset(request, workers)
        data.need_validation()
        metric = metric_of(request, data, [request.model])
        # Out-of-bag rows would judge a smaller forest than the one counted.
        folds = CrossValidation(data.with_validation_rows(), workers, partial(_plan, request))
        data, (spec, seeds, counts) = folds.data, folds.plan
        workers.expect(spec.trees * len(seeds) * len(data.splits))
        runs = folds.run(partial(_run, metric))
        workers.finish()
    amounts, weights, rows = np.sum([run.sums for run in runs], axis=0).T
    if not rows.all():
        problem = f"The held-out rows hold only one class, so they give no {metric.title}."
        raise InvalidTable(problem, "/metric", advice="Set another {metric}, or {folds}.")
    scores = np.vectorize(metric.from_mean)(amounts / weights)  # by part, count and seed
    model = agreed([run.spec.settings() for run in runs])
    return {
        "data": data.summary(
            folds.first.data.encoder, suspect_warnings(folds.data, folds.first.data)
        ),
        "curve": [
            {"trees": count, "validation": _spread(validation), "test": _spread(test)}
            for count, validation, test in zip(counts, *scores)
        ],
        "members": next(run.members for run in runs if run.members),
        "settings": settings_of(
            request, data, metric=metric.name, model=model, seeds=seeds, counts=counts
        ),
    }


def _plan(request: StabilityRequest, fold: BinnedFold, splits: int) -> _Forests:
    spec, validation = request.model.filled(fold.size, "/model"), fold.data.parts["validation"]
    seeds = request.seeds or [(spec.seed + n) % (limits.SEED + 1) for n in range(_USUAL_SEEDS)]
    usual = [*(count for count in _USUAL_COUNTS if count < spec.trees), spec.trees]
    counts = sorted(set(request.counts or usual))
    spec.trees = max(counts[-1], spec.trees if "trees" in spec.model_fields_set else 0)
    budget.check_work([spec], fold.size, repeats=len(seeds) * splits)
    votes = spec.trees * (validation.stop - validation.start)
    refuse_over(votes, limits.TABLE_VOTES, "predictions (trees × validation rows)")
    budget.check_memory(fold.data.training, [spec])
    return _Forests(spec, seeds, counts)


def _run(metric: Metric, fold: BinnedFold, plan: _Forests) -> _Run:
    training, held, sums, members = fold.data.training, _HeldOut(fold.data), [], None
    for seed in plan.seeds:
        forest = train_forest(training, plan.spec.model_copy(update={"seed": seed})).model
        assert isinstance(forest, Ensemble)
        stages = forest.stages(held.rows, training.workers, plan.counts, [plan.spec.max_depth])
        sums.append(
            [[summed(metric, *part) for part in held.parts(stage.outputs)] for stage in stages]
        )
        if not (fold.number or members):
            members = _members(forest, held, training)
    return _Run(plan.spec, np.array(sums), members)


class _HeldOut:
    """The validation rows, and then the test rows."""

    def __init__(self, data: BinnedSplit) -> None:
        start = data.parts["validation"].start
        self.rows, self._observed = (
            data.rows.take(slice(start, None)),
            data.observed.take(slice(start, None)),
        )
        self.validation_rows = data.parts["test"].start - start

    def parts(self, outputs: Outputs) -> list[tuple[Outputs, Observations]]:
        parts = slice(self.validation_rows), slice(self.validation_rows, None)
        return [(outputs[:, part], self._observed.take(part)) for part in parts]


def _spread(values: Floats) -> Spread:
    return {"mean": float(values.mean()), "spread": float(values.std())}


def _range(values: Floats) -> Range:
    return {**_spread(values), "lowest": float(values.min()), "highest": float(values.max())}


def _members(forest: Ensemble, held: _HeldOut, training: TrainingSet) -> Members:
    """The forest's trees, one by one."""
    count, scores, roots = forest.trees.size, [], Counter[tuple[int, bytes]]()
    answers, metric = np.empty((count, held.validation_rows)), plain_metric(training.classes)
    for number in range(count):
        tree = forest.trees.span(number, number + 1)
        outputs = replace(forest, trees=tree).predict(held.rows, training.workers)
        scores.append([metric.score(metric.terms(*part)) for part in held.parts(outputs)])
        answer = likeliest_class(outputs) if training.classes else outputs[0]
        answers[number] = answer[: held.validation_rows]
        feature, rule = int(tree.nodes[0]["feature"]), int(tree.nodes[0]["rule"])
        if rule != LEAF:
            sides = tree.sides[rule : rule + training.table.bin_counts[feature]]
            roots[feature, sides.tobytes()] += 1
    validation, test = np.transpose(scores)
    distances = _disagreements if training.classes else _root_mean_square_gaps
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
