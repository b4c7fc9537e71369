"""Cost-complexity pruning: the subtree that minimises risk + alpha × leaves."""

from __future__ import annotations

import sys
from copy import copy
from math import ulp
from typing import TYPE_CHECKING, NamedTuple

from trees_service.exact.numbers import finite
from trees_service.exact.tree import Node

if TYPE_CHECKING:
    from trees_service.exact.replies import PruningStep

_COLLAPSED = "Collapsed by cost complexity (ties prefer fewer leaves)."
# Costs this close count as tied. It decides the choice only; no reported figure is rounded.
_TOLERANCE = 8 * sys.float_info.epsilon


class Pruned(NamedTuple):
    node: Node
    leaves: int
    risk: float  # per training row
    objective: float
    weakest_link: float  # the alpha at which the next split stops paying for itself


def prune(node: Node, alpha: float, rows: int) -> Pruned:
    """The best subtree under `node`, as a copy, in a tree that was grown on `rows` rows."""
    risk = node.stats["risk"] / rows
    as_leaf = Pruned(node, 1, risk, risk + alpha, float("inf"))
    if not node.children:
        return as_leaf
    left, right = (prune(child, alpha, rows) for child in node.children)
    kept = finite(left.objective + right.objective, "Subtree cost")
    node = copy(node)
    if as_leaf.objective - kept <= _TOLERANCE * max(as_leaf.objective, kept):
        node.children, node.reason = (), _COLLAPSED
        return as_leaf._replace(node=node)
    node.children = (left.node, right.node)
    leaves, subtree_risk = left.leaves + right.leaves, left.risk + right.risk
    link = min((risk - subtree_risk) / (leaves - 1), left.weakest_link, right.weakest_link)
    return Pruned(node, leaves, subtree_risk, kept, link)


def pruning_path(root: Node) -> list[PruningStep]:
    """Each distinct result of `prune` as alpha rises. Asking `prune` itself makes them agree."""
    rows = root.stats["n"]
    if not rows:
        return [{"alpha": 0.0, "leaves": 1, "risk": None, "collapsed": []}]
    path: list[PruningStep] = []
    alpha = nudge = 0.0
    while not path or path[-1]["leaves"] > 1:
        pruned = prune(root, alpha, rows)
        if not path or pruned.leaves < path[-1]["leaves"]:
            collapsed = [node.id for node in pruned.node.walk() if node.reason == _COLLAPSED]
            path.append(
                {
                    "alpha": alpha,
                    "leaves": pruned.leaves,
                    "risk": pruned.risk,
                    "collapsed": collapsed,
                }
            )
            nudge = 0.0
        # Rounding can leave the weakest link standing at its own alpha: then creep upwards.
        nudge = max(2 * nudge, ulp(alpha))
        alpha = max(pruned.weakest_link, alpha + nudge)
    return path
