"""The `compare` operation."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.errors import pointer
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Outputs
from trees_service.table.contract.requests import CompareRequest
from trees_service.table.contract.specs import Spec, StackSpec, agreed, needs_numbers, one_of_each
from trees_service.table.core.learners.training import TrainingPlan
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.evaluation import checks
from trees_service.table.evaluation.comparison import (
    Comparison,
    ComparisonPlan,
    ModelResult,
    compared,
    fitted_on_validation,
)
from trees_service.table.evaluation.cross_validation import BinnedFold, CrossValidation
from trees_service.table.evaluation.curves import curves
from trees_service.table.evaluation.scoring import scored
from trees_service.table.evaluation.shared_errors import shared_errors
from trees_service.table.evaluation.suspects.search import suspects_in
from trees_service.table.evaluation.verdict import Verdict
from trees_service.table.ingest.dataset import Dataset
from trees_service.table.ingest.preparing import read_dataset
from trees_service.table.operations import budget
from trees_service.table.operations.answers import predictions_of
from trees_service.table.operations.settings import metric_of, named_losses, settings_of
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import (
        CompareReply,
        Outliers,
        SharedErrors,
        TestedPredictions,
    )

_NAMED_ROWS = 3


def compare(call: Call) -> CompareReply:
    request = parse(CompareRequest, call.body)
    specs: list[Spec] = request.models or [*one_of_each(), StackSpec(kind="stack")]
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = read_dataset(request, workers, named_losses(specs))
        data.need_validation()
        metric = metric_of(request, data, specs)
        planned = partial(
            CrossValidation,
            workers=workers,
            plan=partial(_plan, specs),
            with_numbers=needs_numbers(specs),
        )
        folds = planned(data)
        suspects = checks.planned(suspects_in(folds.data, folds.first.data), request.checks)
        workers.expect((1 + sum(not skipped for _, skipped in suspects)) * folds.plan.steps)
        found = compared(folds, metric, in_detail=True)

        def compare_on(other: Dataset, in_detail: bool) -> Comparison:
            return compared(planned(other), metric, in_detail)

        checked = checks.measured(suspects, found, compare_on if request.checks else None)
        workers.finish()

    data, judge = found.data, found.judge
    models = [_model(found, spec) for spec in found.lineup.specs]
    warnings = [warning for one in found.folds for warning in one.warnings]
    settings = agreed([[spec.settings() for spec in one.lineup.specs] for one in found.folds])
    reply: Any = {
        "verdict": "",
        "answers": {},
        "beatsBaseline": found.beats_baseline,
        "chosen": _choice(found, next(model for model in models if model["name"] == found.winner)),
        "checks": checked,
        **({"outliers": _outliers(found)} if judge.is_blunted(found.chosen) else {}),
        "data": data.summary(folds.first.data.encoder, warnings),
        "baseline": _baseline(found),
        "models": models,
        "errors": _shared_errors(found),
        "settings": settings_of(request, data, metric=metric.name, models=settings),
    }
    if request.out_of_fold:
        reply["outOfFold"] = _tested_predictions(found)
    answers = Verdict(reply, found).answers()
    sentences = answers["learnable"], answers["use"], answers["expect"], *answers["caveats"]
    verdict = " ".join(filter(None, [data.target.guess, *sentences]))
    whole: CompareReply = reply | {"verdict": verdict, "answers": answers}
    return whole


def _plan(specs: list[Spec], fold: BinnedFold, splits: int) -> ComparisonPlan:
    training, by_path = (
        fold.data.training,
        {pointer("models", n): spec for n, spec in enumerate(specs)},
    )
    plan = TrainingPlan.of(training, by_path, fold.size, out_of_fold=fold.is_nested)
    return ComparisonPlan(
        plan, budget.planned_steps(training, plan.families, splits, plan.layer_steps)
    )


def _tested_predictions(found: Comparison) -> TestedPredictions:
    data, judge = found.data, found.judge

    def by_table_row(values: list[Any]) -> list[Any]:
        placed = dict(zip(judge.rows.tolist(), values))
        return [placed.get(row) for row in range(len(data.observed))]

    predictions, chances = predictions_of(judge.observed.expected(found.chosen), data.target.labels)
    folds = np.arange(len(data.splits)).repeat([len(split.test) for split in data.splits])
    tested: TestedPredictions = {
        "predictions": by_table_row(predictions),
        "probabilities": chances and by_table_row(chances),
        "folds": by_table_row(folds.tolist()),
    }
    if data.empty_rows:
        tested["emptyRows"] = data.empty_rows
    return tested


def _figures(found: Comparison, entries: list[ModelResult], outputs: Outputs) -> dict[str, Any]:
    """`entries` are one for each split, and `outputs` are theirs together."""
    record = scored([entry.tally for entry in entries], found.metric, found.data.classes)
    record["metricScores"]["test"] = found.judge.score(outputs)  # ranks are compared across splits
    return {**record, **found.judge.judged(outputs)}


def _model(found: Comparison, spec: Spec) -> dict[str, Any]:
    judge, outputs = found.judge, found.outputs[spec.name]
    entries = [one.models[spec.name] for one in found.folds]
    model = {"name": spec.name, "kind": spec.kind, **_figures(found, entries, outputs)}
    if spec.name in fitted_on_validation(found.lineup):
        model["seen"]["validation"] = "fitted"
    if spec.name == found.winner and len(found.eligible) > 1:
        model["seen"]["validation"] = "chosen"
    return model | {
        "inflation": model["scores"]["validation"] - model["scores"]["test"],
        "versusBaseline": judge.versus_baseline(outputs),
        "versusChosen": judge.versus(outputs, found.outputs[found.winner]),
        "importance": found.importance(spec.name),
        **entries[0].details,
    }


def _choice(found: Comparison, winner: dict[str, Any]) -> dict[str, Any]:
    judge, outputs = found.judge, found.chosen
    validation, test = winner["scores"]["validation"], judge.score(outputs, judge.plain)
    return {
        "name": found.winner,
        "model": agreed([one.lineup.for_fit(found.winner) for one in found.folds]),
        "byFold": list(found.choices),
        "validation": validation,
        "test": test,
        "inflation": validation - test,
        "metricScores": {
            "validation": winner["metricScores"]["validation"],
            "test": judge.score(outputs),
        },
        **judge.judged(outputs),
        "versusBaseline": judge.versus_baseline(outputs),
        **curves(outputs, judge.observed, judge.classes),
    }


def _baseline(found: Comparison) -> dict[str, Any]:
    outputs, labels = found.judge.baseline, found.data.target.labels
    first = outputs[:, :1]
    guess = labels[int(likeliest_class(first)[0])] if labels else first.item()
    baseline = _figures(found, [one.baseline for one in found.folds], outputs)
    if found.judge.recent is not None and not found.metric.ranks:
        baseline["recent"] = found.judge.score(found.judge.recent)
    return {"prediction": guess, **baseline}


def _outliers(found: Comparison) -> Outliers:
    judge = found.judge
    of_chosen = len(judge.outliers(found.chosen)) > 0
    outputs = found.chosen if of_chosen else judge.baseline
    places, squares = judge.outliers(outputs), judge.squared_errors(outputs)
    rows = judge.rows.take(places).tolist()
    return {
        "of": "chosen" if of_chosen else "baseline",
        "rows": [row + 1 for row in rows],
        "places": list(map(found.data.place, rows[:_NAMED_ROWS])),
        "byRanks": judge.unblunted_p(found.chosen) is not None,
        "share": float(squares.take(places).sum() / squares.sum()),
    }


def _shared_errors(found: Comparison) -> SharedErrors:
    """Inline bases count only where no model stands alone."""
    lineup, judge = found.lineup, found.judge
    alone = list(lineup.named.values()) or range(len(lineup.bases))
    outputs = [np.concatenate([one.bases[n] for one in found.folds], axis=1) for n in alone]
    return shared_errors(
        [lineup.bases[n].name for n in alone], outputs, judge.observed, judge.classes
    )
