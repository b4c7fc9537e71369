"""The question of a small request that succeeded, in the words that a report uses."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple, Self

from trees_service.exact.contract.questions import question_in, unwrapped
from trees_service.protocol.call import Json
from trees_service.protocol.digits import separating_all
from trees_service.render.branches import Edge
from trees_service.render.wording import (
    IMPURITIES,
    Format,
    Impurity,
    counted,
    in_full,
    number,
    shortened,
)


class Point(NamedTuple):
    id: str
    x: Sequence[float]  # a level is given by its place among its column's
    y: float  # likewise a class
    source: str  # the row that a bag drew; else its own id
    weight: float


class ExactDataset:
    """A copy can stand for what one tree of an ensemble was fitted to."""

    def __init__(self, request: Json) -> None:
        self.question = question = question_in(unwrapped(request))
        self.request: Any = question.request  # validated, with its defaults
        self.naming = question.naming
        self.names = self.naming.features
        self.axis_titles = shortened(self.names, 32)
        self.target = self.naming.target or "y"
        self.classes = (self.naming.classes or ["0", "1"]) if question.classes else []
        self._labels = shortened(self.classes, 24)
        settings = question.settings
        self.criterion = "stump" if settings.has_opposite_sides else settings.criterion
        self.has_weights = question.weights is not None
        weights = question.weights or [1] * len(question.ids)
        self.points = list(
            map(
                Point, question.ids, question.points, question.targets, question.source_ids, weights
            )
        )

    def with_points(self, points: Iterable[Point]) -> Self:
        other = copy(self)
        other.points = list(points)
        return other

    def with_weights(self, weights: Iterable[float]) -> Self:
        other = self.with_points(p._replace(weight=w) for p, w in zip(self.points, weights))
        other.has_weights = True
        return other

    def with_numbers(self, target: str, ys: Iterable[float]) -> Self:
        """With a numeric target in place of its own, such as the residuals."""
        other = self.with_points(p._replace(y=y) for p, y in zip(self.points, ys))
        other.target, other.classes = target, []
        return other

    @property
    def impurity(self) -> Impurity:
        impurity = IMPURITIES[self.criterion]
        if self.has_weights and self.criterion != "newton":
            return impurity._replace(sides="weighted by the rows' weights")
        return impurity

    def size(self) -> str:
        return f"{counted(len(self.points), 'row')} and {counted(len(self.names), 'feature')}"

    def column(self, feature: int) -> list[float]:
        """Of all the question's rows, in a tree's bag or not."""
        return [point[feature] for point in self.question.points]

    def levels(self, feature: int) -> list[str]:
        """Empty if the feature holds numbers."""
        return self.naming.level_names(feature, range(self.question.level_counts[feature]))

    def cells(self, point: Sequence[float]) -> list[str]:
        cells = self.question.cells_of(point)
        return [cell if isinstance(cell, str) else in_full(float(cell)) for cell in cells]

    def label(self, value: float | None, shown: Format = number) -> str:
        """A target or a prediction."""
        return self._labels[int(value)] if self.classes and value is not None else shown(value)

    def threshold(self, feature: int, value: float, others: Iterable[float] = ()) -> str:
        """`value` with enough digits to keep its place among the rows and `others`."""
        return separating_all(value, [*self.column(feature), *(x for x in others if x != value)])

    def edges(self, place: Json, at: str = "") -> list[Edge]:
        """A split's branches. `at` is its threshold, if that is already written."""
        if place.get("levels"):
            return [Edge("in", levels) for levels in place["levels"]]
        at = at or self.threshold(place["feature"], place["threshold"])
        tests = (self.naming.test(place["feature"], above, at) for above in (False, True))
        return [Edge(op, [operand]) for op, operand in (test.split(" ", 1) for test in tests)]

    def test(self, place: Json, at: str = "") -> str:
        """A split as its left side's condition; or a multiway split as its feature."""
        name, levels = self.names[place["feature"]], place.get("levels")
        if levels and self.question.settings.multiway and all(len(own) == 1 for own in levels):
            return name
        return f"{name} {self.edges(place, at)[0].text()}"

    def slice(self, reply: Json) -> tuple[list[int], list[str]]:
        """The features that vary over the reply's surface, and a cell that fixes each other one."""
        if "features" in (surface := reply["surface"]):
            at = [cell if isinstance(cell, str) else in_full(cell) for cell in surface["at"]]
            return surface["features"], at
        asked = self.request.surface
        return asked.features, self.cells(asked.at) if asked.at else []
