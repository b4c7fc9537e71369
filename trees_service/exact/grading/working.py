"""Marking the figures at one node: its impurity, its split's gain, and each feature's best gain."""

from __future__ import annotations

from math import sqrt
from typing import TYPE_CHECKING

from trees_service.exact.contract.answers import AnswerNumber
from trees_service.exact.contract.prompt import impurity_rule
from trees_service.exact.contract.question import Question
from trees_service.exact.engine.criterion import weight_of
from trees_service.exact.grading import hints
from trees_service.exact.grading.key import TreeKey
from trees_service.exact.grading.marks import Marks
from trees_service.exact.grading.visits import Visit
from trees_service.protocol.errors import pointer

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode


class WorkingMarker:
    """Working that is asked for is due, and earns marks, at each split that parts a node's rows."""

    def __init__(
        self, question: Question, key: TreeKey, marks: Marks, visit: Visit, where: object
    ) -> None:
        self._question, self._key, self._marks = question, key, marks
        self._visit, self._where, self._stats = visit, where, visit.node.stats
        self._subsets = [child.node.subset for child in visit.children]
        self._parts_rows = sum(map(bool, self._subsets)) > 1
        self._is_due = visit.may_split and not visit.is_surplus and self._parts_rows
        self._gives_impurity = "impurity_as_gain" in marks.conventions
        # Only then does a gain follow from the impurities that the student wrote.
        self._is_plain_fall = (
            question.settings.criterion != "gainRatio" and "similarity" not in self._stats
        )

    def mark(self) -> None:
        given, question = self._visit.given, self._question
        if figure := self._wanted("impurity", given.impurity):
            impurities = [self._stats["impurity"]]
            if question.settings.has_opposite_sides and self._visit.node.depth:
                impurities.append(1 - impurities[0])  # a side may predict its rarer class
            complaint: tuple[FaultCode, str] = "wrong_impurity", impurity_rule(question)
            self._judge("impurity", figure, "impurity", impurities, complaint)
        complaint = "wrong_gain", hints.for_gain(question)
        if self._parts_rows and (figure := self._wanted("gain", given.gain)):
            self._judge("gain", figure, "gain", self._gains_of_split(), complaint)
        search, gains = self._visit.search, given.gains or {}
        if search and (gains or self._wanted("gains", None)):
            best, without_split = self._best_by_feature(), [0.0]
            if self._gives_impurity:
                without_split.append(self._stats["impurity"])
            for feature in search.features:
                name = question.naming.features[feature]
                figure = gains.get(feature)
                if feature in best:  # one that has no split need not be given
                    figure = self._wanted("gains", figure, pointer(name))
                if figure:
                    accepted = best.get(feature, without_split)
                    self._judge("gains", figure, f"gain of {name}", accepted, complaint)

    def _wanted(
        self, name: str, given: AnswerNumber | None, within: str = ""
    ) -> AnswerNumber | None:
        """The figure that was given; or a blank one, if it is due."""
        if given is None and self._is_due and name in self._marks.scheme.asked:
            return AnswerNumber(None, f"{self._visit.given.path}/{name}{within}")
        return given

    def _judge(
        self,
        name: str,
        figure: AnswerNumber,
        what: str,
        accepted: list[float],
        complaint: tuple[FaultCode, str],
    ) -> None:
        marks, part = self._marks, self._marks.part_for(name)
        noise = marks.scheme.noise * (2 * sqrt(self._stats["impurity"]) + marks.scheme.noise)
        earns = self._is_due or part == "unasked"
        marks.figure(part, figure, f"{self._where}, {what}", accepted, noise, complaint, earns)

    def _gains_of_split(self) -> list[float]:
        weighted, gain, _ = self._key.criterion.score(self._stats, self._subsets)
        risks = (weight_of(one.node.stats) * _own_impurity(one) for one in self._visit.children)
        own_weighted = sum(risks) / weight_of(self._stats)
        return self._accepted(gain, [weighted, own_weighted])

    def _best_by_feature(self) -> dict[int, list[float]]:
        """For each feature that has a split, the figures that are right for its best."""
        assert self._visit.search
        brief = self._key.leaders(self._visit.search)
        features = [entry[0] for some in brief.cuts for entry in some.entries]
        return {
            feature: self._accepted(gain, [weighted])
            for feature, gain, weighted in zip(features, brief.gains, brief.weighted)
        }

    def _accepted(self, gain: float, weighted: list[float]) -> list[float]:
        """The true gain, and those that follow from the student's own impurities."""
        if self._gives_impurity:
            return weighted
        own = _own_impurity(self._visit)
        return [gain, *(own - after for after in weighted if self._is_plain_fall)]


def _own_impurity(visit: Visit) -> float:
    written = visit.given.impurity and visit.given.impurity.value
    return visit.node.stats["impurity"] if written is None else written
