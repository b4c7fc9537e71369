"""The rows of one tree. A subset of them is a bit mask, in which bit i stands for row i."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

from trees_service.exact.contract.split import SplitRule
from trees_service.protocol import limits

Point = Sequence[float]  # a row's features; a level is given by its place among its column's

_NUMBERS = list(range(limits.NAMED_ROWS))
BITS = [1 << row for row in _NUMBERS]
_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")


class Rows:
    """Ids and features. Targets are kept apart, because boosting changes them at every stage."""

    def __init__(
        self,
        ids: list[str],
        source_ids: list[str],
        points: Sequence[Point],
        level_counts: Sequence[int],
    ) -> None:
        self.ids = ids
        self.source_of = dict(zip(ids, source_ids)).__getitem__
        self.points = points
        self.columns = list(zip(*points))
        self.level_counts = level_counts  # for each feature; 0 if it holds numbers
        self.has_levels = any(level_counts)
        self.known_cuts: dict[Any, Any] = {}  # boosting's stages meet the same nodes again
        self.everything = (1 << len(ids)) - 1

    def parted(self, subset: int, split: SplitRule) -> list[int]:
        """The rows of each branch."""
        subsets = [0] * (len(split.levels) or 2)
        for row in members(subset):
            subsets[split.branch(self.points[row])] |= BITS[row]
        return subsets


@lru_cache(maxsize=512)  # a node's rows are wanted several times, and recur from stage to stage
def members(subset: int) -> tuple[int, ...]:
    """The row numbers in a subset, ascending."""
    return tuple(compress(_NUMBERS, bin(subset)[:1:-1].encode().translate(_DIGITS_TO_FLAGS)))
