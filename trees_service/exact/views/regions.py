"""What a model predicts away from its training rows: at many points, or over a whole slice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from trees_service.exact.contract.numbers import not_finite
from trees_service.exact.views.combination import TIED_VOTE, Combination
from trees_service.protocol.errors import NumericOverflow

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question
    from trees_service.exact.contract.replies import Probes, Surface
    from trees_service.exact.engine.node import Node

Floats = NDArray[np.float64]
Places = NDArray[np.intp]


class FlatTrees:
    """A question's trees in flat arrays. An ensemble has a `combination`."""

    def __init__(
        self, question: Question, roots: Sequence[Node], combination: Combination | None
    ) -> None:
        self._roots = [root for root in roots if root.subset]
        self._count = len(roots)
        self._classes, self._level_counts = question.classes, question.level_counts
        self._combination = combination
        # Breadth first, so that siblings lie together. A leaf leads to itself.
        self._nodes = nodes = list(roots)
        firsts = []
        for index, node in enumerate(nodes):
            firsts.append(len(nodes) if node.children else index)
            nodes += node.children
        splits = [node.split for node in nodes]
        self._firsts = np.array(firsts, np.intp)
        self._features = np.array([split.feature if split else 0 for split in splits], np.intp)
        self._thresholds = np.array(
            [split.threshold if split and not split.levels else np.inf for split in splits]
        )
        self._values = np.array([node.stats["value"] for node in nodes])
        # For each node and level, the branch that it takes; 0 where a threshold decides.
        self._routes = np.zeros((len(nodes), max(self._level_counts)), np.intp)
        for routes, split in zip(self._routes, splits) if self._routes.size else ():
            for branch, levels in enumerate(split.levels if split else ()):
                routes[list(levels)] = branch

    def probes(self, points: Floats) -> Probes:
        leaves = self._leaves(points)
        if self._combination is None:
            stats = [node.stats for node in self._nodes]
            return {
                "values": _picked([record["value"] for record in stats], leaves[0]),
                "probabilities": _picked([record["probability"] for record in stats], leaves[0]),
                "leaves": _picked([node.id for node in self._nodes], leaves[0]),
            }
        staged, more = self._staged(leaves, "/probes")
        if self._combination.kind == "majority" and not self._roots:
            more = {"voteFractions": np.full(len(points), None)}
        probes: Any = {"values": staged[-1], **more}
        return {key: values.tolist() for key, values in probes.items()}  # type: ignore[return-value]

    def edges(self, axes: list[int], at: Sequence[float]) -> list[list[float]]:
        """On each axis, the thresholds that the slice can reach; or one between each two levels."""
        found = {axis: {n - 0.5 for n in range(1, self._level_counts[axis])} for axis in axes}
        reached = list(self._roots)
        for node in reached:
            if node.split and node.split.feature in found:
                if node.split.threshold is not None:
                    found[node.split.feature].add(node.split.threshold)
                reached += node.children
            elif node.split:
                reached.append(node.children[node.split.branch(at)])
        return [sorted(thresholds) for thresholds in found.values()]

    def surface(self, axes: list[int], at: Sequence[float], edges: list[list[float]]) -> Surface:
        shape = [len(cuts) + 1 for cuts in edges]
        # A cell includes its upper edge, so that edge stands for the whole cell.
        ticks = [
            list[float](range(self._level_counts[axis])) or [*cuts, np.inf]
            for axis, cuts in zip(axes, edges)
        ]
        grid = np.empty((*shape, len(at)))
        grid[...] = at
        for axis, own in zip(axes, np.ix_(*ticks)):
            grid[..., axis] = own
        staged, more = self._staged(self._leaves(grid.reshape(-1, len(at))), "/surface")
        steps = staged.reshape(len(staged), *shape).tolist()
        surface: Any = {"edges": edges, "values": steps[-1]}
        if self._combination is not None:
            surface["steps"] = steps[: self._count]
        return surface | {key: own.reshape(shape).tolist() for key, own in more.items()}  # type: ignore[no-any-return]

    def _leaves(self, points: Floats) -> Places:
        """The node that each point ends in, shape (trees, points)."""
        nodes = np.arange(self._count).repeat(len(points)).reshape(self._count, len(points))
        offsets, most_levels = np.arange(len(points)) * points.shape[1], self._routes.shape[1]
        for _ in range(self._nodes[-1].depth if self._nodes else 0):
            values = points.take(self._features.take(nodes) + offsets)
            below = self._firsts.take(nodes) + (values > self._thresholds.take(nodes))
            if most_levels:
                levels = values.clip(0, most_levels - 1).astype(np.intp)
                below += self._routes.take(nodes * most_levels + levels)
            nodes = below
        return nodes

    @np.errstate(all="ignore")
    def _staged(self, leaves: Places, path: str) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
        """The model's values after each tree, in one row at least; and more about the last."""
        how = self._combination
        if self._roots:
            staged = self._values[leaves]
            staged, more = self._combined(staged, how) if how else (staged, {})
            if not np.isfinite(staged).all():
                raise NumericOverflow(not_finite("Prediction"), path)
        else:
            staged, more = np.full((max(self._count, 1), leaves.shape[1]), how and how.start), {}
        if how and how.kind == "logOdds":
            more = {"probabilities": 1 / (1 + np.exp(-staged[-1]))}
        return staged, more

    def _combined(
        self, values: NDArray[Any], how: Combination
    ) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
        if how.kind == "majority":
            votes = np.array([(values == own).cumsum(0, np.int8) for own in range(self._classes)])
            last = votes[1, -1] if self._classes == 2 else votes[:, -1].max(axis=0)
            return votes.argmax(axis=0), {"voteFractions": last / len(values)}
        if how.kind == "mean":
            means = values.cumsum(axis=0) / np.arange(1, len(values) + 1)[:, None]
            return np.where(np.logical_and.accumulate(values == values[0]), values[0], means), {}
        factors = np.array(how.factors)[:, None]
        if how.kind == "weightedVote":
            scores = (factors * (2 * values - 1)).cumsum(axis=0)
            scores[abs(scores) <= TIED_VOTE] = 0
            return np.where(scores > 0, 1, 0), {"scores": scores[-1]} if how.has_scores else {}
        steps = factors * values
        steps[0] += how.start
        return steps.cumsum(axis=0), {}


def _picked(values: list[Any], indices: Places) -> list[Any]:
    picked: list[Any] = np.array(values, object).take(indices).tolist()
    return picked
