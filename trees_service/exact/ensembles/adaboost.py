"""AdaBoost: each tree is fitted with more weight on the rows that the tree before it got wrong."""

from __future__ import annotations

from fractions import Fraction
from math import log
from typing import TYPE_CHECKING, Self

from trees_service.exact.engine.class_criteria import CLASS_CRITERIA, ClassCriterion, OppositeSides
from trees_service.exact.engine.criterion import TIE_BITS
from trees_service.exact.engine.rationals import Rationals
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.setup import rows_of, weights_of
from trees_service.exact.ensembles.stages import EnsembleState, Leaves, staged
from trees_service.exact.views.combination import TIED_VOTE
from trees_service.exact.views.trace import Tracer

if TYPE_CHECKING:
    from trees_service.exact.contract import replies
    from trees_service.exact.contract.question import Question
    from trees_service.exact.engine.setup import RuleMaker
    from trees_service.exact.engine.tree import Tree

_PERFECT = "The last tree gets every row right, so its alpha is infinite and it decides alone."
_CHANCE = "The last tree's error is ½, so its alpha is 0 and no weight changes."


class AdaboostStage(EnsembleState):
    """`weights` add up to 1. `wrong` and `error` are those of the tree that led to this stage."""

    criterion: ClassCriterion

    def __init__(
        self, question: Question, weights: Rationals, wrong: int = 0, error: Fraction | None = None
    ) -> None:
        self._question, self.weights, self.wrong, self.error = question, weights, wrong, error
        self.is_last = error in (0, Fraction(1, 2), 1)

    @classmethod
    def first(cls, question: Question) -> AdaboostStage:
        return cls(question, (weights_of(question) or Rationals([1] * len(question.ids))).shares())

    def _criterion(self) -> ClassCriterion:
        kind = CLASS_CRITERIA[self._question.settings.criterion]
        kind = OppositeSides if self._question.settings.has_opposite_sides else kind
        return kind(self._question.targets, 2, self.weights, False)

    def after(self, leaves: Leaves) -> Self:
        labels, (wholes, total, is_rounded) = self._question.targets, self.weights
        wrong = sum(
            1 << row for rows, said in leaves for row in members(rows) if labels[row] != said
        )
        missed = sum(map(wholes.__getitem__, members(wrong)))
        is_half = abs(2 * missed - total) <= (total >> TIE_BITS if is_rounded else 0)
        error = Fraction(1, 2) if is_half else Fraction(missed, total)
        # The wrong rows and the right ones each end up with half of the weight.
        factors = (
            (error.numerator, error.denominator - error.numerator) if 0 < error < 1 else (1, 1)
        )
        wholes = [whole * factors[wrong >> row & 1] for row, whole in enumerate(wholes)]
        return type(self)(self._question, Rationals(wholes, 1, is_rounded).shares(), wrong, error)


def alpha_of(error: Fraction | float, is_halved: bool) -> float | None:
    """None if it is infinite."""
    return log((1 - error) / error) / (1 + is_halved) if 0 < error < 1 else None


def says(alphas: list[float | None]) -> list[float]:
    """Each tree's weight in the vote. One whose alpha is infinite outweighs all before it."""
    finite = [alpha for alpha in alphas if alpha is not None]
    return finite + [1 + sum(finite)] * (len(alphas) - len(finite))


def adaboost(question: Question, make_rule: RuleMaker) -> tuple[replies.AdaboostReply, list[Tree]]:
    """The reply, and the trees of its stages."""
    request, rows, labels = question.request, rows_of(question), question.targets
    first = last = AdaboostStage.first(question)
    tracer, trees, records = Tracer(question, rows.ids), [], list["replies.AdaboostStageRecord"]()
    scores, votes, alphas = [0.0] * len(labels), [0] * len(labels), list[float | None]()

    def training_error() -> float:
        weights = zip(first.weights.wholes, votes, labels)
        return sum(weight for weight, vote, y in weights if vote != y) / first.weights.unit

    for before, tree, last in staged(first, request.stages, rows, question.settings, make_rule):
        assert last.error is not None
        trees.append(tree)
        alphas.append(alpha_of(last.error, request.half_alpha))
        fitted, say = tree.fitted(), says(alphas)[-1]
        scores = [score + (say if said else -say) for score, said in zip(scores, fitted)]
        scores = [score if abs(score) > TIED_VOTE else 0.0 for score in scores]
        votes = [int(score > 0) for score in scores]
        records.append(
            {
                "stage": len(trees),
                "weights": before.weights.floats(),
                "tree": tracer.tree(tree),
                "fitted": fitted,
                "wrongIds": [rows.ids[row] for row in members(last.wrong)],
                "error": float(last.error),
                "alpha": alphas[-1],
                "nextWeights": last.weights.floats(),
                "trainingError": training_error(),
            }
        )
    reply: replies.AdaboostReply = {
        "stages": records,
        "scores": None if None in alphas else scores,
        "predictions": votes,
        "trainingError": training_error(),
        "stopped": (_CHANCE if last.error else _PERFECT) if last.is_last else None,
    }
    return reply, trees
