"""The search for one node's split: its legal cuts, their figures, and which of them are best."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from trees_service.exact.engine.splits import Cuts, EachLevel, Reachable

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats
    from trees_service.exact.contract.split import SplitRule
    from trees_service.exact.engine.criterion import Criterion, Measurements
    from trees_service.exact.engine.ranking import CutRanking


class Search:
    """A cut's place counts through all of `cuts`, and is its index in `gains` and `weighted`."""

    def __init__(
        self,
        criterion: Criterion,
        subset: int,
        parent: Stats,
        features: Sequence[int],
        cuts: list[Cuts],
        reachable: Reachable,
    ) -> None:
        self.criterion = criterion
        self.subset = subset
        self.parent = parent
        self.features = features
        self.cuts = cuts
        self.reachable = reachable
        # Set by the choice rule.
        self.best: list[int] = []  # all the cuts that tie for the highest gain
        self.improves = False  # whether that gain is positive
        # Set by `measure_all`.
        self.measured: list[Measurements] = []  # of the sides of each of `cuts`
        self.weighted: list[float] = []
        self.gains: list[float] = []
        self.written: Any = None  # kept by the tracer
        self._ranking: CutRanking | None = None

    def ranking(self) -> CutRanking:
        if self._ranking is None:
            from trees_service.exact.engine.ranking import CutRanking

            self._ranking = CutRanking(self.criterion, self.subset, self.cuts)
        return self._ranking

    def keep(self, places: list[int]) -> None:
        """Drop all but these cuts, which are ascending, before anything is measured."""
        kept, offset = [], 0
        for some in self.cuts:
            count = len(some.entries)
            if own := [place - offset for place in places if 0 <= place - offset < count]:
                kept.append(some.only(own))
            offset += count
        renumbered = {place: number for number, place in enumerate(places)}
        self.best = [renumbered[place] for place in self.best if place in renumbered]
        self.cuts, self._ranking = kept, None

    def locate(self, place: int) -> tuple[int, int]:
        """Which of `cuts` holds it, and where."""
        number = 0
        while place >= (count := len(self.cuts[number].entries)):
            number, place = number + 1, place - count
        return number, place

    def split(self, place: int) -> SplitRule:
        number, cut = self.locate(place)
        return self.cuts[number].split(cut, self.reachable)

    def subsets(self, place: int) -> list[int]:
        """The rows of each of a cut's branches."""
        number, cut = self.locate(place)
        some = self.cuts[number]
        masks = some.masks()[cut :: len(some.entries)]
        return some.spread(masks, 0) if isinstance(some, EachLevel) else masks

    def is_same(self, place: int, split: SplitRule, subsets: list[int]) -> bool:
        """Whether a cut parts the rows as `split` does, and by the same feature."""
        number, cut = self.locate(place)
        return bool(self.cuts[number].entries[cut][0] == split.feature) and (
            set(self.subsets(place)) - {0} == set(subsets) - {0}
        )

    def branches(self, place: int) -> tuple[SplitRule, list[int], list[Stats]]:
        """A measured cut as a split, with the rows and the record of each of its branches."""
        number, cut = self.locate(place)
        some, (summaries, risks) = self.cuts[number], self.measured[number]
        sides = slice(cut, None, len(some.entries))
        split, masks = some.split(cut, self.reachable), some.masks()[sides]
        stats = self.criterion.stats(masks, summaries[sides], risks[sides])
        if isinstance(some, EachLevel):
            empty = self.criterion.empty_branch(self.parent)
            return split, some.spread(masks, 0), some.spread(stats, empty)
        return split, masks, stats


def measure_all(searches: Sequence[Search]) -> None:
    """Fill in the figures of several searches, perhaps of several trees, in one batch."""
    jobs = [(search.criterion, some) for search in searches for some in search.cuts]
    measurements = iter(searches[0].criterion.measure_all(jobs) if jobs else ())  # type: ignore[arg-type]
    for search in searches:
        for some, measured in zip(search.cuts, measurements):
            weighted, gains = search.criterion.figures(search.parent, measured, some.ways)
            search.measured.append(measured)
            search.weighted += weighted
            search.gains += gains
