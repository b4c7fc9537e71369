"""Cost-complexity pruning: the subtree that minimises risk + alpha × leaves."""

from __future__ import annotations

import sys
from math import inf, ulp
from typing import TYPE_CHECKING, NamedTuple

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.criterion import weight_of

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import PruningStep
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.tree import Tree

# Costs this close count as tied. It decides the choice only; no reported figure is rounded.
_TOLERANCE = 8 * sys.float_info.epsilon


class Pruned(NamedTuple):
    collapsed: list[str]  # the ids of the splits that become leaves
    leaves: int
    risk: float  # per training row
    objective: float
    weakest_link: float  # the alpha at which the next split stops paying for itself


def leaf_risks(tree: Tree) -> dict[str, float]:
    """What each node would risk as a leaf, per training row."""
    nodes = list(tree.root.walk())
    if not tree.rule.settings.exact:
        return {node.id: node.stats["risk"] / weight_of(tree.root.stats) for node in nodes}
    # Rounded only once, so that true ties stay within the tolerance.
    risks = tree.rule.criterion.exact_risks([n.subset for n in nodes], [n.stats for n in nodes])
    return {node.id: risk for node, risk in zip(nodes, risks)}


def prune(node: Node, alpha: float, risks: dict[str, float]) -> Pruned:
    """The best subtree under `node`."""
    risk = risks[node.id]
    cost = risk + alpha
    collapsed, leaves, link = list[str](), 0, inf
    subtree_risk = kept = -0.0  # the one start that changes no sum, not even of negative zeros
    for child in node.children:
        if child.children:
            below = prune(child, alpha, risks)
            collapsed += below.collapsed
            leaves, subtree_risk = leaves + below.leaves, subtree_risk + below.risk
            kept, link = kept + below.objective, min(link, below.weakest_link)
        else:
            own = risks[child.id]
            leaves, subtree_risk, kept = leaves + 1, subtree_risk + own, kept + (own + alpha)
    if not leaves or cost - finite(kept, "Subtree cost") <= _TOLERANCE * max(cost, kept):
        return Pruned([node.id] if leaves else [], 1, risk, cost, inf)
    link = min((risk - subtree_risk) / (leaves - 1), link)
    return Pruned(collapsed, leaves, subtree_risk, kept, link)


def pruning_path(tree: Tree) -> list[PruningStep]:
    """Each distinct result of `prune` as alpha rises. Asking `prune` itself makes them agree."""
    if not tree.root.stats["n"]:
        return [{"alpha": 0.0, "leaves": 1, "risk": None, "collapsed": []}]
    risks = leaf_risks(tree)
    path: list[PruningStep] = []
    alpha = nudge = 0.0
    while not path or path[-1]["leaves"] > 1:
        collapsed, leaves, risk, _, weakest_link = prune(tree.root, alpha, risks)
        if not path or leaves < path[-1]["leaves"]:
            path.append({"alpha": alpha, "leaves": leaves, "risk": risk, "collapsed": collapsed})
            nudge = 0.0
        # Rounding can leave the weakest link standing at its own alpha: then creep upwards.
        nudge = max(2 * nudge, ulp(alpha))
        alpha = max(weakest_link, alpha + nudge)
    return path
