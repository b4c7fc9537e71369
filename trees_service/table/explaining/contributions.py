"""A model's answer for a row, as a base and an amount for each feature."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers, Outputs
from trees_service.table.explaining import shapley
from trees_service.table.explaining.shapley import Cover
from trees_service.table.model import storage
from trees_service.table.model.models import Ensemble, Model, Stack, log_odds
from trees_service.table.model.trees import Trees
from trees_service.table.model.walking import leaves_of
from trees_service.table.workers import Workers

_NUDGE = 1e-6
_PRIOR_ROWS = 0.5  # in each leaf, where a table must stand in for the training rows


class Contributions(NamedTuple):
    outputs: Outputs  # the model's own
    bases: Floats
    amounts: Annotated[Floats, 2]  # shape (features, rows)


class Explainer:
    """`background` is used only for a model that does not know its training rows."""

    def __init__(self, model: Model, background: Bins, workers: Workers) -> None:
        self._model, self._members, self._workers = model, storage.members_of(model), workers
        # Format 1 has none.
        self.has_counts = all(member.trees.nodes["count"].all() for member in self._members)
        self._covers = [
            Cover.of(trees, _counts(trees, None if self.has_counts else background))
            for trees in (member.trees for member in self._members)
        ]

    @property
    def scale(self) -> Literal["target", "probability", "logOdds", "softmaxScore"]:
        if not self._model.classes:
            return "target"
        if isinstance(self._model, Ensemble) and self._model.kind != "boosting":
            return "probability"
        return "logOdds" if self._model.classes == 2 else "softmaxScore"

    @property
    def is_exact(self) -> bool:
        """A stack of classifiers bends its members' sums before it adds them."""
        return not (isinstance(self._model, Stack) and self._model.classes)

    def explain(self, bins: Bins) -> Contributions:
        outputs = self._model.predict(bins, self._workers)
        picks = outputs.argmax(axis=0)
        bases, amounts = np.zeros(len(picks)), np.zeros(bins.shape)
        if isinstance(self._model, Stack):
            bases += self._model.layer.bias[picks]
        for number, (member, cover) in enumerate(zip(self._members, self._covers)):
            usual = (member.start + cover.expected)[:, None].repeat(len(picks), axis=1)
            effect = partial(self._effect, number, picks)
            bases += effect(usual)
            if self.is_exact:
                slopes = _linear_slopes(effect, usual.shape)
            else:
                slopes = _secant_slopes(effect, usual, member.totals(bins, self._workers))
            amounts += shapley.shapley_values(member.trees, cover, bins, slopes, self._workers)
        return Contributions(outputs, bases, amounts)

    def _effect(self, number: int, picks: Integers, totals: Outputs) -> Floats:
        """What a member's summed trees add on our scale, for each row's class in `picks`."""
        member, model = self._members[number], self._model
        if isinstance(model, Stack):
            outputs = member.finished(totals, member.trees.size)
            outputs = log_odds(outputs) if model.layer.on_log_odds else outputs
            totals = model.layer.weights[number] * outputs
        elif member.kind != "boosting":
            totals = totals / member.trees.size
        picked: Floats = totals[picks, np.arange(len(picks))]
        return picked


def _linear_slopes(effect: Callable[[Outputs], Floats], shape: tuple[int, ...]) -> Outputs:
    return np.array([effect(unit[:, None].repeat(shape[1], 1)) for unit in np.eye(shape[0])])


def _secant_slopes(effect: Callable[[Outputs], Floats], start: Outputs, end: Outputs) -> Outputs:
    """The gradient midway, corrected along the way so that it accounts for the whole change."""
    middle, way = (start + end) / 2, end - start
    nudges = _NUDGE * np.eye(len(start))[:, :, None]
    slopes = (np.array([effect(middle + nudge) for nudge in nudges]) - effect(middle)) / _NUDGE
    rest, length = effect(end) - effect(start) - (slopes * way).sum(axis=0), (way**2).sum(axis=0)
    corrected: Outputs = slopes + way * rest / np.maximum(length, _NUDGE**3)
    return corrected


def _counts(trees: Trees, background: Bins | None) -> Floats:
    if background is None:
        return trees.nodes["count"].astype(np.float64)
    counts: Floats = np.where(trees.splits(), 0.0, _PRIOR_ROWS)
    depths = trees.nodes["depth"]
    for tree in range(trees.size):
        np.add.at(counts, trees.starts[tree] + leaves_of(trees.span(tree, tree + 1), background), 1)
    parents = trees.parents()
    for depth in range(depths.max(), 0, -1):
        counts += np.bincount(parents, counts * (depths == depth), len(counts))
    return counts
