"""What a tree is fitted to, and how its nodes and splits are scored.

A criterion does two jobs. It measures sets of rows in floats, for the reply. It also gives the gain
as a formula over sums of integers, by which `ranking.py` orders splits without rounding.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from trees_service.exact.engine.splits import Sides, Subsets, by_cut

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats
    from trees_service.exact.engine.rationals import Rationals
    from trees_service.exact.engine.rows import Rows

# For each set of rows: whatever the criterion needs to write its record, and its risk.
Measurements = tuple[list[Any], list[float]]
Number = Any  # a float, or a Decimal of many digits
Log = Callable[[Number], Number]

# A figure that is this small a part of the terms that it came from is their rounding error.
ROUNDING = 1e-14
TIE_BITS = 133  # sums of rounded statistics that agree this far, to 40 digits, are equal


class SharedStats(dict[str, Any]):
    """A record that many sets of rows share, so that its JSON is worth keeping with it."""

    __slots__ = ("written",)

    def __init__(self, record: Stats) -> None:
        super().__init__(record)
        self.written = orjson.Fragment(orjson.dumps(record))


class Statistic(NamedTuple):
    """A sum over a set of rows, such as one class's weight, on which the gain depends."""

    values: Sequence[int]  # one for each row of the tree
    scale: int  # the size of the node's terms; sums are divided by it, so that floats hold them
    start: int = 0  # added to every sum


class Criterion(ABC):
    as_reference = False  # whether figures must have the reference script's last bits
    takes_logs = False
    weights: Rationals | None  # None if every row counts once

    @abstractmethod
    def measure(self, sides: Sides) -> Measurements:
        """Of sets of rows that are not empty."""

    @classmethod
    def measure_all(cls, jobs: list[tuple[Any, Sides]]) -> list[Measurements]:
        """For several trees at once. Each job starts with its tree's criterion."""
        return [criterion.measure(sides) for criterion, sides in jobs]

    def stats(self, masks: list[int], summaries: list[Any], risks: list[float]) -> list[Stats]:
        """The records of these measurements."""
        return summaries

    def empty_stats(self) -> Stats:
        stats: Stats = {
            "n": 0,
            "counts": None,
            "mean": None,
            "value": None,
            "probability": None,
            "impurity": 0,
            "risk": 0,
        }
        return stats | {"weight": 0} if self.weights else stats

    def stats_of(self, subset: int) -> Stats:
        if not subset:
            return self.empty_stats()
        return self.stats([subset], *self.measure(Subsets([subset])))[0]

    def empty_branch(self, parent: Stats) -> Stats:
        """A branch that no row takes predicts as its parent does."""
        stats = self.empty_stats()
        stats["value"], stats["probability"] = parent["value"], parent["probability"]
        return stats

    def check_range(self, rows: Rows, subset: int, features: Sequence[int]) -> None:  # noqa: B027
        """Raise NumericOverflow if a figure of some split of this node is too large for a float."""

    def figures(
        self, parent: Stats, measured: Measurements, ways: int
    ) -> tuple[list[float], list[float]]:
        """For each cut: its sides' impurity, weighted by their sizes; and its gain."""
        weight, impurity = weight_of(parent), parent["impurity"]
        weighted = [risk / weight for risk in by_cut(measured[1], ways)]
        gains = [impurity - after for after in weighted]
        return weighted, gains if self.as_reference else without_noise(gains, impurity)

    def rounding(self, parent: Stats, gain: float) -> float:
        """How far such a gain at this node may be from its true value."""
        return ROUNDING * parent["impurity"]

    def score(self, parent: Stats, subsets: list[int]) -> tuple[float, float, dict[str, float]]:
        """Of one split whose branches get these rows: its `figures` and its `terms`."""
        masks = [subset for subset in subsets if subset]
        measured = self.measure(Subsets(masks, len(masks)))
        (weighted,), (gain,) = self.figures(parent, measured, len(masks))
        return weighted, gain, self.terms(parent, self.stats(masks, *measured), weighted)

    def terms(self, parent: Stats, sides: Sequence[Stats], weighted: float) -> dict[str, float]:
        """More of a split's working, if its gain is not just the fall in impurity."""
        return {}

    def fall(self, parent: Stats, weighted: float, gain: float) -> float:
        """What a split gains for each unit of its node's weight, so that nodes can be compared."""
        return gain

    def exact_risks(self, subsets: list[int], stats: list[Stats]) -> list[float]:
        """Each node's risk as a share of the first one's weight, good to the last bit or two."""
        return [own["risk"] / weight_of(stats[0]) for own in stats]

    @abstractmethod
    def why_pure(self, subset: int, stats: Stats, exact: bool) -> str:
        """The reason to stop, if these rows all have one target."""

    @abstractmethod
    def statistics(self, rows: Sequence[int]) -> list[Statistic]:
        """Those of a node with these rows."""

    @abstractmethod
    def is_rounded(self) -> bool:
        """Whether the statistics themselves were rounded, after 77 digits."""

    @abstractmethod
    def gains(
        self, sides: list[list[Number]], node: list[Number], ways: int, log: Log
    ) -> list[Number]:
        """Each cut's gain, up to a positive factor, from each statistic's scaled sums."""

    def sensitivity(self, rows: Sequence[int]) -> float:
        """How much `gains` may magnify the rounding of its inputs, at a node with these rows."""
        return 1.0


def weight_of(stats: Stats) -> float:
    return stats.get("weight", stats["n"])


def without_noise(gains: list[float], size: float) -> list[float]:
    """So that a gain that is truly zero is shown as zero."""
    return [gain if abs(gain) > ROUNDING * size else 0.0 for gain in gains]
