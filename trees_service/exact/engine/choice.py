"""The one rule for a node: whether it stops, and which splits of it tie for best.

The grower takes the first of those splits, the grader accepts any, and `check` follows the one that
another program took.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trees_service.exact.contract import reasons
from trees_service.exact.engine.search import Search
from trees_service.exact.engine.splits import legal_cuts
from trees_service.protocol import lcg

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Settings
    from trees_service.exact.contract.split import SplitRule
    from trees_service.exact.engine.criterion import Criterion
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.rows import Rows


class ChoiceRule:
    """For one tree."""

    def __init__(self, rows: Rows, settings: Settings, criterion: Criterion) -> None:
        self.rows = rows
        self.settings = settings
        self.criterion = criterion

    def reason_to_stop(self, node: Node) -> str:
        """Why the node is a leaf without any search; empty if it is searched."""
        if not node.subset:
            return reasons.EMPTY_BRANCH if node.depth else reasons.EMPTY
        if reason := self.criterion.why_pure(node.subset, node.stats, self.settings.exact):
            return reason
        return self.limit_reached(node)

    def limit_reached(self, node: Node) -> str:
        if node.depth >= self.settings.max_depth:
            return reasons.DEPTH
        return reasons.TOO_FEW_ROWS if node.stats["n"] < 2 * self.settings.min_leaf else ""

    def draw_features(self, state: int) -> tuple[Sequence[int], int]:
        """All features, or the first few of a Fisher–Yates shuffle; and the next state."""
        features, count = range(len(self.rows.level_counts)), self.settings.drawn_features
        if not count:
            return features, state
        pool = list(features)
        for place in range(count):
            state = lcg.step(state)
            pick = place + lcg.below(state, len(pool) - place)
            pool[place], pool[pick] = pool[pick], pool[place]
        return sorted(pool[:count]), state

    def allows(self, split: SplitRule, subsets: list[int]) -> bool:
        """Whether a split whose branches get these rows is legal, however little it gains."""
        sizes = [rows.bit_count() for rows in subsets if rows or not split.is_multiway]
        is_large = len(sizes) > 1 and min(sizes) >= self.settings.min_leaf
        return is_large and not self.needs_more_ways(split)

    def needs_more_ways(self, split: SplitRule) -> bool:
        """Whether it puts several levels in one branch, where each should have its own."""
        return self.settings.multiway and any(len(own) > 1 for own in split.levels)

    def search(self, node: Node, features: Sequence[int]) -> Search:
        """With exact ties it is ranked at once. Otherwise `choose` ranks it, once measured."""
        rows, settings, key = self.rows, self.settings, (node.subset, *features)
        if (cuts := rows.known_cuts.get(key)) is None:
            cuts = legal_cuts(rows, node.subset, features, settings.min_leaf, settings.multiway)
            if settings.keeps_every_cut:
                rows.known_cuts[key] = cuts
        search = Search(self.criterion, node.subset, node.stats, features, cuts, node.reachable)
        if settings.exact and cuts:
            search.best = search.ranking().best()
            search.improves = search.ranking().sign(search.best[0]) > 0
        return search

    def choose(self, node: Node | None, search: Search) -> None:
        """Settle `best` and `improves`.

        `node` is for a rule that follows another tree. None is the root's search of all features.
        """
        if search.gains and not self.settings.exact:
            top = max(search.gains)
            search.best, search.improves = [search.gains.index(top)], top > 0
