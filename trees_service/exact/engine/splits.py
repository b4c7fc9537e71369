"""A split of a node, and all the splits that a node could take."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cache
from itertools import accumulate, combinations, groupby
from operator import add, attrgetter
from typing import Any, Self

from trees_service.exact.contract.split import SplitRule
from trees_service.exact.engine.rows import BITS, Rows, members

# For each feature whose levels a split above has parted: those that can still reach the node.
Reachable = Mapping[int, Sequence[int]]
# A cut's feature; its threshold and the values on either side of that, which levels lack; and two
# numbers by which its `Cuts` finds its rows.
Entry = tuple[int, Any, Any, Any, int, int]
_has_any = attrgetter("entries")


def by_cut(figures: Sequence[Any], ways: int) -> list[Any]:
    """For each cut, the sum of a figure over its sides. See `Cuts` for the order of those."""
    count = len(figures) // ways
    if ways == 2:
        return list(map(add, figures[:count], figures[count:]))
    return [sum(figures[cut::count]) for cut in range(count)]


class Sides(ABC):
    """Some sets of rows, over each of which a column can be summed."""

    ways = 1  # the sides of each split, if they are the sides of splits
    _masks: list[int] | None = None

    @abstractmethod
    def sums(self, values: Sequence[int]) -> list[int]:
        """For each side, the sum of its rows' values."""

    def masks(self) -> list[int]:
        if self._masks is None:
            self._masks = self.sums(BITS)
        return self._masks


class Subsets(Sides):
    def __init__(self, masks: list[int], ways: int = 1) -> None:
        self._masks, self.ways = masks, ways

    def sums(self, values: Sequence[int]) -> list[int]:
        return [sum(map(values.__getitem__, members(mask))) for mask in self.masks()]


class Cuts(Sides):
    """Legal splits of one node that are all of one kind, in the order that breaks their ties.

    Each has `ways` sides, none of them empty. The first sides of all the cuts come first, then all
    the second ones, and so on.
    """

    ways = 2
    entries: list[Entry]

    @abstractmethod
    def split(self, cut: int, reachable: Reachable) -> SplitRule: ...

    def only(self, cuts: Iterable[int]) -> Self:
        fewer = copy(self)
        fewer.entries, fewer._masks = [self.entries[cut] for cut in cuts], None
        return fewer


class Thresholds(Cuts):
    """A cut between each two neighbouring values, for some numeric features."""

    def __init__(
        self, rows: Rows, own: Sequence[int], features: Iterable[int], min_leaf: int
    ) -> None:
        self._size = len(own)
        order: list[int]
        self._order = order = []  # the node's rows, sorted by each feature in turn
        self.entries = entries = []
        for feature in features:
            column, start = rows.columns[feature], len(order)
            # Equal values stay in row order, so that of 0.0 and -0.0 the first is the one reported.
            ranked = sorted(own, key=column.__getitem__)
            lower = column[ranked[0]]
            for end, row in enumerate(ranked, start):
                if (upper := column[row]) != lower:
                    # Halving first cannot overflow. Between neighbouring floats there is no middle.
                    middle = lower / 2 + upper / 2
                    threshold = middle if lower <= middle < upper else lower
                    entries.append((feature, threshold, lower, upper, start, end))
                    lower = upper
            order += ranked
        if min_leaf > 1:
            most = len(own) - min_leaf
            self.entries = [cut for cut in entries if min_leaf <= cut[5] - cut[4] <= most]

    def sums(self, values: Sequence[int]) -> list[int]:
        running = [0, *accumulate(map(values.__getitem__, self._order))]
        total = running[self._size]
        lefts = [running[end] - running[start] for _, _, _, _, start, end in self.entries]
        return lefts + [total - left for left in lefts]

    def split(self, cut: int, reachable: Reachable) -> SplitRule:
        return SplitRule(*self.entries[cut][:2])


class _LevelCuts(Cuts):
    def __init__(self, rows: Rows, own: Sequence[int], feature: int) -> None:
        level_of = rows.columns[feature].__getitem__
        self._all_levels = range(rows.level_counts[feature])
        # The levels that the node has, and the rows of each.
        self._groups = {
            int(level): list(some) for level, some in groupby(sorted(own, key=level_of), level_of)
        }

    def _level_sums(self, values: Sequence[int]) -> list[int]:
        return [sum(map(values.__getitem__, some)) for some in self._groups.values()]


class LevelSets(_LevelCuts):
    """Every way to part one feature's levels in two. The set with fewer levels goes left."""

    def __init__(self, rows: Rows, own: Sequence[int], feature: int, min_leaf: int) -> None:
        super().__init__(rows, own, feature)
        self.entries = _set_entries(feature, len(self._groups))
        if min_leaf > 1:
            sizes, most = self.sums([1] * len(rows.ids)), len(own) - min_leaf
            self.entries = [cut for cut, n in zip(self.entries, sizes) if min_leaf <= n <= most]

    def sums(self, values: Sequence[int]) -> list[int]:
        of_sets = [0]
        for own in self._level_sums(values):
            of_sets += [total + own for total in of_sets]
        lefts, total = [of_sets[left] for _, _, _, _, left, _ in self.entries], of_sets[-1]
        return lefts + [total - left for left in lefts]

    def split(self, cut: int, reachable: Reachable) -> SplitRule:
        feature, _, _, _, left, _ = self.entries[cut]
        side_of = {level: 1 - (left >> place & 1) for place, level in enumerate(self._groups)}
        lead = sum(len(some) * (2 * side_of[level] - 1) for level, some in self._groups.items())
        # A level that the node lacks follows most of its rows.
        levels, larger = reachable.get(feature, self._all_levels), int(lead > 0)
        sets = (tuple(one for one in levels if side_of.get(one, larger) == side) for side in (0, 1))
        return SplitRule(feature, None, tuple(sets))


@cache
def _set_entries(feature: int, levels: int) -> list[Entry]:
    """Each has a mask of its left levels. Smaller sets come first, and equal halves only once."""
    return [
        (feature, None, None, None, sum(1 << level for level in some), 0)
        for size in range(1, levels // 2 + 1)
        for some in combinations(range(levels), size)
        if 2 * size < levels or some[0] == 0
    ]


class EachLevel(_LevelCuts):
    """The one split that gives each of a feature's levels a branch of its own."""

    def __init__(self, rows: Rows, own: Sequence[int], feature: int, min_leaf: int) -> None:
        super().__init__(rows, own, feature)
        self.ways = len(self._groups)
        is_legal = self.ways > 1 and min(map(len, self._groups.values())) >= min_leaf
        self.entries = [(feature, None, None, None, 0, 0)] * is_legal

    def sums(self, values: Sequence[int]) -> list[int]:
        return self._level_sums(values)

    def split(self, cut: int, reachable: Reachable) -> SplitRule:
        return SplitRule.multiway(self.entries[cut][0], len(self._all_levels))

    def spread(self, figures: Sequence[Any], empty: Any) -> list[Any]:
        """From a figure for each side to one for each level, with `empty` where it has no rows."""
        known = dict(zip(self._groups, figures))
        return [known.get(level, empty) for level in self._all_levels]


def legal_cuts(
    rows: Rows, subset: int, features: Sequence[int], min_leaf: int, multiway: bool
) -> list[Cuts]:
    """In the order of `features`. Neighbouring numeric features share one `Cuts`."""
    own = members(subset)
    found: list[Cuts] = []
    runs = groupby(features, rows.level_counts.__getitem__) if rows.has_levels else [(0, features)]
    for has_levels, some in runs if own else ():
        if has_levels:
            kind = EachLevel if multiway else LevelSets
            found += filter(_has_any, [kind(rows, own, feature, min_leaf) for feature in some])
        elif _has_any(cuts := Thresholds(rows, own, some, min_leaf)):
            found.append(cuts)
    return found
