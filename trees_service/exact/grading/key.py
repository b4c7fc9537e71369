"""Every right tree on some rows, by the engine's own choice rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice
from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.answers import AnswerNode, AnswerNumber
from trees_service.exact.contract.split import SplitRule
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.class_criteria import ClassCriterion
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.rationals import exactly
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.search import Search, measure_all
from trees_service.exact.engine.tree import Tree, grow
from trees_service.exact.engine.trimming import is_small

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats

_MOST_NODES = 2000  # past so many, only the first of tied splits is tried below a student's leaf


class TreeKey:
    """`seed` starts the draws of features. A `state` is where those draws have got to."""

    def __init__(self, rule: ChoiceRule, seed: int) -> None:
        self.rule, self.seed = rule, seed
        self.criterion: Any = rule.criterion
        self.classifies = isinstance(rule.criterion, ClassCriterion)
        # An answer is read in several ways, which meet the same nodes.
        self._stats: dict[int, Stats] = {}
        self._searches: dict[tuple[int, ...], Search] = {}
        self._leaders: dict[Search, Search] = {}
        self._agreements: dict[tuple[int, int, float, int], int | None] = {}
        self._removable: dict[tuple[int, int], bool] = {}
        self.root = Node("root", 0, rule.rows.everything, self._stats_of(rule.rows.everything), {})

    def _stats_of(self, subset: int) -> Stats:
        if subset not in self._stats:
            self._stats[subset] = self.rule.criterion.stats_of(subset)
        return self._stats[subset]

    def children(self, node: Node, split: SplitRule, subsets: list[int]) -> list[Node]:
        return node.below(split, subsets, list(map(self._stats_of, subsets)))

    def search(self, node: Node, state: int) -> tuple[Search | None, int]:
        """None if the node stops without one; and the state after it."""
        if self.rule.reason_to_stop(node):
            return None, state
        features, state = self.rule.draw_features(state)
        if (key := (node.subset, *features)) not in self._searches:
            self._searches[key] = self.rule.search(node, features)
        return self._searches[key], state

    def leaders(self, search: Search) -> Search:
        """The same search with only each feature's best cut, measured."""
        if search not in self._leaders:
            self._leaders[search] = brief = copy(search)
            brief.measured, brief.weighted, brief.gains = [], [], []
            brief.keep(search.ranking().leaders())
            measure_all([brief])
        return self._leaders[search]

    def best_figures(self, search: Search) -> tuple[float, float]:
        """The weighted impurity and the gain of its first best cut."""
        brief = self.leaders(search)
        return brief.weighted[brief.best[0]], brief.gains[brief.best[0]]

    def best_splits(
        self, node: Node, search: Search | None
    ) -> Iterator[tuple[SplitRule, list[Node]]]:
        """Each with its children; none if the node must be a leaf."""
        for place in search.best if search and search.improves else ():
            assert search
            split = search.split(place)
            yield split, self.children(node, split, search.subsets(place))

    def right_values(self, nodes: Sequence[Node], parent: Node | None = None) -> list[list[Any]]:
        """For each child of one split, or for a root, what a leaf there may hold."""
        subsets = [node.subset or (parent.subset if parent else 0) for node in nodes]
        if not all(subsets):
            return [[None] for _ in nodes]
        if self.classifies:
            classes: list[list[Any]] = self.criterion.right_classes(subsets)
            return classes
        return [[self.criterion.value_of(subset)] for subset in subsets]

    def subtree_agrees(self, node: Node, value: float, state: int) -> int | None:
        """If all the leaves of some right subtree may hold this class: the state after it."""
        if (key := (node.subset, node.depth, value, state)) not in self._agreements:
            self._agreements[key] = self._subtree_agrees(node, value, state)
        return self._agreements[key]

    def _subtree_agrees(self, node: Node, value: float, state: int) -> int | None:
        search, after = self.search(node, state)
        if not (search and search.improves):
            return after
        most = 1 if len(self._agreements) > _MOST_NODES else None
        for _, children in islice(self.best_splits(node, search), most):
            reached: int | None = after
            for child, values in zip(children, self.right_values(children, node)):
                if reached is not None:
                    reached = (
                        self.subtree_agrees(child, value, reached) if value in values else None
                    )
            if reached is not None:
                return reached
        return None

    def may_be_removed(self, node: Node) -> bool:
        """Whether `minGain` removes the whole of some right subtree. Boosting draws no features."""
        if (key := (node.subset, node.depth)) not in self._removable:
            search, _ = self.search(node, 0)
            self._removable[key] = not (search and search.improves) or (
                is_small(node, self.rule, self.best_figures(search)[1])
                and any(
                    all(map(self.may_be_removed, children))
                    for _, children in self.best_splits(node, search)
                )
            )
        return self._removable[key]

    def first_subtree(self, node: Node, state: int) -> tuple[int, int, int]:
        """Its splits and its leaves, before any trimming; and the state after it."""
        search, state = self.search(node, state)
        splits, leaves = 0, 1
        if best := next(self.best_splits(node, search), None):
            splits, leaves = 1, 0
            for child in best[1]:
                more_splits, more_leaves, state = self.first_subtree(child, state)
                splits, leaves = splits + more_splits, leaves + more_leaves * bool(child.subset)
        return splits, leaves, state

    def right_trees(self) -> Iterator[AnswerNode]:
        """Under every tie-break, the service's own first. Of a trimmed tree, only its own."""
        if self.rule.settings.max_leaves or self.rule.settings.min_gain:
            grow([tree := Tree(self.rule, self.seed)])
            return iter([_as_answer(tree.root)])
        (values,) = self.right_values([self.root])
        return (trees[0] for trees, _ in self._grown([(self.root, values)], self.seed))

    def _grown(
        self, waiting: list[tuple[Node, list[Any]]], state: int
    ) -> Iterator[tuple[tuple[AnswerNode, ...], int]]:
        """A subtree for each of these nodes, which come with their values as leaves."""
        if not waiting:
            yield (), state
            return
        for tree, between in self._subtrees(*waiting[0], state):
            for rest, after in self._grown(waiting[1:], between):
                yield (tree, *rest), after

    def _subtrees(
        self, node: Node, values: list[Any], state: int
    ) -> Iterator[tuple[AnswerNode, int]]:
        search, state = self.search(node, state)
        if not (search and search.improves):
            yield from ((_leaf(value), state) for value in values)
        for split, children in self.best_splits(node, search):
            below = list(zip(children, self.right_values(children, node)))
            for trees, after in self._grown(below, state):
                for own in _as_computed_and_by_hand(split, children, self.rule):
                    yield AnswerNode("", own, trees), after


def _leaf(value: Any) -> AnswerNode:
    return AnswerNode("", value=None if value is None else AnswerNumber(float(value), ""))


def _as_answer(node: Node) -> AnswerNode:
    if not node.split:
        return _leaf(node.stats["value"])
    return AnswerNode("", node.split, tuple(map(_as_answer, node.children)))


def _as_computed_and_by_hand(
    split: SplitRule, children: list[Node], rule: ChoiceRule
) -> Iterator[SplitRule]:
    """In floats the midpoint of 0.1 and 0.7 is just under 0.4, which a row out of bag may be."""
    yield split
    if split.threshold is not None:
        column = rule.rows.columns[split.feature]
        below, above = ([column[row] for row in members(child.subset)] for child in children)
        by_hand = float((exactly(max(below)) + exactly(min(above))) / 2)
        if split.threshold != by_hand < min(above):
            yield split._replace(threshold=by_hand)
