"""The `compare` operation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.errors import pointer
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract.requests import CompareRequest
from trees_service.table.contract.specs import Spec, StackSpec, one_of_each
from trees_service.table.data.dataset import Dataset
from trees_service.table.evaluation.scoring import Judge
from trees_service.table.evaluation.shared_errors import shared_errors
from trees_service.table.evaluation.verdict import verdict
from trees_service.table.learners import sizing, training
from trees_service.table.learners.problem import Problem
from trees_service.table.learners.roster import Roster
from trees_service.table.learners.training import Result
from trees_service.table.model.models import likeliest_class
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import Baseline, ComparedModel, CompareReply, Share


def compare(call: Call) -> CompareReply:
    request = parse(CompareRequest, call.body)
    specs: list[Spec] = request.models or [*one_of_each(), StackSpec(kind="stack")]
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = Dataset(request, workers)
        problem, judge = Problem.of(data, workers), Judge(data, request.metric)
        roster = Roster(problem, specs, [pointer("models", n) for n in range(len(specs))])
        largest = [spec for spec, _ in training.families(roster.bases)]
        roster.plan(largest)
        sizing.check_memory(problem, largest)

        def round_scores(outputs: Outputs) -> dict[str, float]:
            scores = judge.part_scores(outputs)
            return {"train": scores["train"], "validation": scores["validation"]}

        bases = dict(training.staged_fits(problem, roster.bases, data.bins, round_scores))
        results, extras = _named_results(data, roster, bases)

    records = {name: judge.scored(result) for name, result in results.items()}
    winner = _choose(records, roster, judge)
    baseline, usual = _baseline(data, problem, judge)
    models: list[ComparedModel] = []
    for spec in roster.specs:
        result, scores = results[spec.name], records[spec.name]["scores"]
        model: Any = {
            "name": spec.name,
            "kind": spec.kind,
            **records[spec.name],
            "inflation": scores["validation"] - scores["test"],
            "cost": result.cost,
            **judge.on_test_rows(result.outputs),
            "versusBaseline": judge.versus(result.outputs, usual),
            "versusChosen": judge.versus(result.outputs, results[winner].outputs),
            "importance": _importance(data, result.gains),
        }
        models.append(model | extras[spec.name])

    chosen = next(model for model in models if model["name"] == winner)
    beats, sentence = verdict(models, chosen, baseline, judge.metric, len(judge.test_targets))
    # Inline bases count only where no model stands alone.
    alone = list(roster.named.values()) or range(len(bases))
    names = [roster.bases[index].name for index in alone]
    outputs = [bases[index].outputs[:, judge.test] for index in alone]
    return {
        "verdict": sentence,
        "beatsBaseline": beats,
        "chosen": {
            "name": winner,
            "validation": chosen["scores"]["validation"],
            "test": chosen["scores"]["test"],
            "inflation": chosen["inflation"],
        },
        "data": data.summary(problem.warnings),
        "baseline": baseline,
        "models": models,
        "errors": shared_errors(names, outputs, judge.test_targets, data.classes),
        "settings": data.settings(models=[spec.settings() for spec in roster.specs]),
    }


def _named_results(
    data: Dataset, roster: Roster, bases: dict[int, Result]
) -> tuple[dict[str, Result], dict[str, Any]]:
    """Each model's result, in the request's order, and the reply keys that only its kind has."""
    results, extras = {}, dict[str, Any]()
    for spec in roster.specs:
        if not isinstance(spec, StackSpec):
            results[spec.name] = result = bases[roster.named[spec.name]]
            extras[spec.name] = {"rounds": result.rounds} if result.rounds else {}
            continue
        members = [bases[index] for index in roster.members[spec.name]]
        layer = roster.layer(spec, members, data)
        outputs = layer.combined([member.outputs for member in members], data.classes)
        cost = sum(member.cost for member in members) + len(members) + len(layer.bias)
        shares = [abs(w) * m.gains / (m.gains.sum() or 1) for w, m in zip(layer.weights, members)]
        results[spec.name] = Result(outputs, cost, np.sum(shares, axis=0))
        extras[spec.name] = {
            "base": [roster.bases[index].name for index in roster.members[spec.name]],
            "weights": layer.weights.tolist(),
            "bias": layer.bias.tolist() if len(layer.bias) > 1 else layer.bias.item(),
        }
    return results, extras


def _choose(records: dict[str, Any], roster: Roster, judge: Judge) -> str:
    """The first best on validation. Marks the validation scores that flatter."""
    for stack in roster.stacks:
        if stack.fit_on == "validation":
            records[stack.name]["seen"]["validation"] = "fitted"
    # A model that was fitted on the validation rows would win them unfairly.
    eligible = [name for name in records if "validation" not in records[name]["seen"]]
    eligible = eligible or list(records)
    scores = [records[name]["scores"]["validation"] for name in eligible]
    winner = eligible[judge.metric.first_best(scores)]
    if len(eligible) > 1:
        records[winner]["seen"]["validation"] = "chosen"
    return winner


def _baseline(data: Dataset, problem: Problem, judge: Judge) -> tuple[Baseline, Outputs]:
    """The training rows' class shares or mean, for every row."""
    means = problem.loss.ideal(problem.targets).mean(axis=1, keepdims=True)
    outputs, labels = means.repeat(len(data.targets), axis=1), data.target.labels
    baseline: Any = {
        "prediction": labels[int(likeliest_class(means)[0])] if labels else means.item(),
        "scores": judge.part_scores(outputs),
        "seen": {"train": "fitted"},
        **judge.on_test_rows(outputs),
    }
    return baseline, outputs


def _importance(data: Dataset, gains: Floats) -> list[Share]:
    shares = (gains / (gains.sum() or 1)).tolist()
    ranked = sorted(zip(data.encoder.features, shares), key=lambda pair: -pair[1])
    return [{"feature": feature.name, "share": share} for feature, share in ranked]
