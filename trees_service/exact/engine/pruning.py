"""Cost-complexity pruning: the subtree that minimises risk + alpha × leaves."""

from __future__ import annotations

import sys
from copy import copy
from math import ulp
from typing import TYPE_CHECKING, NamedTuple

from trees_service.exact.contract.numbers import finite
from trees_service.exact.contract.reasons import COLLAPSED
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.tree import Node, Tree

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import PruningStep

# Costs this close count as tied. It decides the choice only; no reported figure is rounded.
_TOLERANCE = 8 * sys.float_info.epsilon


class Pruned(NamedTuple):
    node: Node
    leaves: int
    risk: float  # per training row
    objective: float
    weakest_link: float  # the alpha at which the next split stops paying for itself


def leaf_risks(tree: Tree) -> dict[str, float]:
    """What each node would risk as a leaf, per training row."""
    nodes, rows = list(tree.root.walk()), tree.root.stats["n"]
    if not tree.settings.exact or tree.settings.classifies:
        return {node.id: node.stats["risk"] / rows for node in nodes}
    from trees_service.exact.engine.arithmetic import squared_errors

    # Rounded only once, so that true ties stay within the tolerance.
    errors = squared_errors(tree.criterion.targets[tree.number], [members(n.subset) for n in nodes])
    return {node.id: float(error / rows) for node, error in zip(nodes, errors)}


def prune(node: Node, alpha: float, risks: dict[str, float]) -> Pruned:
    """The best subtree under `node`, as a copy."""
    risk = risks[node.id]
    as_leaf = Pruned(node, 1, risk, risk + alpha, float("inf"))
    if not node.children:
        return as_leaf
    left, right = (prune(child, alpha, risks) for child in node.children)
    kept = finite(left.objective + right.objective, "Subtree cost")
    node = copy(node)
    if as_leaf.objective - kept <= _TOLERANCE * max(as_leaf.objective, kept):
        node.children, node.reason = (), COLLAPSED
        return as_leaf._replace(node=node)
    node.children = (left.node, right.node)
    leaves, subtree_risk = left.leaves + right.leaves, left.risk + right.risk
    link = min((risk - subtree_risk) / (leaves - 1), left.weakest_link, right.weakest_link)
    return Pruned(node, leaves, subtree_risk, kept, link)


def pruning_path(tree: Tree) -> list[PruningStep]:
    """Each distinct result of `prune` as alpha rises. Asking `prune` itself makes them agree."""
    if not tree.root.stats["n"]:
        return [{"alpha": 0.0, "leaves": 1, "risk": None, "collapsed": []}]
    risks = leaf_risks(tree)
    path: list[PruningStep] = []
    alpha = nudge = 0.0
    while not path or path[-1]["leaves"] > 1:
        pruned = prune(tree.root, alpha, risks)
        if not path or pruned.leaves < path[-1]["leaves"]:
            collapsed = [node.id for node in pruned.node.walk() if node.reason == COLLAPSED]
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
