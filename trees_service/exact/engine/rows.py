"""The rows of one tree, and the ways to cut a subset of them.

A subset is a bit mask: bit i stands for row i.
"""

from collections.abc import Sequence

# The rows at or below the cut, the feature, and the two neighbouring values that it lies between.
Cut = tuple[int, int, float, float]


def threshold(lower: float, upper: float) -> float:
    """The midpoint, or `lower` where no float lies between the two. Halving first is safe."""
    middle = lower / 2 + upper / 2
    return middle if lower <= middle < upper else lower


class Rows:
    """Ids and features. Targets are kept apart, because boosting changes them at every stage."""

    def __init__(self, ids: list[str], source_ids: list[str], points: list[list[float]]) -> None:
        self.ids = ids
        self.source_of = dict(zip(ids, source_ids)).__getitem__
        self.points = points
        self.everything = (1 << len(ids)) - 1
        bits = [1 << row for row in range(len(ids))]
        # Equal values stay in row order, so that of 0.0 and -0.0 the first is the one reported.
        self._ranked = [sorted(zip(column, bits)) for column in zip(*points)]
        self._cuts: dict[tuple[int, ...], list[Cut]] = {}

    def cuts(self, subset: int, features: Sequence[int]) -> list[Cut]:
        """Every cut between distinct values, by feature and then by value."""
        key = (subset, *features)
        if key not in self._cuts:
            found = self._cuts[key] = []
            for feature in features if subset else ():
                left, lower = 0, 0.0
                for value, bit in self._ranked[feature]:
                    if subset & bit:
                        if not left:
                            lower = value
                        elif value != lower:
                            found.append((left, feature, lower, value))
                            lower = value
                        left |= bit
        return self._cuts[key]


def members(subset: int) -> list[int]:
    """The row numbers in a subset, ascending."""
    return [row for row in range(subset.bit_length()) if subset >> row & 1]
