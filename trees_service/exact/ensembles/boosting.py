"""Gradient and Newton boosting: each tree is fitted to what the trees before it left over."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.rationals import Rationals, exactly
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.setup import rows_of, weights_of
from trees_service.exact.engine.squared_error import NewtonGain, NewtonStep, SquaredError
from trees_service.exact.ensembles.losses import LOSSES, Loss, probability
from trees_service.exact.ensembles.stages import Leaves, Stage, staged
from trees_service.exact.views.trace import Tracer

if TYPE_CHECKING:
    from trees_service.exact.contract import replies
    from trees_service.exact.contract.question import Question
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.setup import RuleMaker
    from trees_service.exact.engine.tree import Tree


class Recipe(NamedTuple):
    """What all the stages of a model share."""

    loss: Loss
    rate: Fraction
    l2: Fraction
    criterion: type[SquaredError]


class BoostingStage(Stage):
    """`scores` are the predictions so far, unrounded."""

    criterion: SquaredError

    def __init__(self, recipe: Recipe, scores: Rationals) -> None:
        self.recipe, self.scores = recipe, scores

    @classmethod
    def first(cls, question: Question) -> BoostingStage:
        request = question.request
        loss = LOSSES[request.loss](Rationals.of(question.targets), weights_of(question))
        kind = NewtonGain if request.method == "newton" else SquaredError
        start = loss.best_constant() if request.start is None else exactly(request.start)
        scores = Rationals([start.numerator] * len(question.ids), start.denominator)
        return cls(Recipe(loss, exactly(request.rate), exactly(request.l2), kind), scores)

    def _criterion(self) -> SquaredError:
        loss, _, l2, kind = self.recipe
        residuals, hessians = loss.slopes(self.scores)
        return kind(residuals, loss.weights, NewtonStep(hessians, l2))

    def value_of(self, leaf: Node) -> Fraction:
        return self.criterion.value_of(leaf.subset)

    def after(self, leaves: Leaves) -> Self:
        steps = [(members(rows), self.recipe.rate * value) for rows, value in leaves]
        return type(self)(self.recipe, self.scores.plus(steps, self.recipe.loss.targets.unit))

    @cached_property
    def predictions(self) -> list[float]:
        return self.scores.floats()

    @property
    def residuals(self) -> list[float]:
        return self.criterion.targets.floats()

    @cached_property
    def loss(self) -> float:
        return self.recipe.loss.mean(self.scores)


class ReferenceStage(Stage):
    """A stage of squared loss that adds up in floats, as the reference script does.

    `unrounded` gives the same stage as a hand calculation has it, which only exact ties need.
    """

    def __init__(
        self, question: Question, predictions: list[float], unrounded: Callable[[], BoostingStage]
    ) -> None:
        self._question, self.predictions, self._unrounded = question, predictions, unrounded

    @classmethod
    def first(cls, question: Question) -> ReferenceStage:
        from trees_service.exact.engine.reference_rounding import ReferenceSquaredError

        size = len(question.targets)
        mean: Any = ReferenceSquaredError(question.targets).stats_of((1 << size) - 1)["mean"]
        return cls(question, [mean] * size, partial(BoostingStage.first, question))

    @cached_property
    def unrounded(self) -> BoostingStage:
        return self._unrounded()

    def _criterion(self) -> SquaredError:
        from trees_service.exact.engine.reference_rounding import ReferenceSquaredError

        return ReferenceSquaredError(self.residuals, lambda: self.unrounded.criterion.targets)

    def after(self, leaves: Leaves) -> Self:
        predictions, rate = self.predictions.copy(), self._question.request.rate
        for rows, value in leaves:
            for row in members(rows):
                predictions[row] += rate * value

        def unrounded() -> BoostingStage:
            value_of = self.unrounded.criterion.value_of
            return self.unrounded.after([(rows, value_of(rows)) for rows, _ in leaves])

        return type(self)(self._question, _finite(predictions, "Boosted prediction"), unrounded)

    @cached_property
    def residuals(self) -> list[float]:
        residuals = [y - guess for y, guess in zip(self._question.targets, self.predictions)]
        return _finite(residuals, "Negative per-example gradient")

    @cached_property
    def loss(self) -> float:
        from trees_service.exact.engine.reference_rounding import half_mean_squared_error

        return half_mean_squared_error(self.predictions, self._question.targets)


def _finite(values: list[float], name: str) -> list[float]:
    finite(max(map(abs, values)), name)
    return values


def boost(question: Question, make_rule: RuleMaker) -> tuple[replies.BoostingReply, list[Tree]]:
    """The reply, and the trees of its stages."""
    if not question.ids:
        reason = "Empty data: squared-error loss and baseline are undefined."
        loss: Any = {"value": None, "reason": reason}
        return {"baseline": None, "predictions": [], "stages": [], "loss": loss}, []

    request, rows, settings = question.request, rows_of(question), question.settings
    kind = ReferenceStage if settings.as_reference else BoostingStage
    first = last = kind.first(question)
    tracer, trees, records = Tracer(question, rows.ids), [], list["replies.Stage"]()
    for before, tree, last in staged(first, request.stages, rows, settings, make_rule):
        trees.append(tree)
        records.append(
            {
                "stage": len(trees),
                "before": before.predictions,
                "residuals": before.residuals,
                "tree": tracer.tree(tree),
                "fitted": tree.fitted(),
                "after": last.predictions,
                "lossBefore": before.loss,
                "lossAfter": last.loss,
            }
        )
        if request.loss == "log":
            records[-1]["probabilities"] = list(map(probability, last.predictions))
    reply: replies.BoostingReply = {
        "baseline": first.predictions[0],
        "predictions": last.predictions,
        "stages": records,
        "loss": {"value": last.loss, "reason": None},
    }
    if request.loss == "log":
        reply["probabilities"] = list(map(probability, last.predictions))
    return reply, trees
