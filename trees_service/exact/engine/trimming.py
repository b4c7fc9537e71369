"""Cutting a grown tree back to `maxLeaves`, or to the splits that gain at least `minGain`."""

from __future__ import annotations

from collections.abc import Container
from copy import copy
from typing import TYPE_CHECKING

from trees_service.exact.contract import reasons
from trees_service.exact.engine.criterion import weight_of

if TYPE_CHECKING:
    from trees_service.exact.engine.choice import ChoiceRule
    from trees_service.exact.engine.node import Node

# Gains of different nodes are compared as they are reported. This close, they are equal.
SAME_GAIN = 1e-11


def trimmed(root: Node, rule: ChoiceRule) -> Node:
    if rule.settings.max_leaves:
        root = cut_back(root, _unopened(root, rule), reasons.LEAF_LIMIT)
    if rule.settings.min_gain:
        weak = {node.id for node in root.walk() if _is_weak(node, rule)}
        root = cut_back(root, weak, reasons.SMALL_GAIN)
    return root


def cut_back(node: Node, leaves: Container[str], reason: str) -> Node:
    """A copy in which the splits with these ids are leaves."""
    if not node.children:
        return node
    node = copy(node)
    if node.id in leaves:
        node.split, node.children, node.reason = None, (), reason
    node.children = [cut_back(child, leaves, reason) for child in node.children]
    return node


def worth_of(node: Node, rule: ChoiceRule, weighted: float, gain: float) -> float:
    """What a split of this node gains for the whole tree."""
    return weight_of(node.stats) * rule.criterion.fall(node.stats, weighted, gain)


def _unopened(root: Node, rule: ChoiceRule) -> set[str]:
    """The leaf that gains most is split first; of equals, the leftmost."""
    worth = {n.id: worth_of(n, rule, *n.taken()) for n in root.walk() if n.children}
    leaves, most = [root], rule.settings.max_leaves
    while fitting := [n for n in leaves if 0 < len(n.children) <= most - len(leaves) + 1]:
        least = max(worth[node.id] for node in fitting)
        least -= SAME_GAIN * abs(least)
        place = leaves.index(next(node for node in fitting if worth[node.id] >= least))
        leaves[place : place + 1] = leaves[place].children
    return {node.id for node in leaves}


def _is_weak(node: Node, rule: ChoiceRule) -> bool:
    """A split goes only once all those below it have gone."""
    return all(is_small(one, rule, one.taken()[1]) for one in node.walk() if one.children)


def is_small(node: Node, rule: ChoiceRule, gain: float) -> bool:
    """Whether a split of this node gains less than `minGain`, by more than rounding."""
    return gain + rule.criterion.rounding(node.stats, gain) < rule.settings.min_gain
