"""A small model's conditions and predictions in a request's own words."""

from typing import NamedTuple


class Naming(NamedTuple):
    features: list[str]
    levels: list[list[str] | None] | None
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

    def label(self, value: str) -> str:
        """A prediction that has been written as a number."""
        return self.classes[int(value)] if self.classes and value in ("0", "1") else value

    def outcome(self, value: str) -> str:
        return f"{self.target}: {self.label(value)}" if self.target else self.label(value)
