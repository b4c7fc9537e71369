"""The `stability` operation."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Call
from trees_service.protocol.validation import parse
from trees_service.table import budget, scoring, training
from trees_service.table.arrays import Floats
from trees_service.table.dataset import Dataset
from trees_service.table.learning import forest
from trees_service.table.learning.trees import GrownTrees
from trees_service.table.requests import StabilityRequest

if TYPE_CHECKING:
    from trees_service.table.replies import Members, Range, Spread, StabilityReply

_USUAL_COUNTS = (1, 3, 5, 11, 21, 51, 101, 201, 501, 1001)  # odd, so that no vote ties
_USUAL_SEEDS = 5


def stability(call: Call) -> StabilityReply:
    request = parse(StabilityRequest, call.body)
    data = Dataset(request)
    spec, problem = data.filled(request.model), data.problem
    seeds = request.seeds or [(spec.seed + n) % (limits.SEED + 1) for n in range(_USUAL_SEEDS)]
    counts = sorted(
        set(request.counts or [*(n for n in _USUAL_COUNTS if n < spec.trees), spec.trees])
    )
    spec.trees = max(counts[-1], spec.trees if "trees" in spec.model_fields_set else 0)
    forests = [spec.model_copy(update={"seed": seed}) for seed in seeds]
    budget.check_work(problem.table, forests)
    members = _Members(data, spec.trees)
    report = call.progress if request.progress else None
    problem.on_trees = budget.Steps(report, spec.trees * len(seeds)).advance

    scores = []  # by seed, count and part
    for one in forests:
        batches = training.grow_trees(problem, one, np.arange(len(problem.targets)))
        if one is forests[0]:
            batches = ((members.note(trees), unseen) for trees, unseen in batches)
        fits = forest.staged_fits(problem, batches, members.rows, [spec.max_depth], counts, False)
        scores.append([members.scores(fit.outputs) for *_, fit in fits])
    return {
        "data": data.summary(),
        "curve": [
            {"trees": count, "validation": _spread(validation), "test": _spread(test)}
            for count, (validation, test) in zip(counts, np.transpose(scores, (1, 2, 0)))
        ],
        "members": members.summary(),
        "settings": data.settings(model=spec.model_dump(by_alias=True), seeds=seeds, counts=counts),
    }


def _spread(values: Floats) -> Spread:
    return {"mean": float(values.mean()), "spread": float(values.std())}


def _range(values: Floats) -> Range:
    return {**_spread(values), "lowest": float(values.min()), "highest": float(values.max())}


class _Members:
    """Looks at a forest's trees one by one, on the held-out rows."""

    def __init__(self, data: Dataset, trees: int) -> None:
        self._data = data
        self.rows = np.arange(data.parts["validation"].start, len(data.targets))
        self._validation_rows = data.parts["test"].start - data.parts["validation"].start
        budget.refuse_over(
            trees * self._validation_rows,
            limits.TABLE_VOTES,
            "predictions (trees × validation rows)",
        )
        self._predictions = np.empty((trees, self._validation_rows))
        self._scores: list[tuple[float, float]] = []
        self._roots: Counter[tuple[int, int]] = Counter()

    def scores(self, outputs: Floats) -> tuple[Any, Any]:
        """On validation and on test, for one model's outputs or for a row of them per tree."""
        classifies = self._data.classifies
        losses = scoring.losses(outputs, self._data.targets[self.rows[0] :], classifies)
        validation, test = (
            losses[..., : self._validation_rows],
            losses[..., self._validation_rows :],
        )
        return scoring.score_of(validation, classifies), scoring.score_of(test, classifies)

    def note(self, trees: GrownTrees) -> GrownTrees:
        for top in trees.levels[:1]:
            self._roots.update(zip(top.features.tolist(), top.cuts.tolist()))
        for *_, values in trees.predict(self.rows, [trees.depth]):
            done = len(self._scores)
            self._predictions[done : done + len(values)] = values[:, : self._validation_rows]
            self._scores += zip(*self.scores(values))
        return trees

    def summary(self) -> Members:
        validation, test = np.transpose(self._scores)
        paired = len(self._scores) > 1
        return {
            "trees": len(self._scores),
            "distinctRoots": len(self._roots),
            "commonestRoot": max(self._roots.values(), default=0),
            "validation": _range(validation),
            "test": _range(test),
            "disagreement": _range(self._distances()) if paired else None,
            "reason": None if paired else "One tree has no other to disagree with.",
        }

    def _distances(self) -> Floats:
        """For each pair of trees: the rows they classify differently, or their RMS difference."""
        predictions = self._predictions
        predictions -= predictions[0].copy()  # keeps the digits that differ; votes stay whole
        products = predictions @ predictions.T
        first, second = np.triu_indices(len(products), 1)
        norms = products.diagonal()
        squares: Floats = np.maximum(norms[first] + norms[second] - 2 * products[first, second], 0)
        return squares if self._data.classifies else np.sqrt(squares / self._validation_rows)
