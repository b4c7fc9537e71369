"""Cutting one grown tree back. Children come after their parents, which these loops rely on."""

from heapq import heappop, heappush

import numpy as np

from trees_service.table.arrays import Flags, Floats
from trees_service.table.core.model.trees import LEAF, Trees


def with_splits(tree: Trees, kept: Flags) -> Trees:
    """The tree with only these splits, which must include each one's parent."""
    reached = kept[tree.parents()]
    reached[0] = True
    places = reached.cumsum() - 1
    nodes = tree.nodes.copy()
    nodes["left"] = np.where(kept, places[nodes["left"]], places)
    nodes["rule"][~kept], nodes["feature"][~kept], nodes["gain"][~kept] = LEAF, 0, 0
    return Trees(nodes[reached], tree.values[reached], tree.sides, np.array([0, places[-1] + 1]))


def best_splits(tree: Trees, most_leaves: int) -> Flags:
    """Those that growing would make if it always split the leaf that gains most."""
    left, gains = tree.nodes["left"].tolist(), tree.nodes["gain"].tolist()
    kept, leaves = np.zeros(len(left), np.bool_), [(-gains[0], 0)]
    while len(leaves) < most_leaves and leaves[0][0] < 0:
        _, node = heappop(leaves)
        kept[node] = True
        for child in (left[node], left[node] + 1):
            heappush(leaves, (-gains[child], child))
    return kept


def collapsing_alphas(tree: Trees) -> Floats:
    """For each node, the cost of a leaf, per unit of weight, from which it is a leaf or gone.

    From the bottom up, a split takes into its group each group below it that gains more per split,
    since that group would outlast it. A group falls as one, at its mean gain.
    """
    left, gains = tree.nodes["left"].tolist(), tree.nodes["gain"].tolist()
    splits, alphas = tree.splits().nonzero()[0].tolist(), [0.0] * len(left)
    groups_from: dict[int, list[tuple[float, float, int]]] = {}  # heaps of (-mean, gain, splits)
    for node in reversed(splits):
        fewer, groups = sorted((groups_from.pop(left[node] + n, []) for n in (0, 1)), key=len)
        for group in fewer:
            heappush(groups, group)
        gain, count = gains[node], 1
        while groups and -groups[0][0] > gain / count:
            _, more_gain, more_splits = heappop(groups)
            gain, count = gain + more_gain, count + more_splits
        heappush(groups, (-gain / count, gain, count))
        alphas[node], groups_from[node] = gain / count, groups
    for node in splits:
        for child in (left[node], left[node] + 1):
            alphas[child] = min(alphas[child], alphas[node])
    per_row: Floats = np.array(alphas) / float(tree.nodes["weight"][0])
    return per_row
