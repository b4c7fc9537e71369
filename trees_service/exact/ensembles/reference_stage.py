"""Boosting's stages as the reference script adds them up, in floats."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.reference_rounding import (
    ReferenceSquaredError,
    half_mean_squared_error,
)
from trees_service.exact.engine.rows import members
from trees_service.exact.ensembles.stages import EnsembleState, Leaves

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question
    from trees_service.exact.ensembles.boosting_stage import BoostingStage


class ReferenceStage(EnsembleState):
    """A stage of squared loss that adds up in floats, as the reference script does.

    `unrounded` gives the same stage as a hand calculation has it, which only exact ties need.
    """

    def __init__(
        self, question: Question, predictions: list[float], unrounded: Callable[[], BoostingStage]
    ) -> None:
        self._question, self.predictions, self._unrounded = question, predictions, unrounded

    @classmethod
    def first(cls, question: Question) -> ReferenceStage:
        size = len(question.targets)
        mean: Any = ReferenceSquaredError(question.targets).stats_of((1 << size) - 1)["mean"]
        return cls(question, [mean] * size, partial(_first_unrounded, question))

    @cached_property
    def unrounded(self) -> BoostingStage:
        return self._unrounded()

    def _criterion(self) -> ReferenceSquaredError:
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
        return half_mean_squared_error(self.predictions, self._question.targets)


def _finite(values: list[float], name: str) -> list[float]:
    finite(max(map(abs, values)), name)
    return values


def _first_unrounded(question: Question) -> BoostingStage:
    from trees_service.exact.ensembles.boosting_stage import BoostingStage

    return BoostingStage.first(question)
