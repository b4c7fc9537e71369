"""A student's tree laid over the rows: each node with the rows that their own splits send it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from trees_service.exact.contract.answers import AnswerNode
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.search import Search
from trees_service.exact.engine.trimming import SAME_GAIN, is_small, worth_of
from trees_service.exact.grading.key import TreeKey


class Visit:
    def __init__(self, given: AnswerNode, node: Node, values: list[Any], state: int) -> None:
        self.given = given
        self.node = node
        self.values = values  # what a leaf here may hold
        self.state = state  # of the draws of features, before this node's
        self.search: Search | None = None
        self.children: list[Visit] = []
        self.is_surplus = False  # whether it lies below a split that should not be there
        self.may_stop = True  # whether a leaf is right here
        self.trimmed_by = ""  # the setting that removes the student's split here, if one does

    @property
    def may_split(self) -> bool:
        return bool(self.search and self.search.improves)

    def walk(self) -> Iterator[Visit]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list[Visit]:
        return [visit for visit in self.walk() if not visit.children]

    def leaf_for(self, point: Sequence[float]) -> Visit:
        visit = self
        while visit.given.split:
            visit = visit.children[visit.given.split.branch(point)]
        return visit


def visited(key: TreeKey, given: AnswerNode) -> Visit:
    root = Visit(given, key.root, [] if given.split else key.right_values([key.root])[0], key.seed)
    _descend(key, root)
    if key.rule.settings.max_leaves:
        _apply_leaf_limit(key, root)
    if key.rule.settings.min_gain:
        _apply_least_gain(key, root)
    return root


def _descend(key: TreeKey, visit: Visit) -> int:
    """Returns the state of the draws after this subtree."""
    given, node, state = visit.given, visit.node, visit.state
    if not visit.is_surplus:
        visit.search, state = key.search(node, state)
    if given.split:
        subsets = key.rule.rows.parted(node.subset, given.split)
        children = key.children(node, given.split, subsets)
        is_surplus = not visit.may_split or node.subset in subsets
        has_leaf = not all(own.split for own in given.children)
        leaf_values = key.right_values(children, node) if has_leaf else [[] for _ in children]
        for own, child, values in zip(given.children, children, leaf_values):
            visit.children.append(below := Visit(own, child, values, state))
            below.is_surplus = is_surplus
            state = _descend(key, below)
    elif visit.may_split:
        # A leaf may stand for a subtree whose leaves all agree, if it takes its class.
        values = visit.values if key.classifies else []
        agreeing = {one: key.subtree_agrees(node, one, visit.state) for one in values}
        if agreed := [value for value, after in agreeing.items() if after is not None]:
            visit.values, state = agreed, agreeing[agreed[0]] or 0
        elif key.rule.settings.max_leaves and key.rule.settings.drawn_features:
            state = key.first_subtree(node, visit.state)[2]  # it is grown before it is cut back
        visit.may_stop = bool(agreed)
    return state


def _apply_leaf_limit(key: TreeKey, root: Visit) -> None:
    """Open the leaves in the order of their gains, taking the student's side of each tie."""

    def worth(visit: Visit) -> float:
        if not (visit.search and visit.may_split):
            return 0.0
        return worth_of(visit.node, key.rule, *key.best_figures(visit.search))

    def below(visit: Visit) -> list[Visit]:
        """The student's children; or under their leaf, leaves like it."""
        if visit.children:
            return visit.children
        _, children = next(key.best_splits(visit.node, visit.search))
        visits = [
            Visit(visit.given, child, values, visit.state)
            for child, values in zip(children, key.right_values(children, visit.node))
        ]
        for child in visits:
            child.search, _ = key.search(child.node, child.state)
        return visits

    standing = {visit: visit for visit in root.leaves()}  # the student's leaf above each node
    for visit in root.walk():
        visit.may_stop = True
        visit.trimmed_by = "maxLeaves" if visit.children and visit.may_split else ""
    leaves, room = [root], key.rule.settings.max_leaves - 1
    while fitting := [one for one in leaves if one.may_split and len(below(one)) - 1 <= room]:
        least = max(map(worth, fitting)) * (1 - SAME_GAIN)
        # Of the student's own, the one whose children gain least cannot crowd out the others.
        tied = [one for one in fitting if worth(one) >= least]
        visit = min(tied, key=lambda one: (not one.children, max(map(worth, below(one)))))
        leaves.remove(visit)
        visit.trimmed_by, children = "", below(visit)
        if not visit.children:
            leaf = standing[visit]
            said = leaf.given.value and leaf.given.value.value
            if not (key.classifies and all(said in child.values for child in children)):
                leaf.may_stop = False
                continue
            standing |= dict.fromkeys(children, leaf)
        leaves, room = leaves + children, room - len(children) + 1


def _apply_least_gain(key: TreeKey, visit: Visit) -> bool:
    """Returns whether `minGain` may remove all of this subtree."""
    if not visit.children:
        is_gone = visit.may_stop or key.may_be_removed(visit.node)
        visit.may_stop = is_gone
        return is_gone
    below = [_apply_least_gain(key, child) for child in visit.children]
    if not (visit.search and visit.may_split):
        return True
    if is_gone := all(below) and is_small(visit.node, key.rule, key.best_figures(visit.search)[1]):
        visit.trimmed_by = visit.trimmed_by or "minGain"
    return is_gone
