"""The search for a node's split: every cut, measured and ranked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from trees_service.exact.numbers import finite

if TYPE_CHECKING:
    from trees_service.exact.arithmetic import Referee
    from trees_service.exact.meter import Meter
    from trees_service.exact.replies import Split, Stats
    from trees_service.exact.rows import Rows

_INFINITY = float("inf")


class Search:
    """The cuts of one subset. Side i is the left of cut i, and side i + len(cuts) its right."""

    __slots__ = (
        "best",
        "cuts",
        "features",
        "gains",
        "improves",
        "legal",
        "parent",
        "records",
        "risks",
        "sides",
        "subset",
        "summaries",
    )

    def __init__(self, rows: Rows, subset: int, parent: Stats, features: Sequence[int]) -> None:
        self.subset = subset
        self.parent = parent
        self.features = features
        self.cuts = rows.cuts(subset, features)
        lefts = [cut[0] for cut in self.cuts]
        self.sides = lefts + [subset ^ left for left in lefts]
        self.summaries: list[float] = []
        self.risks: list[float] = []
        self.legal: Sequence[int] = ()  # the cuts that leave enough rows on both sides
        self.gains: list[float] = []  # one for each legal cut
        self.best: int | None = None  # a position in `legal`
        self.improves = False
        self.records: list[Split] | None = None  # kept by the tracer

    def rank(self, meter: Meter, min_leaf: int, referee: Referee | None) -> None:
        """Choose the first best of the measured cuts. Raises if any, legal or not, overflowed."""
        size, count, risks = self.parent["n"], len(self.cuts), self.risks
        if not sum(risks) < _INFINITY:
            for cut in range(count):
                left, right = self.side_stats(meter, cut)
                finite(left["risk"] + right["risk"], "Weighted child impurity")
        self.legal = range(count)
        if min_leaf > 1:
            sides, most = self.sides, size - min_leaf
            self.legal = [cut for cut in self.legal if min_leaf <= sides[cut].bit_count() <= most]
        if not self.legal:
            return
        impurity = self.parent["impurity"]
        self.gains = [impurity - (risks[cut] + risks[cut + count]) / size for cut in self.legal]
        merits, unsplit = (self.gains, 0) if referee is None else self.exact_merits(referee)
        top = max(merits)
        self.best, self.improves = merits.index(top), top > unsplit

    def exact_merits(self, referee: Referee) -> tuple[Sequence[int], int]:
        """Integers in the order of the legal cuts' true gains, and the one for a gain of zero."""
        *merits, unsplit = referee.merits(self.subset, [*(self.sides[c] for c in self.legal), 0])
        return merits, unsplit

    def side_stats(self, meter: Meter, cut: int) -> tuple[Stats, Stats]:
        size, other = self.sides[cut].bit_count(), cut + len(self.cuts)
        return (
            meter.stats(size, self.summaries[cut], self.risks[cut]),
            meter.stats(self.parent["n"] - size, self.summaries[other], self.risks[other]),
        )


def measure_all(meter: Meter, searches: list[tuple[int, Search]]) -> None:
    """Fill in the readings of several searches, each given with its tree, in one batch."""
    jobs = [(tree, search.sides) for tree, search in searches if search.sides]
    summaries, risks = meter.measure(jobs) if jobs else ([], [])
    start = 0
    for _, search in searches:
        stop = start + len(search.sides)
        search.summaries, search.risks = summaries[start:stop], risks[start:stop]
        start = stop
