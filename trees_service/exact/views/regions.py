"""What a model predicts away from its training rows: at many points, or over a whole slice."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trees_service.exact.contract.numbers import not_finite
from trees_service.protocol.errors import NumericOverflow

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Probes, Surface
    from trees_service.exact.engine.tree import Node

Floats = NDArray[np.float64]
# From each tree's predictions, shape (trees, points), to the model's after each tree.
Combine = Callable[[Floats], NDArray[Any]]


class Predictor:
    """Trees in flat arrays. An ensemble has `combine`; `start` is its value before any tree."""

    def __init__(
        self,
        roots: Sequence[Node],
        classifies: bool,
        combine: Combine | None = None,
        start: float | None = None,
    ) -> None:
        self._roots = [root for root in roots if root.stats["n"]]
        self._count = len(roots)
        self._classifies = classifies
        self._combine = combine
        self._start = start
        # Breadth first, so that a right child follows its sibling. A leaf leads to itself.
        self._nodes = nodes = list(roots)
        lefts = []
        for index, node in enumerate(nodes):
            lefts.append(len(nodes) if node.children else index)
            nodes += node.children
        self._lefts = np.array(lefts, np.intp)
        self._features = np.array([node.feature for node in nodes], np.intp)
        self._thresholds = np.array([n.threshold if n.children else np.inf for n in nodes])
        self._values = np.array([node.stats["value"] for node in nodes])

    def probes(self, points: Floats) -> Probes:
        leaves = self._leaves(points)
        if self._combine is None:
            stats = [node.stats for node in self._nodes]
            return {
                "values": _picked([record["value"] for record in stats], leaves[0]),
                "probabilities": _picked([record["probability"] for record in stats], leaves[0]),
                "leaves": _picked([node.id for node in self._nodes], leaves[0]),
            }
        probes: Probes = {"values": self._staged(leaves, "/probes")[-1].tolist()}
        if self._classifies:
            votes = self._values[leaves]
            probes["voteFractions"] = (
                votes.mean(axis=0).tolist() if self._roots else [None] * len(points)
            )
        return probes

    def surface(self, axes: list[int], at: list[float]) -> Surface:
        edges = self._edges(axes, at)
        shape = [len(cuts) + 1 for cuts in edges]
        # A cell includes its upper edge, so that edge stands for the whole cell.
        grid = np.empty((*shape, len(at)))
        grid[...] = at
        for axis, ticks in zip(axes, np.ix_(*([*cuts, np.inf] for cuts in edges))):
            grid[..., axis] = ticks
        leaves = self._leaves(grid.reshape(-1, len(at)))
        staged = self._staged(leaves, "/surface")
        steps = staged.reshape(len(staged), *shape).tolist()
        surface: Surface = {"edges": edges, "values": steps[-1]}
        if self._combine is not None:
            surface["steps"] = steps[: self._count]
            if self._classifies and self._roots:
                surface["voteFractions"] = self._values[leaves].mean(axis=0).reshape(shape).tolist()
        return surface

    def _leaves(self, points: Floats) -> NDArray[np.intp]:
        """The node that each point ends in, shape (trees, points)."""
        nodes = np.arange(self._count).repeat(len(points)).reshape(self._count, len(points))
        offsets = np.arange(len(points)) * points.shape[1]
        for _ in range(self._nodes[-1].depth if self._nodes else 0):
            values = points.take(self._features.take(nodes) + offsets)
            nodes = self._lefts.take(nodes) + (values > self._thresholds.take(nodes))
        return nodes

    @np.errstate(all="ignore")
    def _staged(self, leaves: NDArray[np.intp], path: str) -> NDArray[Any]:
        """The model's values after each tree; at least one row, even with no trees."""
        if not self._roots:
            return np.full((max(self._count, 1), leaves.shape[1]), self._start)
        values = self._values[leaves]
        staged = values if self._combine is None else self._combine(values)
        if not np.isfinite(staged).all():
            raise NumericOverflow(not_finite("Prediction"), path)
        return staged

    def _edges(self, axes: list[int], at: list[float]) -> list[list[float]]:
        """The thresholds on each axis of the splits that the slice can reach."""
        found: dict[int, set[float]] = {axis: set() for axis in axes}
        reached = list(self._roots)
        for node in reached:
            if node.children and node.feature in found:
                found[node.feature].add(node.threshold)
                reached += node.children
            elif node.children:
                reached.append(node.children[at[node.feature] > node.threshold])
        return [sorted(thresholds) for thresholds in found.values()]


def _picked(values: list[Any], indices: NDArray[np.intp]) -> list[Any]:
    picked: list[Any] = np.array(values, object).take(indices).tolist()
    return picked


def running_vote(votes: Floats) -> NDArray[Any]:
    counts = np.arange(1, len(votes) + 1)[:, None]
    return np.where(2 * votes.cumsum(axis=0) > counts, 1, 0)


def running_mean(values: Floats) -> Floats:
    counts = np.arange(1, len(values) + 1)[:, None]
    unanimous = np.logical_and.accumulate(values == values[0])
    means: Floats = np.where(unanimous, values[0], values.cumsum(axis=0) / counts)
    return means


def running_sum(baseline: float, rate: float) -> Combine:
    def combine(values: Floats) -> Floats:
        steps = rate * values
        steps[0] += baseline
        return steps.cumsum(axis=0)

    return combine
