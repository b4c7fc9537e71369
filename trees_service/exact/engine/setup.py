"""From a question to the engine's rows and criteria. Each imports only what it needs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from trees_service.exact.engine.class_criteria import CLASS_CRITERIA
from trees_service.exact.engine.rows import Rows

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question, Settings
    from trees_service.exact.engine.choice import ChoiceRule
    from trees_service.exact.engine.criterion import Criterion
    from trees_service.exact.engine.rationals import Rationals

    RuleMaker = Callable[[Rows, Settings, Criterion], ChoiceRule]


def rows_of(question: Question) -> Rows:
    return Rows(question.ids, question.source_ids, question.points, question.level_counts)


def weights_of(question: Question) -> Rationals | None:
    if question.weights is None:
        return None
    from trees_service.exact.engine.rationals import Rationals

    return Rationals.of(question.weights)


def criterion_of(question: Question) -> Criterion:
    return criteria_of(question, [range(len(question.ids))])[0]


def criteria_of(question: Question, bags: Sequence[Sequence[int]]) -> Sequence[Criterion]:
    """One for each bag, which lists the numbers of its rows."""
    settings, given = question.settings, weights_of(question)
    targets = [list(map(question.targets.__getitem__, bag)) for bag in bags]
    weights = [given and given.picked(bag) for bag in bags]
    if question.classes:
        kind = CLASS_CRITERIA[settings.criterion]
        return [
            kind(labels, question.classes, own, settings.as_reference)
            for labels, own in zip(targets, weights)
        ]
    if settings.as_reference:
        from trees_service.exact.engine.reference_rounding import ReferenceSquaredError

        return ReferenceSquaredError.together(targets)
    from trees_service.exact.engine.rationals import Rationals
    from trees_service.exact.engine.squared_error import SquaredError

    numbers = Rationals.of(question.targets)
    return [SquaredError(numbers.picked(bag), own) for bag, own in zip(bags, weights)]
