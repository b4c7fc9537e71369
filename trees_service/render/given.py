"""The rows and options of a small request that succeeded, with its defaults filled in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trees_service.exact.contract import defaults
from trees_service.exact.contract.naming import Naming
from trees_service.protocol.call import Json
from trees_service.protocol.digits import separating_all
from trees_service.render.wording import IMPURITIES, counted, shortened


class Point(NamedTuple):
    id: str
    x: list[float]
    y: float
    source: str  # the row that a bag drew; else its own id


def points_of(rows: Iterable[Json]) -> list[Point]:
    return [
        Point(
            row["id"], list(map(float, row["x"])), float(row["y"]), row.get("sourceId") or row["id"]
        )
        for row in rows
    ]


def nodes(node: Json) -> Iterator[Json]:
    """A reply's tree, parents first."""
    yield node
    if node["split"]:
        yield from nodes(node["left"])
        yield from nodes(node["right"])


def asked_in(request: Json) -> Json:
    """The request itself; or for `grade` its question, perhaps still in an exercise's reply."""
    while "rows" not in request and isinstance(request.get("question"), dict):
        request = request["question"]
    return request


class Given:
    def __init__(self, request: Json) -> None:
        options = request.get("options", defaults.OPTIONS)
        self.request = request
        self.points = points_of(request.get("rows", defaults.ROWS))
        self.classifies: bool = options["task"] == "classification"
        self.impurity = IMPURITIES[options["criterion"]]
        unnamed = [f"x{index}" for index in range(int(options["dimensions"]))]
        self.names: list[str] = request.get("featureNames", unnamed)
        levels, target, classes = map(request.get, ("levelNames", "targetName", "classNames"))
        self.naming = Naming(self.names, levels, target, classes if self.classifies else None)
        self.label = self.naming.label
        self.target: str = target or "y"
        self.classes: list[str] = (classes or ["0", "1"]) if self.classifies else []
        self.axis_titles = shortened(self.names, 32)

    def size(self) -> str:
        return f"{counted(len(self.points), 'row')} and {counted(len(self.names), 'feature')}"

    def column(self, feature: int) -> list[float]:
        return [point.x[feature] for point in self.points]

    def threshold(self, feature: int, value: float, others: Iterable[float] = ()) -> str:
        """`value` with enough digits to keep its place among the rows and `others`."""
        return separating_all(value, [*self.column(feature), *(x for x in others if x != value)])

    def tests(self, place: Json) -> tuple[str, str]:
        """A split's two sides, without its feature's name."""
        feature = place["feature"]
        at = self.threshold(feature, place["threshold"])
        return self.naming.test(feature, False, at), self.naming.test(feature, True, at)

    def test(self, place: Json) -> str:
        """A split as its left side's condition."""
        return f"{self.names[place['feature']]} {self.tests(place)[0]}"

    def slice(self, reply: Json) -> Json:
        """The `features` and `at` of the reply's surface."""
        asked = reply["surface"] if "features" in reply["surface"] else self.request["surface"]
        return {**asked, "features": [int(feature) for feature in asked["features"]]}
