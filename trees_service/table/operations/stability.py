"""The `stability` operation."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Floats, Outputs
from trees_service.table.contract import budget
from trees_service.table.contract.requests import StabilityRequest
from trees_service.table.data.dataset import Dataset
from trees_service.table.evaluation.metrics import Metric
from trees_service.table.evaluation.scoring import Judge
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


def stability(call: Call) -> StabilityReply:
    request = parse(StabilityRequest, call.body)
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = Dataset(request, workers)
        problem, held = (
            Problem.of(data, workers),
            _HeldOut(data, Judge(data, request.metric).metric),
        )
        spec = request.model.filled(problem.size, "/model")
        seeds = request.seeds or [(spec.seed + n) % (limits.SEED + 1) for n in range(_USUAL_SEEDS)]
        counts = sorted(
            set(request.counts or [*(n for n in _USUAL_COUNTS if n < spec.trees), spec.trees])
        )
        spec.trees = max(counts[-1], spec.trees if "trees" in spec.model_fields_set else 0)
        budget.check_work([spec] * len(seeds), problem.size)
        votes = spec.trees * held.validation_rows
        budget.refuse_over(votes, limits.TABLE_VOTES, "predictions (trees × validation rows)")
        sizing.check_memory(problem, [spec])
        workers.expect(spec.trees * len(seeds))

        scores = []  # by seed, count and part
        for number, seed in enumerate(seeds):
            forest = train_forest(problem, spec.model_copy(update={"seed": seed})).model
            stages = forest.stages(held.bins, workers, counts, [spec.max_depth])
            scores.append([held.scores(stage.outputs) for stage in stages])
            if not number:
                members = _members(forest, held, problem)
    return {
        "data": data.summary(),
        "curve": [
            {"trees": count, "validation": _spread(validation), "test": _spread(test)}
            for count, (validation, test) in zip(counts, np.transpose(scores, (1, 2, 0)))
        ],
        "members": members,
        "settings": data.settings(model=spec.settings(), seeds=seeds, counts=counts),
    }


class _HeldOut:
    """The validation rows, and then the test rows."""

    def __init__(self, data: Dataset, metric: Metric) -> None:
        start, self._metric = data.parts["validation"].start, metric
        self.bins, self._targets = data.bins[:, start:].copy(), data.targets[start:]
        self.validation_rows = data.parts["test"].start - start

    def scores(self, outputs: Outputs) -> list[float]:
        losses = self._metric.row_losses(outputs, self._targets)
        return [self._metric.score(part) for part in np.split(losses, [self.validation_rows])]


def _spread(values: Floats) -> Spread:
    return {"mean": float(values.mean()), "spread": float(values.std())}


def _range(values: Floats) -> Range:
    return {**_spread(values), "lowest": float(values.min()), "highest": float(values.max())}


def _members(forest: Ensemble, held: _HeldOut, problem: Problem) -> Members:
    """The forest's trees, one by one."""
    count, scores, roots = forest.trees.size, [], Counter[tuple[int, bytes]]()
    answers = np.empty((count, held.validation_rows))
    for number in range(count):
        tree = forest.trees.span(number, number + 1)
        outputs = replace(forest, trees=tree).predict(held.bins, problem.workers)
        scores.append(held.scores(outputs))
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
