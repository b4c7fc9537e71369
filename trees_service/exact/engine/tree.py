"""Growing trees by their choice rule, several at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trees_service.exact.contract import reasons
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.search import Search, measure_all
from trees_service.protocol.errors import NumericOverflow


class Tree:
    """`seed` starts the draws of features."""

    def __init__(self, rule: ChoiceRule, seed: int = 0) -> None:
        self.rule = rule
        self.root: Node
        self._state = seed
        self._waiting: list[Node] = []
        self._overflows: list[tuple[str, NumericOverflow]] = []

    def root_search(self) -> Search:
        """The root's search over all features, even if the root drew fewer or never looked."""
        search, features = self.root.search, range(len(self.rule.rows.level_counts))
        if search is None or len(search.features) < len(features):
            search = self._search(self.root, features)
            measure_all([search])
            self.rule.choose(None, search)
        return search

    def fitted(self) -> list[Any]:
        """What the tree predicts for each of its own rows."""
        values: list[Any] = [None] * len(self.rule.rows.ids)
        for leaf in self.root.leaves():
            for row in members(leaf.subset):
                values[row] = leaf.stats["value"]
        return values

    def plant(self) -> None:
        everything = self.rule.rows.everything
        try:
            stats = self.rule.criterion.stats_of(everything)
        except NumericOverflow as error:
            self._overflows.append(("root", error))
        else:
            self.root = Node("root", 0, everything, stats, {})
            self._waiting = [self.root]

    def next_searches(self) -> list[tuple[Tree, Node, Search]]:
        """The waiting nodes that can be searched now.

        Features are drawn depth first, so a tree that draws them offers one node at a time.
        """
        rule = self.rule
        ready: list[tuple[Tree, Node, Search]] = []
        while self._waiting and not (ready and rule.settings.drawn_features):
            node = self._waiting.pop()
            node.reason = rule.reason_to_stop(node)
            if not node.reason:
                features, self._state = rule.draw_features(self._state)
                try:
                    node.search = self._search(node, features)
                except NumericOverflow as error:
                    self._overflows.append((node.id, error))
                else:
                    ready.append((self, node, node.search))
        return ready

    def _search(self, node: Node, features: Sequence[int]) -> Search:
        rule = self.rule
        rule.criterion.check_range(rule.rows, node.subset, features)
        search = rule.search(node, features)
        if not rule.settings.keeps_every_cut and search.cuts:
            search.keep(search.ranking().leaders())
        return search

    def settle(self, node: Node, search: Search) -> None:
        """Split a node whose search has been measured, or make it a leaf."""
        self.rule.choose(node, search)
        if not search.improves:
            node.reason = reasons.NO_GAIN
            return
        node.split, subsets, stats = search.branches(search.best[0])
        node.reason, node.children = reasons.SPLIT, node.below(node.split, subsets, stats)
        self._waiting += node.children[::-1]

    def finish(self) -> None:
        if self._overflows:
            # The one that depth-first growth would have met first: ids sort that way.
            raise min(self._overflows, key=lambda overflow: overflow[0])[1]
        settings = self.rule.settings
        if settings.max_leaves or settings.min_gain:
            from trees_service.exact.engine.trimming import trimmed

            self.root = trimmed(self.root, self.rule)


def grow(trees: Sequence[Tree]) -> None:
    """Grow trees of one kind and one row count, measuring each round's cuts at once."""
    for tree in trees:
        tree.plant()
    while batch := [entry for tree in trees for entry in tree.next_searches()]:
        measure_all([search for _, _, search in batch])
        for tree, node, search in batch:
            tree.settle(node, search)
    for tree in trees:
        tree.finish()
