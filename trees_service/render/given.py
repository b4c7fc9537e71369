"""The rows and options of a small request that succeeded, with its defaults filled in."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trees_service.exact.contract import defaults
from trees_service.exact.contract.naming import Naming
from trees_service.protocol.call import Json
from trees_service.protocol.digits import separating_all
from trees_service.render.wording import counted

_IMPURITIES = {"gini": "Gini", "entropy": "entropy", "sse": "squared error"}


class Point(NamedTuple):
    id: str
    x: list[float]
    y: float


def points_of(rows: Iterable[Json]) -> list[Point]:
    return [Point(row["id"], [float(x) for x in row["x"]], float(row["y"])) for row in rows]


def nodes(node: Json) -> Iterator[Json]:
    """A reply's tree, parents first."""
    yield node
    if node["split"]:
        yield from nodes(node["left"])
        yield from nodes(node["right"])


def asked_in(request: Json) -> Json:
    """The request itself; or for `grade` its question, which may still be in an exercise's reply."""
    while "rows" not in request and isinstance(request.get("question"), dict):
        request = request["question"]
    return request


class Given:
    def __init__(self, request: Json) -> None:
        options = request.get("options", defaults.OPTIONS)
        self.request = request
        self.points = points_of(request.get("rows", defaults.ROWS))
        self.classifies: bool = options["task"] == "classification"
        self.impurity = _IMPURITIES[options["criterion"]]
        unnamed = [f"x{index}" for index in range(int(options["dimensions"]))]
        self.names: list[str] = request.get("featureNames", unnamed)
        levels, target, classes = map(request.get, ("levelNames", "targetName", "classNames"))
        self.naming = Naming(self.names, levels, target, classes)

    def size(self) -> str:
        return f"{counted(len(self.points), 'row')} and {counted(len(self.names), 'feature')}"

    def column(self, feature: int) -> list[float]:
        return [point.x[feature] for point in self.points]

    def threshold(self, feature: int, value: float, others: Iterable[float] = ()) -> str:
        """`value` with enough digits to keep its place among the rows and `others`."""
        return separating_all(value, [*self.column(feature), *(x for x in others if x != value)])

    def test(self, place: Json) -> str:
        """A split as its left side's condition."""
        feature = place["feature"]
        return self.naming.condition(feature, False, self.threshold(feature, place["threshold"]))

    def slice(self, reply: Json) -> Json:
        """The `features` and `at` of the reply's surface."""
        asked = reply["surface"] if "features" in reply["surface"] else self.request["surface"]
        return {**asked, "features": [int(feature) for feature in asked["features"]]}
