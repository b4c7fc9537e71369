"""A stage of gradient or Newton boosting, worked as by hand."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from trees_service.exact.engine.rationals import Rationals, exactly
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.setup import weights_of
from trees_service.exact.engine.squared_error import NewtonGain, NewtonStep, SquaredError
from trees_service.exact.ensembles.losses import LOSSES, Loss
from trees_service.exact.ensembles.stages import EnsembleState, Leaves

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question
    from trees_service.exact.engine.node import Node


class Recipe(NamedTuple):
    """What all the stages of a model share."""

    loss: Loss
    rate: Fraction
    l2: Fraction
    criterion: type[SquaredError]


class BoostingStage(EnsembleState):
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
