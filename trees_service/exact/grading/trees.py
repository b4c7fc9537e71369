"""Marking one tree. Each node is judged on the rows that the student's own splits send it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from trees_service.exact.contract.answers import NODE_FIGURES, AnswerNumber
from trees_service.exact.contract.naming import Naming, level_test
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.split import SplitRule
from trees_service.exact.engine.criterion import weight_of
from trees_service.exact.grading import hints
from trees_service.exact.grading.key import TreeKey
from trees_service.exact.grading.marks import AnswerLocation, Marks
from trees_service.exact.grading.visits import Visit
from trees_service.exact.grading.working import WorkingMarker
from trees_service.exact.views.trace import levels_of
from trees_service.protocol.digits import short

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode

_MOST_TOLD = 50  # of the splits that tie for best


_Steps = tuple[tuple[SplitRule, int], ...]  # from the root: each split, and the branch taken


class _Where(NamedTuple):
    """A node in the question's own words, such as "bag 2, leaf under a <= 2.5"."""

    naming: Naming
    lead: str
    steps: _Steps
    is_split: bool

    def __str__(self) -> str:
        if not self.steps:
            return self.lead + ("first split" if self.is_split else "root")
        tests = " and ".join(self._test(split, branch) for split, branch in self.steps)
        return f"{self.lead}{'split' if self.is_split else 'leaf'} under {tests}"

    def _test(self, split: SplitRule, branch: int) -> str:
        if split.threshold is not None:
            return self.naming.condition(split.feature, bool(branch), short(split.threshold, 12))
        levels = self.naming.level_names(split.feature, split.levels[branch])
        return f"{self.naming.features[split.feature]} {level_test(levels)}"


class TreeMarker:
    """`lead` names the tree in an ensemble, as "bag 2, " does."""

    def __init__(self, question: Question, key: TreeKey, marks: Marks, lead: str = "") -> None:
        self._question, self._key, self._marks, self._lead = question, key, marks, lead
        self._needs_working = any(name in marks.scheme.asked for name in NODE_FIGURES)

    def mark(self, visit: Visit, steps: _Steps = ()) -> None:
        given, node = visit.given, visit.node
        place = AnswerLocation(
            given.path, _Where(self._question.naming, self._lead, steps, bool(given.split))
        )
        if given.split:
            self._mark_split(visit, given.split, place)
        elif node.subset:
            self._mark_leaf(visit, place)
        elif given.value and visit.values != [None] and not visit.is_surplus:
            self._mark_value(visit, given.value, place.where, earns=False)
        if node.subset and (self._needs_working or given.impurity or given.gain or given.gains):
            WorkingMarker(self._question, self._key, self._marks, visit, place.where).mark()
        for branch, child in enumerate(visit.children):
            assert given.split
            child.is_surplus |= visit.is_surplus or bool(visit.trimmed_by)
            self.mark(child, (*steps, (given.split, branch)))

    def _choice_part(self, visit: Visit) -> str:
        if self._question.operation != "tree":
            return "splits"
        if not visit.node.depth:
            return "firstSplit"
        return "laterSplits" if self._marks.scheme.has_later_splits else "leaves"

    def _told(self, visit: Visit) -> list[dict[str, Any]]:
        """Each right split; none if it should be a leaf."""
        told, search = [], visit.search
        for place in search.best[:_MOST_TOLD] if search and visit.may_split else ():
            assert search
            split = search.split(place)
            levels = {"levels": levels_of(split, self._question.naming)} if split.levels else {}
            told.append({"feature": split.feature, "threshold": split.threshold} | levels)
        return [] if visit.trimmed_by else told

    def forgo(self, visit: Visit) -> None:
        """A node that parts no rows also loses the marks of the subtree that belonged there."""
        marks = self._marks
        splits, leaves, _ = self._key.first_subtree(visit.node, visit.state)
        is_tree, below = self._question.operation == "tree", max(splits - 1, 0)
        if is_tree and not visit.node.depth:
            below = max(below, 1)  # or a lone leaf would have lost none of the later splits
        # Each of the splits below would have had about half of this node's rows.
        marks.lose("laterSplits" if is_tree else "splits", below * max(_worth(visit) // 2, 1))
        marks.lose("leaves", leaves - 1)
        marks.lose("working", splits * sum(name in marks.scheme.asked for name in NODE_FIGURES))

    def _mark_leaf(self, visit: Visit, place: AnswerLocation) -> None:
        marks, part, value = self._marks, self._choice_part(visit), visit.given.value
        if value is None and not (visit.node.depth or marks.scheme.complete):
            marks.wrong(part, place, "unanswered", "This tree was left blank.")
            self.forgo(visit)
        elif value is None and not visit.is_surplus:
            expected = self._value(visit) if visit.may_stop else self._told(visit)
            if marks.blank("leaves", place, expected) and not (visit.may_stop and visit.node.depth):
                marks.lose(part, _worth(visit))
                self.forgo(visit)
        elif value is not None:
            if not visit.may_stop:
                marks.lose(part, _worth(visit))
                marks.fault(place, "stopped_early", hints.STOPPED_EARLY, self._told(visit))
                self.forgo(visit)
            elif not visit.node.depth:
                marks.right(part, _worth(visit))
            self._mark_value(visit, value, place.where, earns=not visit.is_surplus)

    def _value(self, visit: Visit) -> Any:
        true = visit.values[0]
        if self._key.classifies or true is None:
            return true
        return float(true) * leaf_factor(self._question, self._marks)

    def _mark_value(self, visit: Visit, given: AnswerNumber, where: object, earns: bool) -> None:
        if is_right_value(self._question, self._key, self._marks, visit):
            self._marks.right("leaves", earns)
        else:
            hint, place = (
                hints.for_leaf(self._question, bool(visit.node.subset)),
                AnswerLocation(given.path, where),
            )
            self._marks.wrong("leaves", place, "wrong_value", hint, self._value(visit))

    def _mark_split(self, visit: Visit, split: SplitRule, place: AnswerLocation) -> None:
        if visit.is_surplus:
            return
        subsets, part = [child.node.subset for child in visit.children], self._choice_part(visit)
        if complaint := self._complaint(visit, split, subsets):
            self._marks.lose(part, _worth(visit))
            self._marks.fault(place, *complaint, self._told(visit))
            if visit.may_split and visit.node.subset in subsets:
                self.forgo(visit)
        elif not (part == "laterSplits" and _is_forced(visit)):
            self._marks.right(part, _worth(visit))

    def _complaint(
        self, visit: Visit, split: SplitRule, subsets: list[int]
    ) -> tuple[FaultCode, str] | None:
        rule, search, node = self._key.rule, visit.search, visit.node
        settings = rule.settings
        if visit.trimmed_by == "maxLeaves":
            return "too_many_leaves", hints.too_many_leaves(settings)
        if (
            search
            and search.improves
            and any(search.is_same(n, split, subsets) for n in search.best)
        ):
            return ("small_gain", hints.SMALL_GAIN) if visit.trimmed_by else None
        if node.depth >= settings.max_depth:
            return "too_deep", hints.too_deep(settings)
        if rule.needs_more_ways(split) or (not settings.multiway and sum(map(bool, subsets)) > 2):
            return "illegal_split", hints.wrong_ways(settings)
        if not rule.allows(split, subsets):
            return "illegal_split", hints.too_few_rows(settings, split)
        if search and split.feature not in search.features:
            return "feature_not_drawn", hints.NOT_DRAWN
        if settings.has_opposite_sides and visit.may_split:
            return "not_best", hints.MORE_ERROR
        if not visit.may_split or self._key.criterion.score(node.stats, subsets)[1] <= 0:
            return "no_gain", hints.NO_GAIN
        return "not_best", hints.NOT_BEST


def leaf_factor(question: Question, marks: Marks) -> float:
    """What the student has multiplied each leaf by."""
    return float(question.request.rate) if "leaves_scaled" in marks.conventions else 1.0


def is_right_value(question: Question, key: TreeKey, marks: Marks, leaf: Visit) -> bool:
    written, stats = leaf.given.value and leaf.given.value.value, leaf.node.stats
    if key.classifies or leaf.values == [None]:
        return written in leaf.values
    true, noise = float(leaf.values[0]), marks.scheme.noise
    if question.operation == "boosting" and question.request.loss == "log" and stats["n"]:
        # By hand each probability is rounded, and a small H magnifies that.
        spread = marks.scheme.rounding * weight_of(stats) * (1 + abs(true))
        noise += min(spread / (stats["hessianSum"] + question.request.l2), abs(true) / 20)
    return marks.is_close(written, true * leaf_factor(question, marks), noise)


def _worth(visit: Visit) -> int:
    """A choice counts by its node's rows, so that luck at a tiny node earns little."""
    return max(visit.node.stats["n"], 1)


def _is_forced(visit: Visit) -> bool:
    """Whether every split of the node is a best one, so that taking one shows nothing."""
    assert visit.search
    return len(visit.search.best) == sum(len(some.entries) for some in visit.search.cuts)
