"""The search for a node's split: every cut, measured and ranked."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

from trees_service.exact.contract.numbers import finite

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Split, Stats
    from trees_service.exact.engine.arithmetic import ExactGains
    from trees_service.exact.engine.criterion import Criterion
    from trees_service.exact.engine.rows import Rows

_INFINITY = float("inf")


class Search:
    """The cuts of one subset, and the measurements of their sides.

    Side 2i is the left of cut i and side 2i + 1 its right. `rank` drops the illegal cuts.
    """

    def __init__(self, rows: Rows, subset: int, parent: Stats, features: Sequence[int]) -> None:
        self.subset = subset
        self.parent = parent
        self.features = features
        self.cuts = rows.cuts(subset, features)
        self.sides = [side for cut in self.cuts for side in (cut[0], subset ^ cut[0])]
        self.summaries: list[float] = []
        self.risks: list[float] = []
        self.gains: list[float] = []
        self.best: int | None = None
        self.improves = False
        self.records: list[Split] | None = None  # kept by the tracer

    def rank(self, criterion: Criterion, min_leaf: int, exact_gains: ExactGains | None) -> None:
        """Choose the first best of the measured cuts. Raises if any, legal or not, overflowed."""
        size = self.parent["n"]
        if not sum(self.risks) < _INFINITY:
            for cut in range(len(self.cuts)):
                left, right = self.side_stats(criterion, cut, cut + 1)
                finite(left["risk"] + right["risk"], "Weighted child impurity")
        if min_leaf > 1:
            legal = [min_leaf <= side.bit_count() <= size - min_leaf for side in self.sides]
            self.cuts = list(compress(self.cuts, legal[::2]))
            self.sides = list(compress(self.sides, legal))
            self.summaries = list(compress(self.summaries, legal))
            self.risks = list(compress(self.risks, legal))
        if not self.cuts:
            return
        impurity, risks = self.parent["impurity"], iter(self.risks)
        self.gains = [impurity - (left + right) / size for left, right in zip(risks, risks)]
        merits, unsplit = (self.gains, 0) if exact_gains is None else self.exact_merits(exact_gains)
        top = max(merits)
        self.best, self.improves = merits.index(top), top > unsplit

    def exact_merits(self, exact_gains: ExactGains) -> tuple[Sequence[int], int]:
        """Integers in the order of the cuts' true gains, and the one for a gain of zero."""
        *merits, unsplit = exact_gains.merits(self.subset, [*self.sides[::2], 0])
        return merits, unsplit

    def side_stats(self, criterion: Criterion, start: int, stop: int) -> list[Stats]:
        """Left and right in turn, for the cuts from `start` up to `stop`."""
        span = slice(2 * start, 2 * stop)
        return criterion.stats(self.sides[span], self.summaries[span], self.risks[span])


def measure_all(criterion: Criterion, searches: list[tuple[int, Search]]) -> None:
    """Fill in the measurements of several searches, each given with its tree, in one batch."""
    jobs = [(tree, search.sides) for tree, search in searches if search.sides]
    summaries, risks = criterion.measure(jobs) if jobs else ([], [])
    start = 0
    for _, search in searches:
        stop = start + len(search.sides)
        search.summaries, search.risks = summaries[start:stop], risks[start:stop]
        start = stop
