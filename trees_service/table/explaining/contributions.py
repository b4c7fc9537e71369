"""A model's answer for a row, as a base and an amount for each feature."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers, Outputs
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.links import IDENTITY, LOG, LOGISTIC, SOFTMAX, Link
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.models import Stack
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.model.trees import Trees
from trees_service.table.core.model.walking import leaves_of
from trees_service.table.explaining import shapley
from trees_service.table.explaining.shapley import Cover
from trees_service.table.workers import Workers

_NUDGE = 1e-6
_PRIOR_ROWS = 0.5  # in each leaf, where a table must stand in for the training rows

Scale = Literal["target", "log", "probability", "logOdds", "softmaxScore"]
_SCALES: dict[Link, Scale] = {LOG: "log", LOGISTIC: "logOdds", SOFTMAX: "softmaxScore"}


class Contributions(NamedTuple):
    outputs: Outputs  # the model's own
    bases: Floats
    amounts: Annotated[Floats, 2]  # shape (features, rows)


class Explainer:
    """`background` is used only for trees that do not know their training rows."""

    def __init__(self, predictor: Predictor, background: Bins, workers: Workers) -> None:
        self._model, self._classes, self._workers = predictor.model, predictor.classes, workers
        self._layer = self._model.layer if isinstance(self._model, Stack) else None
        self._link = (self._layer or self._model.members[0]).link
        trees = {n: m.trees for n, m in enumerate(self._model.members) if isinstance(m, Ensemble)}
        self.has_counts = all(own.nodes["weight"].all() for own in trees.values())
        self._covers = {
            number: Cover.of(own, _counts(own, None if self.has_counts else background))
            for number, own in trees.items()
        }

    @property
    def scale(self) -> Scale:
        return _SCALES.get(self._link, "probability" if self._classes else "target")

    @property
    def is_exact(self) -> bool:
        """A stack may bend its members' sums, by their links or its own, before it adds them."""
        are_plain = all(member.link is IDENTITY for member in self._model.members)
        return self._layer is None or (are_plain and not self._layer.on_margins)

    def explain(self, rows: EncodedRows, exposure: Floats | None = None) -> Contributions:
        """A row's exposure is part of its base, since it is given and not learned."""
        outputs = self._model.predict(rows, self._workers)
        picks = outputs.argmax(axis=0)
        bases, amounts = np.zeros(len(picks)), np.zeros(rows.bins.shape)
        if self._layer:
            bases += self._layer.bias[picks]
        for number, member in enumerate(self._model.members):
            cover, effect = self._covers.get(number), partial(self._effect, number, picks)
            usual = (member.start + (cover.expected if cover else 0))[:, None].repeat(
                len(picks), axis=1
            )
            bases += effect(usual)
            if self.is_exact:
                slopes = _linear_slopes(effect, usual.shape)
            else:
                # An amount in the target's own unit may be of any size.
                is_amount = not self._classes and member.link is not LOG
                nudge = _NUDGE * ((abs(usual).max(initial=0) or 1) if is_amount else 1)
                slopes = _secant_slopes(effect, usual, member.totals(rows, self._workers), nudge)
            for term in member.terms:
                amounts[term.feature] += (slopes * term.amounts(rows)).sum(axis=0)
            if cover and isinstance(member, Ensemble):
                amounts += shapley.shapley_values(
                    member.trees, cover, rows.bins, slopes, self._workers
                )
        if exposure is None:
            return Contributions(outputs, bases, amounts)
        if self._link is LOG:
            return Contributions(outputs * exposure, bases + np.log(exposure.clip(1e-300)), amounts)
        return Contributions(outputs * exposure, bases * exposure, amounts * exposure)

    def _effect(self, number: int, picks: Integers, totals: Outputs) -> Floats:
        """What a member's totals add on our scale, for each row's class in `picks`."""
        member, layer = self._model.members[number], self._layer
        added = (
            layer.weights[number] * layer.inputs(member.finished(totals))
            if layer
            else member.margins(totals)
        )
        picked: Floats = added[picks, np.arange(len(picks))]
        return picked


def _linear_slopes(effect: Callable[[Outputs], Floats], shape: tuple[int, ...]) -> Outputs:
    return np.array([effect(unit[:, None].repeat(shape[1], 1)) for unit in np.eye(shape[0])])


def _secant_slopes(
    effect: Callable[[Outputs], Floats], start: Outputs, end: Outputs, nudge: float
) -> Outputs:
    """The gradient midway, corrected along the way so that it accounts for the whole change."""
    middle, way = (start + end) / 2, end - start
    nudges = nudge * np.eye(len(start))[:, :, None]
    slopes = (np.array([effect(middle + one) for one in nudges]) - effect(middle)) / nudge
    rest, length = effect(end) - effect(start) - (slopes * way).sum(axis=0), (way**2).sum(axis=0)
    corrected: Outputs = slopes + way * rest / np.maximum(length, _NUDGE * nudge**2)
    return corrected


def _counts(trees: Trees, background: Bins | None) -> Floats:
    if background is None:
        return trees.nodes["weight"].astype(np.float64)
    counts: Floats = np.where(trees.splits(), 0.0, _PRIOR_ROWS)
    depths = trees.nodes["depth"]
    for tree in range(trees.size):
        np.add.at(counts, trees.starts[tree] + leaves_of(trees.span(tree, tree + 1), background), 1)
    parents = trees.parents()
    for depth in range(depths.max(), 0, -1):
        counts += np.bincount(parents, counts * (depths == depth), len(counts))
    return counts
