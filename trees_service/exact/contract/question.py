"""What a small request asks, in whichever form it came."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from trees_service.exact.contract.naming import Naming


class Settings(NamedTuple):
    """The options that shape a tree."""

    criterion: str
    max_depth: int
    min_leaf: int
    drawn_features: int  # at each node; 0 if all are searched
    exact: bool  # whether gains are compared exactly, or as computed in floats
    as_reference: bool  # whether figures round as the reference script's do
    keeps_every_cut: bool = True  # else only each feature's best
    multiway: bool = False
    max_leaves: int = 0
    min_gain: float = 0
    has_opposite_sides: bool = False  # as AdaBoost's stump does


class Question(NamedTuple):
    operation: str
    request: Any  # as validated; it has the operation's own keys
    by_columns: bool  # whether it came as named columns, and not as `rows`
    ids: list[str]
    source_ids: list[str]
    points: Sequence[Sequence[float]]  # a level is given by its place among its column's
    level_counts: list[int]  # for each feature; 0 if it holds numbers
    targets: list[float]  # a class is given by its place
    classes: int  # 0 if the target is a number
    weights: list[float] | None
    naming: Naming
    settings: Settings
    seed: int  # of the draws of features in a single tree
    id_column: str | None = None

    def tree_count(self) -> int:
        if self.operation in ("tree", "split"):
            return 1
        return int(self.request.count if self.operation == "bagging" else self.request.stages)

    def cells_of(self, point: Sequence[float]) -> list[float | str]:
        """A point with its levels in words."""
        return [
            self.naming.level_names(feature, [value])[0] if levels else value
            for feature, (value, levels) in enumerate(zip(point, self.level_counts))
        ]

    def records(self) -> list[dict[str, Any]]:
        """The rows in the shape of a request's `rows`, with their levels in words."""
        rows = zip(self.ids, map(self.cells_of, self.points), self.targets)
        return [{"id": name, "x": cells, "y": y} for name, cells, y in rows]

    def names(self) -> Any:
        """What the reply to a question by columns says of them."""
        return {
            "featureNames": self.naming.features,
            "levelNames": self.naming.levels,
            "classNames": self.naming.classes,
            "targetName": self.naming.target,
            "idName": self.id_column,
        }


def is_plain_boosting(request: Any) -> bool:
    """Whether it is the one kind of boosting that the reference script has."""
    keys = request.loss, request.method, request.start, request.l2
    return keys == ("squared", "gradient", None, 0)
