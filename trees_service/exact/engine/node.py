"""A node of a tree, with any number of branches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats
    from trees_service.exact.contract.split import SplitRule
    from trees_service.exact.engine.rows import Point
    from trees_service.exact.engine.search import Search
    from trees_service.exact.engine.splits import Reachable


class Node:
    """A subset of rows. It is a leaf unless it has a `split`, and a child for each branch."""

    __slots__ = (
        "children",
        "depth",
        "id",
        "reachable",
        "reason",
        "search",
        "split",
        "stats",
        "subset",
    )

    def __init__(
        self, node_id: str, depth: int, subset: int, stats: Stats, reachable: Reachable
    ) -> None:
        self.id = node_id
        self.depth = depth
        self.subset = subset
        self.stats = stats
        self.reachable = reachable
        self.reason = ""
        self.search: Search | None = None
        self.split: SplitRule | None = None
        self.children: Sequence[Node] = ()

    def below(self, split: SplitRule, subsets: Sequence[int], stats: Sequence[Stats]) -> list[Node]:
        """The children that this split would give it."""
        depths, reachable = repeat(self.depth + 1), repeat(self.reachable)
        children = list(map(Node, split.child_ids(self.id), depths, subsets, stats, reachable))
        for child, levels in zip(children, split.levels):
            child.reachable = {**self.reachable, split.feature: levels}
        return children

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first and left before right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    def leaves(self) -> list[Node]:
        return [node for node in self.walk() if not node.children]

    def leaves_for(self, points: Sequence[Point]) -> list[Node]:
        found = []
        for point in points:
            node = self
            while split := node.split:
                node = node.children[split.branch(point)]
            found.append(node)
        return found

    def taken(self) -> tuple[float, float]:
        """Of a split node: its sides' weighted impurity, and its gain."""
        assert self.search
        return self.search.weighted[self.search.best[0]], self.search.gains[self.search.best[0]]
