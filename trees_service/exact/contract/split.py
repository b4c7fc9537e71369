"""The test at a node, in a grown tree or in a student's."""

from collections.abc import Sequence
from typing import NamedTuple


class SplitRule(NamedTuple):
    """Rows go left if their number is at or below `threshold`; or else they go by `levels`."""

    feature: int
    threshold: float | None
    levels: tuple[tuple[int, ...], ...] = ()  # for each branch, by their places in the column's
    is_multiway: bool = False

    @classmethod
    def multiway(cls, feature: int, levels: int) -> "SplitRule":
        return cls(feature, None, tuple((level,) for level in range(levels)), True)

    def branch(self, point: Sequence[float]) -> int:
        if self.threshold is not None:
            return point[self.feature] > self.threshold
        return next(place for place, own in enumerate(self.levels) if point[self.feature] in own)

    def child_ids(self, parent: str) -> list[str]:
        """A node's id spells its path: root, rootL, rootLR; and root.2 for a second branch."""
        if self.is_multiway:
            return [f"{parent}.{number}" for number in range(1, len(self.levels) + 1)]
        return [parent + "L", parent + "R"]
