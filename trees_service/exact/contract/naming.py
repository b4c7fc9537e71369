"""A small model's conditions and predictions in a request's own words."""

from collections.abc import Sequence
from typing import NamedTuple


class Naming(NamedTuple):
    features: list[str]
    levels: list[list[str] | None] | None  # also of a numeric feature that holds only 0 and 1
    target: str | None
    classes: list[str] | None

    def test(self, feature: int, above: bool, threshold: str) -> str:
        """For one side of a split, without the feature's name."""
        levels = self.levels and self.levels[feature]
        if levels and 0 <= float(threshold) < 1:
            return f"= {levels[above]}"
        return f"{'>' if above else '<='} {threshold}"

    def condition(self, feature: int, above: bool, threshold: str) -> str:
        return f"{self.features[feature]} {self.test(feature, above, threshold)}"

    def level_names(self, feature: int, places: Sequence[float]) -> list[str]:
        names = (self.levels and self.levels[feature]) or []
        return [names[int(place)] for place in places]

    def label(self, value: str) -> str:
        """A prediction that has been written as a number."""
        is_class = self.classes and value.isdigit() and int(value) < len(self.classes)
        return self.classes[int(value)] if self.classes and is_class else value

    def outcome(self, value: str) -> str:
        return f"{self.target}: {self.label(value)}" if self.target else self.label(value)


def level_test(levels: Sequence[str]) -> str:
    """For one branch of a split on levels, without the feature's name."""
    return f"= {levels[0]}" if len(levels) == 1 else f"in {{{', '.join(levels)}}}"
