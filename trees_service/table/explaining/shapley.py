"""Exact tree Shapley values, where an unknown feature follows both sides by their rows.

For a leaf, let r be the share of rows that pass its path's tests of a feature, and s be 1 if this
row does, else 0. The leaf gives feature i its value × (sᵢ − rᵢ) × ∫₀¹ ∏ⱼ (rⱼ + (sⱼ − rⱼ) t) dt,
over the other features j. That is a polynomial, which a few Gauss–Legendre points integrate
exactly. Products are built going down the tree and summed coming up, for a block of rows at once.
"""

from typing import Annotated, NamedTuple

import numpy as np

from trees_service.table.arrays import Bins, Floats, Integers, Outputs
from trees_service.table.compiled import helper, kernel, signed
from trees_service.table.core.model.trees import LEAF, Nodes, Trees
from trees_service.table.workers import Workers

_BLOCK = 128


class Path(NamedTuple):
    """From the root to the node in hand. Each array but the first two is indexed by depth."""

    points: Floats
    point_weights: Floats
    nodes: Integers
    earlier: Integers  # the last depth that the same feature led to; or 0
    shares: Floats  # r, for the feature that led here
    passes: Annotated[Floats, 2]  # s, likewise, for each row
    products: Annotated[Floats, 3]  # (depth, point, row)
    sums: Annotated[Floats, 3]  # over the leaves below, of value × product


class Cover(NamedTuple):
    """How the training rows spread over some trees."""

    shares: Floats  # of each node's parent's rows
    expected: Floats  # the trees' summed values, averaged over those rows

    @classmethod
    def of(cls, trees: Trees, counts: Floats) -> "Cover":
        parents, depths = trees.parents(), trees.nodes["depth"]
        both = np.bincount(parents, counts * (depths > 0), len(parents))
        shares = np.divide(counts, both[parents], np.ones(len(counts)), where=depths > 0)
        reach = shares.copy()
        for depth in range(2, depths.max() + 1):
            level = (depths == depth).nonzero()[0]
            reach[level] *= reach[parents[level]]
        return cls(shares, (reach * ~trees.splits()) @ trees.values)


def point_count(trees: Trees, features: int) -> int:
    return max((min(int(trees.nodes["depth"].max()), features) + 1) // 2, 1)


def work_for_a_row(trees: Trees, features: int) -> int:
    return len(trees.nodes) * (2 * point_count(trees, features) + len(trees.values.T))


def shapley_values(
    trees: Trees, cover: Cover, bins: Bins, weights: Outputs, workers: Workers
) -> Annotated[Floats, 2]:
    """Shape (features, rows), for the sum over trees and outputs of `weights` × value."""
    amounts, depths = np.zeros(bins.shape), int(trees.nodes["depth"].max()) + 1
    points, point_weights = np.polynomial.legendre.leggauss(point_count(trees, len(bins)))

    def add(rows: range) -> None:
        size = depths, len(points), _BLOCK
        path = Path(
            (points + 1) / 2,
            point_weights / 2,
            np.zeros(depths, np.int64),
            np.zeros(depths, np.int64),
            np.ones(depths),
            np.ones((depths, _BLOCK)),
            np.ones(size),
            np.zeros(size),
        )
        _add_amounts(trees, cover.shares, bins, weights, rows.start, rows.stop, amounts, path)

    work = bins.shape[1] * work_for_a_row(trees, len(bins))
    list(workers.map(add, workers.shares(bins.shape[1], work), work))
    return amounts


@helper
def _enter(path: Path, depth: int, nodes: Nodes, share: float, size: int) -> None:
    """Multiply in the test that leads to `depth`, in place of its feature's earlier ones."""
    feature, earlier = nodes[path.nodes[depth - 1]]["feature"], 0
    for above in range(1, depth):
        earlier = above if nodes[path.nodes[above - 1]]["feature"] == feature else earlier
    before = path.shares[earlier]
    path.earlier[depth], path.shares[depth] = earlier, before * share
    passed, passes, after = path.passes[earlier], path.passes[depth], before * share
    for row in range(size):
        passes[row] *= passed[row]
    for point, t in enumerate(path.points):
        old = before + (1 - before) * t
        if_passes, if_fails = (after + (1 - after) * t) / old, after * (1 - t) / old
        outer, products = path.products[depth - 1, point], path.products[depth, point]
        for row in range(size):
            factor = if_fails if passed[row] else share
            products[row] = outer[row] * (if_passes if passes[row] else factor)
        path.sums[depth, point, :size] = 0


@helper
def _leave(path: Path, depth: int, amounts: Floats) -> None:
    """Credit the feature that led to `depth`, less what its earlier test will be credited."""
    before, after = path.shares[path.earlier[depth]], path.shares[depth]
    passed, passes = path.passes[path.earlier[depth]], path.passes[depth]
    for point, t in enumerate(path.points):
        weight, old = path.point_weights[point], (1 - before) / (before + (1 - before) * t)
        if_passes = weight * ((1 - after) / (after + (1 - after) * t) - old)
        if_fails = weight * (-1 / (1 - t) - old)
        sums, outer = path.sums[depth, point], path.sums[depth - 1, point]
        for row in range(len(amounts)):
            amounts[row] += sums[row] * (if_passes if passes[row] else if_fails * passed[row])
            outer[row] += sums[row]


@helper
def _fill_leaf(path: Path, depth: int, values: Floats, weights: Outputs, rows: slice) -> None:
    for output in range(len(values)):
        own, value = weights[output, rows], values[output]
        for point in range(len(path.points)):
            sums, products = path.sums[depth, point], path.products[depth, point]
            for row in range(len(own)):
                sums[row] += value * own[row] * products[row]


@kernel
def _add_amounts(
    trees: Trees,
    shares: Floats,
    bins: Bins,
    weights: Outputs,
    start: int,
    stop: int,
    amounts: Annotated[Floats, 2],
    path: Path,
) -> None:
    for first in range(start, stop, _BLOCK):
        rows = slice(first, min(first + _BLOCK, stop))
        for root in trees.starts[:-1]:
            nodes, depth = trees.nodes[root:], signed(trees.nodes[root]["rule"] != LEAF)
            at = signed(nodes[0]["left"])
            while depth:
                parent, passes = nodes[path.nodes[depth - 1]], path.passes[depth]
                column, sides = bins[parent["feature"], rows], trees.sides[parent["rule"] :]
                path.nodes[depth], side = at, at - parent["left"]
                for row in range(len(column)):
                    passes[row] = sides[column[row]] == side
                _enter(path, depth, nodes, shares[root + at], len(column))
                if nodes[at]["rule"] != LEAF:
                    at, depth = signed(nodes[at]["left"]), depth + 1
                    continue
                _fill_leaf(path, depth, trees.values[root + at], weights, rows)
                while depth:  # up, until a right child is left to do
                    parent = nodes[path.nodes[depth - 1]]
                    _leave(path, depth, amounts[parent["feature"], rows])
                    if path.nodes[depth] == parent["left"]:
                        at = path.nodes[depth] + 1
                        break
                    depth -= 1
