"""Marking one tree. Each node is judged on the rows that the student's own splits send it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import sqrt
from typing import Any, NamedTuple

from trees_service.exact.contract.answers import AnswerNode, Figure
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.class_criteria import ClassCriterion
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.rationals import exactly
from trees_service.exact.engine.rows import members
from trees_service.exact.grading.marks import NOISE, Marks

Cut = tuple[int, int, float, float]  # the left rows, the feature, and the values that it parts

_IMPURITIES = {
    "gini": "Gini impurity is 2p(1 − p), where p is the share of this node's rows in one class.",
    "entropy": "Entropy is −Σ p log₂ p, over the classes' shares of this node's rows.",
    "sse": "The impurity is the mean squared distance of this node's targets from their mean.",
}
_GAIN = (
    "The gain is the node's impurity less its children's, each weighted by its share of the rows."
)


class _Choices(NamedTuple):
    """What may be done at a node."""

    features: Sequence[int]
    best: list[Cut]  # all that tie; none if it must be a leaf
    state: int  # of the feature draws, after it


class TreeKey:
    """Knows every right tree on some rows. `scale` is the size of the question's own targets."""

    def __init__(self, rule: ChoiceRule, seed: int, scale: float) -> None:
        self._rule, self._rows, self._settings = rule, rule.rows, rule.settings
        self._seed, self._noise = seed, NOISE * scale
        self._criterion: Any = rule.criterion
        self._labels = isinstance(rule.criterion, ClassCriterion)

    def _node(self, subset: int, depth: int) -> Node:
        return Node("", depth, subset, self._criterion.stats_of(subset), {})

    def _choices(self, subset: int, depth: int, state: int) -> _Choices:
        if self._rule.reason_to_stop(node := self._node(subset, depth)):
            return _Choices((), [], state)
        features, state = self._rule.draw_features(state)
        search = self._rule.search(node, features)
        best: list[Any] = [
            (search.subsets(place)[0], entry[0], *entry[2:4])
            for place in (search.best if search.improves else ())
            for entry in [search.cuts[0].entries[place]]
        ]
        return _Choices(features, best, state)

    def mean(self, subset: int) -> Fraction:
        return Fraction(0) if self._labels else self._criterion.value_of(subset)

    def _values(self, subset: int) -> list[float]:
        """Either label of a tied leaf is right."""
        return self._criterion.commonest(subset) if self._labels else [float(self.mean(subset))]

    def _impurity(self, subset: int) -> float:
        return float(self._criterion.stats_of(subset)["impurity"])

    def _gains_nothing(self, subset: int, below: int, feature: int) -> bool:
        search = self._rule.search(self._node(subset, 0), [feature])
        return not search.ranking().sign(search.cuts[0].masks().index(below))

    def right_trees(self) -> Iterator[AnswerNode]:
        """Under every tie-break; the service's own comes first."""
        return (node for node, _ in self._grown(self._rows.everything, 0, self._seed))

    def _grown(self, subset: int, depth: int, state: int) -> Iterator[tuple[AnswerNode, int]]:
        _, best, state = self._choices(subset, depth, state)
        for value in () if best else self._values(subset) if subset else [None]:
            yield AnswerNode("", value=Figure(value, "")), state
        for below, feature, lower, upper in best:
            for left, between in self._grown(below, depth + 1, state):
                for right, after in self._grown(subset ^ below, depth + 1, between):
                    for middle in _midpoints(lower, upper):
                        yield AnswerNode("", feature, middle, (left, right)), after

    def mark(self, root: AnswerNode, marks: Marks) -> dict[int, Fraction]:
        """Returns the true mean of each leaf that has rows, by the leaf's `id`."""
        self._marks, self._state, self._means = marks, self._seed, dict[int, Fraction]()
        self._mark(root, self._rows.everything, 0, False)
        marks.earns = True
        return self._means

    def _mark(self, node: AnswerNode, subset: int, depth: int, is_surplus: bool) -> None:
        """Below a split that should have been a leaf, or parts nothing, only figures are judged."""
        if not subset and (depth or not node.children):
            return
        before, marks, points = self._state, self._marks, self._rows.points
        choices = _Choices((), [], before) if is_surplus else self._choices(subset, depth, before)
        self._state, below = choices.state, 0
        for row in members(subset) if node.children else ():
            below |= (points[row][node.feature] <= node.threshold) << row
        sides = below, subset ^ below
        marks.earns = False
        if node.impurity:
            impurity, hint = self._impurity(subset), _IMPURITIES[self._settings.criterion]
            marks.figure(node.impurity, [impurity], self._slack(impurity), "wrong_impurity", hint)
        if node.gain and subset:
            self._mark_gain(node, node.gain, sides)
        marks.earns = not is_surplus
        # What parts no rows forgoes all that should have been below it.
        is_short = choices.best and not all(sides)
        worth = size_of(next(self._grown(subset, depth, before))[0]) if is_short else 1
        if not node.children:
            if choices.best:
                hint = "This node can still be split: some legal split of its rows has a gain."
                marks.wrong(node.path, "stopped_early", hint, _told(choices), worth)
            self._mark_value(node, subset)
        elif not is_surplus:
            self._mark_split(node, subset, below, depth, choices, worth)
        for child, side in zip(node.children, sides):
            self._mark(child, side, depth + 1, not (choices.best and all(sides)))

    def _mark_split(
        self, node: AnswerNode, subset: int, below: int, depth: int, choices: _Choices, worth: int
    ) -> None:
        settings, marks, expected = self._settings, self._marks, _told(choices)
        if any(cut[:2] == (below, node.feature) for cut in choices.best):
            marks.right()
        elif depth >= settings.max_depth:
            hint = f"A tree of depth {settings.max_depth} has no split this far down."
            marks.wrong(node.path, "too_deep", hint, expected)
        elif min(below.bit_count(), (subset ^ below).bit_count()) < settings.min_leaf:
            least = "a row" if settings.min_leaf == 1 else f"{settings.min_leaf} rows"
            hint = f"Each side needs at least {least}. Rows at or below the threshold go left."
            marks.wrong(node.path, "illegal_split", hint, expected, worth)
        elif choices.features and node.feature not in choices.features:
            hint = "This feature is not among those drawn for this node."
            marks.wrong(node.path, "feature_not_drawn", hint, expected)
        elif self._gains_nothing(subset, below, node.feature):
            hint = "This split gains nothing: its sides are as mixed as the node is."
            marks.wrong(node.path, "no_gain", hint, expected)
        else:
            hint = "Another split of this node's rows gains more. Try every gap of every feature."
            marks.wrong(node.path, "not_best", hint, expected)

    def _mark_value(self, leaf: AnswerNode, subset: int) -> None:
        assert leaf.value is not None
        values, self._means[id(leaf)] = self._values(subset), self.mean(subset)
        if not self._labels:
            hint = "A leaf predicts the mean of its rows' targets; in boosting, of their residuals."
            self._marks.figure(leaf.value, values, self._noise, "wrong_value", hint)
        elif leaf.value.value in values:
            self._marks.right()
        else:
            hint = "A leaf predicts the commoner class of its rows, counting any copies."
            self._marks.wrong(leaf.value.path, "wrong_value", hint, values[0])

    def _mark_gain(self, node: AnswerNode, given: Figure, sides: tuple[int, int]) -> None:
        """It may follow from the true impurities, or from the student's own."""
        subsets = sides[0] | sides[1], *sides
        true = list(map(self._impurity, subsets))
        written = [one.impurity and one.impurity.value for one in (node, *node.children)]
        own = [right if figure is None else figure for right, figure in zip(true, written)]
        size, left, right = map(int.bit_count, subsets)
        gains = [whole - (left * a + right * b) / size for whole, a, b in (true, own)]
        self._marks.figure(given, gains, self._slack(true[0]), "wrong_gain", _GAIN)

    def _slack(self, impurity: float) -> float:
        return self._noise * (2 * sqrt(abs(impurity)) + self._noise)


def size_of(node: AnswerNode) -> int:
    return 1 + sum(map(size_of, node.children))


def _midpoints(lower: float, upper: float) -> Iterator[float]:
    """As computed, and as by hand: a row out of the bag may lie between the two."""
    yield (computed := midpoint(lower, upper))
    if computed != (by_hand := float((exactly(lower) + exactly(upper)) / 2)) < upper:
        yield by_hand


def _told(choices: _Choices) -> list[dict[str, float]]:
    return [{"feature": f, "threshold": midpoint(low, high)} for _, f, low, high in choices.best]


def midpoint(lower: float, upper: float) -> float:
    middle = lower / 2 + upper / 2
    return middle if lower <= middle < upper else lower
