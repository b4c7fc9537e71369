"""Ordering a node's splits as a hand calculation would, so that rounding decides nothing.

Every sum over a side is an exact integer. The gains are first worked out from those in floats,
which settles all but the close calls. Those are worked out again in decimals, with digits enough to
tell any two different gains apart.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from functools import lru_cache
from math import log

from trees_service.exact.engine.criterion import Criterion
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.splits import Cuts

_CLOSE = 1e-11  # gains in floats are good to some 1e-15 of their terms
# Logarithms and rounded statistics have no exact value. Gains that agree to this many digits tie.
_TIE_DIGITS = 40
_SPARE_DIGITS = 30
_FOR_LOGS = Context(_TIE_DIGITS + _SPARE_DIGITS)
_decimal_log = lru_cache(maxsize=4096)(_FOR_LOGS.ln)


class CutRanking:
    """A cut's place counts through all of `cuts`."""

    def __init__(self, criterion: Criterion, subset: int, cuts: list[Cuts]) -> None:
        self._criterion, self._cuts, rows = criterion, cuts, members(subset)
        statistics = criterion.statistics(rows) if cuts else []
        self._close = _CLOSE * (criterion.sensitivity(rows) if cuts else 1)
        self._scales = scales = [one.scale for one in statistics]
        self._totals = [sum(map(one.values.__getitem__, rows), one.start) for one in statistics]
        self._sums = [
            [
                [total + start for total in some.sums(values)] if start else some.sums(values)
                for values, _, start in statistics
            ]
            for some in cuts
        ]
        node = [total / scale for total, scale in zip(self._totals, scales)]
        self._best: list[int] = []
        self._rough: list[float] = []
        for some, sums in zip(cuts, self._sums):
            sides = [[total / scale for total in own] for own, scale in zip(sums, scales)]
            self._rough += criterion.gains(sides, node, some.ways, log)

    def best(self, places: Sequence[int] | None = None) -> list[int]:
        """All those that tie for the highest gain, among ascending `places` or among all."""
        if places is None:
            self._best = self._best or self.best(range(len(self._rough)))
            return self._best
        gains = list(map(self._rough.__getitem__, places))
        top = max(gains, default=0.0)
        least = top - self._close * (1 + abs(top))
        close = [place for place, gain in zip(places, gains) if gain >= least]
        if len(close) < 2:
            return close
        with localcontext(self._context()):
            precise = self._precise(close)
            highest = max(precise)
            floor = highest - self._tie() * (1 + abs(highest))
        return [place for place, gain in zip(close, precise) if gain >= floor]

    def sign(self, place: int) -> int:
        """Of that cut's gain: 1, 0 or -1."""
        if abs(rough := self._rough[place]) > self._close:
            return 1 if rough > 0 else -1
        with localcontext(self._context()):
            (gain,), tie = self._precise([place]), self._tie()
            return (gain > tie) - (gain < -tie)

    def ties_with(self, place: int) -> list[int]:
        """All the cuts that gain just as much as that one, itself included."""
        others: Sequence[int] = range(len(self._rough))
        tied = self.best()
        while place not in tied:
            others = [other for other in others if other not in tied]
            tied = self.best(others)
        return tied

    def leaders(self) -> list[int]:
        """Each feature's first best cut."""
        found, offset = [], 0
        for some in self._cuts:
            start = 0
            while start < len(some.entries):
                stop = bisect_left(some.entries, (some.entries[start][0] + 1,))
                found.append(self.best(range(offset + start, offset + stop))[0])
                start = stop
            offset += start
        return found

    def _digits(self) -> int:
        """Two different gains, as fractions over these scales, differ within so many digits."""
        if self._criterion.takes_logs or self._criterion.is_rounded():
            return _TIE_DIGITS
        bits = 2 * self._scales[0].bit_length() + 4 * self._scales[-1].bit_length()
        return _TIE_DIGITS + bits // 3

    def _context(self) -> Context:
        return Context(self._digits() + _SPARE_DIGITS)

    def _tie(self) -> Decimal:
        return Decimal(1).scaleb(-self._digits())

    def _precise(self, places: list[int]) -> list[Decimal]:
        scales = list(map(Decimal, self._scales))
        node = [total / scale for total, scale in zip(self._totals, scales)]
        gains, offset = list[Decimal](), 0
        for some, sums in zip(self._cuts, self._sums):
            count = len(some.entries)
            if cuts := places[bisect_left(places, offset) : bisect_left(places, offset + count)]:
                wanted = [way * count + cut - offset for way in range(some.ways) for cut in cuts]
                sides = [[own[side] / scale for side in wanted] for own, scale in zip(sums, scales)]
                gains += self._criterion.gains(sides, node, some.ways, _decimal_log)
            offset += count
        return gains
