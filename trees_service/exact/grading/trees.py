"""Marking one tree. Each node is judged on the rows that the student's own splits send it."""

from __future__ import annotations

from math import sqrt
from typing import TYPE_CHECKING, Any, NamedTuple

from trees_service.exact.contract.answers import NODE_FIGURES, Figure
from trees_service.exact.contract.naming import Naming, level_test
from trees_service.exact.contract.question import Question
from trees_service.exact.contract.split import Split
from trees_service.exact.engine.criterion import weight_of
from trees_service.exact.grading import hints
from trees_service.exact.grading.key import TreeKey
from trees_service.exact.grading.marks import NOISE, Marks, Place
from trees_service.exact.grading.visits import Visit
from trees_service.exact.views.trace import levels_of
from trees_service.protocol.digits import short

if TYPE_CHECKING:
    from trees_service.exact.contract.grading_replies import FaultCode

_MOST_TOLD = 50  # of the splits that tie for best


_Steps = tuple[tuple[Split, int], ...]  # from the root: each split, and the branch taken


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

    def _test(self, split: Split, branch: int) -> str:
        if split.threshold is not None:
            return self.naming.condition(split.feature, bool(branch), short(split.threshold, 12))
        levels = self.naming.level_names(split.feature, split.levels[branch])
        return f"{self.naming.features[split.feature]} {level_test(levels)}"


class TreeMarker:
    """`lead` names the tree in an ensemble, as "bag 2, " does."""

    def __init__(self, question: Question, key: TreeKey, marks: Marks, lead: str = "") -> None:
        self._question, self._key, self._marks, self._lead = question, key, marks, lead
        self._noise = NOISE * max(map(abs, question.targets), default=0)
        self._needs_working = any(name in marks.scheme.asked for name in NODE_FIGURES)
        self._leaf_factor = question.request.rate if "leaves_scaled" in marks.conventions else 1

    def mark(self, visit: Visit, steps: _Steps = ()) -> None:
        given, node = visit.given, visit.node
        place = Place(
            given.path, _Where(self._question.naming, self._lead, steps, bool(given.split))
        )
        if given.split:
            self._mark_split(visit, given.split, place)
        elif node.subset:
            self._mark_leaf(visit, place)
        elif given.value and visit.values != [None] and not visit.is_surplus:
            self._mark_value(visit, given.value, place.where, earns=False)
        if node.subset and (self._needs_working or given.impurity or given.gain or given.gains):
            self._mark_working(visit, place)
        for branch, child in enumerate(visit.children):
            assert given.split
            child.is_surplus |= visit.is_surplus or bool(visit.trimmed_by)
            self.mark(child, (*steps, (given.split, branch)))

    def _choice_part(self, visit: Visit) -> str:
        if self._question.operation != "tree":
            return "splits"
        return "laterSplits" if visit.node.depth else "firstSplit"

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
        part = "laterSplits" if self._question.operation == "tree" else "splits"
        is_first = part == "laterSplits" and not visit.node.depth
        marks.lose(part, max(splits - 1, is_first) * _worth(visit) // 2 + is_first)
        marks.lose("leaves", leaves - 1)
        marks.lose("working", splits * sum(name in marks.scheme.asked for name in NODE_FIGURES))

    def _mark_leaf(self, visit: Visit, place: Place) -> None:
        marks, part, value = self._marks, self._choice_part(visit), visit.given.value
        if value is None and not visit.is_surplus:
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

    def _value(self, visit: Visit) -> float:
        return visit.values[0] if self._key.classifies else float(visit.values[0])

    def _mark_value(self, visit: Visit, given: Figure, where: object, earns: bool) -> None:
        marks, hint = self._marks, hints.for_leaf(self._question, bool(visit.node.subset))
        if not self._key.classifies:
            accepted = [self._value(visit) * self._leaf_factor]
            marks.figure(
                "leaves", given, where, accepted, self._noise, ("wrong_value", hint), earns
            )
        elif given.value in visit.values:
            marks.right("leaves", earns)
        else:
            marks.wrong("leaves", Place(given.path, where), "wrong_value", hint, visit.values[0])

    def _mark_split(self, visit: Visit, split: Split, place: Place) -> None:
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
        self, visit: Visit, split: Split, subsets: list[int]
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

    def _mark_working(self, visit: Visit, place: Place) -> None:
        """It is needed, and earns marks, only at a split that parts the rows of a node."""
        given, marks, stats = visit.given, self._marks, visit.node.stats
        subsets = [child.node.subset for child in visit.children]
        is_due = visit.may_split and not visit.is_surplus and sum(map(bool, subsets)) > 1
        noise = self._noise * (2 * sqrt(stats["impurity"]) + self._noise)

        def judge(
            name: str,
            figure: Figure | None,
            what: str,
            accepted: Any,
            complaint: Any,
            path: str = "",
        ) -> None:
            if figure or (is_due and name in marks.scheme.asked):
                figure = figure or Figure(None, f"{given.path}/{name}{path}")
                part = marks.part_for(name)
                earns = is_due or part == "unasked"
                marks.figure(
                    part, figure, f"{place.where}, {what}", accepted(), noise, complaint, earns
                )

        impurities = [stats["impurity"]]
        if self._key.rule.settings.has_opposite_sides and visit.node.depth:
            impurities.append(1 - stats["impurity"])  # a side may predict its rarer class
        complaint = "wrong_impurity", hints.for_impurity(self._question)
        judge("impurity", given.impurity, "impurity", impurities.copy, complaint)
        complaint = "wrong_gain", hints.for_gain(self._question)
        if sum(map(bool, subsets)) > 1:
            judge(
                "gain", given.gain, "gain", lambda: self._gains_of_split(visit, subsets), complaint
            )
        if visit.search and (given.gains or (is_due and "gains" in marks.scheme.asked)):
            best = self._best_by_feature(visit)
            for feature in visit.search.features:
                if feature in best or feature in (given.gains or ()):
                    name, figure = (
                        self._question.naming.features[feature],
                        (given.gains or {}).get(feature),
                    )
                    accepted = best.get(
                        feature, [0.0, stats["impurity"]][: 1 + self._gives_impurity]
                    )
                    judge("gains", figure, f"gain of {name}", accepted.copy, complaint, f"/{name}")

    @property
    def _gives_impurity(self) -> bool:
        return "impurity_as_gain" in self._marks.conventions

    def _gains_of_split(self, visit: Visit, subsets: list[int]) -> list[float]:
        """It may follow from the true impurities, or from the student's own."""
        weighted, gain, terms = self._key.criterion.score(visit.node.stats, subsets)
        if self._gives_impurity:
            return [weighted, self._own_weighted(visit)]
        if terms or "similarity" in visit.node.stats:
            return [gain]
        return [gain, self._own_impurity(visit) - self._own_weighted(visit)]

    def _own_impurity(self, visit: Visit) -> float:
        written = visit.given.impurity and visit.given.impurity.value
        return visit.node.stats["impurity"] if written is None else written

    def _own_weighted(self, visit: Visit) -> float:
        risks = (weight_of(one.node.stats) * self._own_impurity(one) for one in visit.children)
        return sum(risks) / weight_of(visit.node.stats)

    def _best_by_feature(self, visit: Visit) -> dict[int, list[float]]:
        """For each feature that has a split, the figures that are right for its best."""
        assert visit.search
        brief = self._key.leaders(visit.search)
        features = [entry[0] for some in brief.cuts for entry in some.entries]
        if self._gives_impurity:
            return {feature: [weighted] for feature, weighted in zip(features, brief.weighted)}
        is_plain = (
            self._question.settings.criterion != "gainRatio" and "similarity" not in brief.parent
        )
        own = self._own_impurity(visit)
        return {
            feature: [gain, *[own - weighted] * is_plain]
            for feature, gain, weighted in zip(features, brief.gains, brief.weighted)
        }


def _worth(visit: Visit) -> int:
    """A choice counts by its node's rows, so that luck at a tiny node earns little."""
    return max(visit.node.stats["n"], 1)


def _is_forced(visit: Visit) -> bool:
    """Whether every split of the node is a best one, so that taking one shows nothing."""
    assert visit.search
    return len(visit.search.best) == sum(len(some.entries) for some in visit.search.cuts)
