"""The `compare` operation."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol.call import Call
from trees_service.protocol.errors import pointer
from trees_service.protocol.validation import parse
from trees_service.table import scoring, training, uncertainty
from trees_service.table.arrays import Floats
from trees_service.table.dataset import Dataset
from trees_service.table.learning.problem import Fit, Round
from trees_service.table.lineup import Lineup
from trees_service.table.requests import CompareRequest
from trees_service.table.shared_errors import shared_errors
from trees_service.table.specs import Spec, StackSpec, one_of_each
from trees_service.table.verdict import verdict

if TYPE_CHECKING:
    from trees_service.table.replies import (
        Baseline,
        ComparedModel,
        CompareReply,
        Judged,
        PairedTest,
        Share,
    )


def compare(call: Call) -> CompareReply:
    request = parse(CompareRequest, call.body)
    data = Dataset(request)
    specs: list[Spec] = request.models or [
        *one_of_each(),
        StackSpec.model_validate({"kind": "stack"}),
    ]
    lineup = Lineup(data, specs, [pointer("models", index) for index in range(len(specs))])
    largest = [spec for spec, _ in training.families(lineup.bases)]
    lineup.plan(largest, call.progress if request.progress else None)
    bases = dict(training.fit_all(data.problem, lineup.bases, partial(_round_scores, data)))
    fits, extras = _named_fits(data, lineup, bases)

    judge = _Judge(data)
    records = {name: scoring.scored(data, fit) for name, fit in fits.items()}
    for stack in lineup.stacks:
        if stack.fit_on == "validation":
            records[stack.name]["seen"]["validation"] = "fitted"
    # A model that was fitted on the validation rows would win them unfairly.
    eligible = [name for name in fits if "validation" not in records[name]["seen"]] or list(fits)
    validation: list[Any] = [records[name]["scores"]["validation"] for name in eligible]
    winner = eligible[scoring.first_best(validation, data.classifies)]
    if len(eligible) > 1:
        records[winner]["seen"]["validation"] = "chosen"

    baseline, usual = _baseline(data, judge)
    models: list[ComparedModel] = []
    for spec in lineup.specs:
        fit, scores = fits[spec.name], records[spec.name]["scores"]
        model: Any = {
            "name": spec.name,
            "kind": spec.kind,
            **records[spec.name],
            "inflation": scores["validation"] - scores["test"],
            "cost": fit.cost,
            **judge.figures(fit.outputs),
            "versusBaseline": judge.versus(fit.outputs, usual),
            "versusChosen": judge.versus(fit.outputs, fits[winner].outputs),
            "importance": _importance(data, fit.gains),
        }
        models.append(model | extras[spec.name])

    chosen = next(model for model in models if model["name"] == winner)
    beats, sentence = verdict(models, chosen, baseline, data.classifies, len(judge.targets))
    # Inline bases count only where no model stands alone.
    alone = list(lineup.named.values()) or range(len(bases))
    names = [lineup.bases[index].name for index in alone]
    outputs = np.array([bases[index].outputs[judge.part] for index in alone])
    return {
        "verdict": sentence,
        "beatsBaseline": beats,
        "chosen": {
            "name": winner,
            "validation": chosen["scores"]["validation"],
            "test": chosen["scores"]["test"],
            "inflation": chosen["inflation"],
        },
        "data": data.summary(),
        "baseline": baseline,
        "models": models,
        "errors": shared_errors(names, outputs, judge.targets, data.classifies),
        "settings": data.settings(models=lineup.settings()),
    }


def _round_scores(data: Dataset, outputs: Floats) -> Round:
    scores = scoring.part_scores(data, outputs)
    return {"train": scores["train"], "validation": scores["validation"]}


def _named_fits(
    data: Dataset, lineup: Lineup, bases: dict[int, Fit]
) -> tuple[dict[str, Fit], dict[str, Any]]:
    """Each model's fit, in the request's order, and the reply keys that only its kind has."""
    fits, extras = {}, dict[str, Any]()
    for spec in lineup.specs:
        if not isinstance(spec, StackSpec):
            fits[spec.name] = fit = bases[lineup.named[spec.name]]
            extras[spec.name] = {"rounds": fit.rounds} if fit.rounds else {}
            continue
        indices = lineup.members[spec.name]
        members = [bases[index] for index in indices]
        inputs = np.array([member.outputs for member in members])
        layer = lineup.layer(spec, inputs.view)
        cost = sum(member.cost for member in members) + len(members) + 1
        shares = [abs(w) * m.gains / (m.gains.sum() or 1) for w, m in zip(layer.weights, members)]
        fits[spec.name] = Fit(layer.outputs(inputs, data.classifies), cost, np.sum(shares, axis=0))
        names = [lineup.bases[index].name for index in indices]
        extras[spec.name] = {"base": names, "weights": layer.weights, "bias": layer.bias}
    return fits, extras


def _baseline(data: Dataset, judge: _Judge) -> tuple[Baseline, Floats]:
    """The training rows' commoner class or mean, for every row."""
    mean = float(data.problem.targets.mean())
    outputs = np.full(len(data.targets), mean)
    baseline: Any = {
        "prediction": data.target.labels[mean > 0.5] if data.classifies else mean,
        "scores": scoring.part_scores(data, outputs),
        "seen": {"train": "fitted"},
        **judge.figures(outputs),
    }
    return baseline, outputs


def _importance(data: Dataset, gains: Floats) -> list[Share]:
    shares = (gains / (gains.sum() or 1)).tolist()
    ranked = sorted(zip(data.features, shares), key=lambda pair: -pair[1])
    return [{"feature": feature.name, "share": share} for feature, share in ranked]


class _Judge:
    """Figures from the test rows. Each method takes outputs for all the rows."""

    def __init__(self, data: Dataset) -> None:
        self.part = data.parts["test"]
        self.targets = data.targets[self.part]
        self._classifies = data.classifies

    def _losses(self, outputs: Floats) -> Floats:
        return scoring.losses(outputs[self.part], self.targets, self._classifies)

    def figures(self, outputs: Floats) -> Judged:
        metrics = scoring.metrics(outputs[self.part], self.targets, self._classifies)
        interval = uncertainty.interval(self._losses(outputs), self._classifies)
        if interval is None:
            metrics["undefined"]["interval"] = "There is only one test row."
        return {"interval": interval, "metrics": metrics}

    def versus(self, outputs: Floats, rival: Floats) -> PairedTest:
        ours, theirs = self._losses(outputs), self._losses(rival)
        p = uncertainty.paired_p(ours, theirs, self._classifies)
        difference = scoring.score_of(ours, self._classifies) - scoring.score_of(
            theirs, self._classifies
        )
        return {"difference": difference, "p": p, "withinNoise": p >= uncertainty.LEVEL}
