"""The losses of boosting. A score is a prediction on the loss's own scale."""

from __future__ import annotations

from abc import ABC, abstractmethod
from decimal import Context
from fractions import Fraction
from functools import cache
from math import exp, log1p

from trees_service.exact.engine.rationals import Rationals

_DECIMALS = Context(80)
_UNIT = 1 << 256  # probabilities are irrational, and are rounded to multiples of its inverse
_SUREST = 100  # log-odds beyond this count as this, so that no hessian vanishes


class Loss(ABC):
    def __init__(self, targets: Rationals, weights: Rationals | None) -> None:
        self.targets, self.weights = targets, weights
        self._weights = weights or Rationals([1] * len(targets.wholes))

    def _mean(self, values: Rationals) -> Fraction:
        weighted = sum(values.times(self._weights).wholes)
        return Fraction(weighted, values.unit * sum(self._weights.wholes))

    @abstractmethod
    def best_constant(self) -> Fraction: ...

    @abstractmethod
    def slopes(self, scores: Rationals) -> tuple[Rationals, Rationals]:
        """Each row's residual, which is minus its gradient; and its hessian."""

    @abstractmethod
    def mean(self, scores: Rationals) -> float: ...


class SquaredLoss(Loss):
    """Half the squared error."""

    def best_constant(self) -> Fraction:
        return self._mean(self.targets)

    def slopes(self, scores: Rationals) -> tuple[Rationals, Rationals]:
        return self.targets.minus(scores), Rationals([1] * len(scores.wholes))

    def mean(self, scores: Rationals) -> float:
        errors = self.targets.minus(scores)
        return float(self._mean(errors.times(errors)) / 2)


class BinomialLoss(Loss):
    """For targets of 0 and 1. Scores are log-odds."""

    def best_constant(self) -> Fraction:
        odds = (share := self._mean(self.targets)) / (1 - share)
        return Fraction(_DECIMALS.ln(_DECIMALS.divide(odds.numerator, odds.denominator)))

    def slopes(self, scores: Rationals) -> tuple[Rationals, Rationals]:
        @cache
        def chance(whole: int) -> int:
            score = _DECIMALS.divide(-whole, scores.unit).max(-_SUREST, _DECIMALS)
            against = _DECIMALS.exp(score.min(_SUREST, _DECIMALS))
            return int(_DECIMALS.divide(_UNIT, _DECIMALS.add(1, against)))

        chances = list(map(chance, scores.wholes))
        hessians = [own * (_UNIT - own) // _UNIT for own in chances]
        return self.targets.minus(Rationals(chances, _UNIT, True)), Rationals(hessians, _UNIT, True)

    def mean(self, scores: Rationals) -> float:
        margins = (score if y else -score for score, y in zip(scores.floats(), self.targets.wholes))
        losses = Rationals.of(max(-margin, 0) + log1p(exp(-abs(margin))) for margin in margins)
        return float(self._mean(losses))


LOSSES: dict[str, type[SquaredLoss] | type[BinomialLoss]] = {
    "squared": SquaredLoss,
    "log": BinomialLoss,
}
