"""The shapes of a shown tree, and of what `explain` finds: for mypy and the schemas."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from trees_service.table.contract.stored import DatePart

Label = str | bool | float
Side = Literal["left", "right"]


class RivalSplit(TypedDict):
    """A way to part a node's rows."""

    feature: str
    """The column's name."""
    part: NotRequired[DatePart]
    """If the split is on this part of the column's dates."""
    threshold: NotRequired[float | None]
    """For numbers, and dates as days since 1970: those below it go left. Null if the split only
    parts missing cells from the others."""
    lower: NotRequired[float]
    """With a threshold: the node's nearest value below it."""
    upper: NotRequired[float]
    """With a threshold: the nearest at or above it."""
    date: NotRequired[str]
    """For dates: those before it go left."""
    levels: NotRequired[list[str]]
    """For text: the node's levels that go left. One that it lacks follows most of its rows."""
    rightLevels: NotRequired[list[str]]
    """For text: those that go right."""
    rareLevels: NotRequired[Side]
    """Where the pooled levels go, if the node has any."""
    gain: float
    """The node's impurity less its children's, in proportion to their rows or weight."""
    missing: Side
    """Where missing cells go."""
    missingRows: int
    """The node's rows that lack this cell."""


class ShownSplit(RivalSplit):
    """The split that a node took."""

    rivals: list[RivalSplit]
    """In the top six levels: the best split on each of the next three features."""


class ShownNode(TypedDict):
    """A node of a fitted tree."""

    id: int
    """Its place among the stored model's nodes."""
    rows: int
    """The training rows that reach it."""
    weight: NotRequired[float]
    """With weights or an exposure: theirs together, where the mean row has 1."""
    value: Label
    """What it predicts: their commonest class or their mean, unless `monotone` forbids that."""
    counts: list[float] | None
    """The rows, or weight, of each of the model's `labels`; null for regression."""
    impurity: float
    """Gini, entropy in bits, or the mean squared error."""
    leaves: int
    """At or below it. Above 1 with no `split`, the tree was too large to be given whole."""
    split: ShownSplit | None
    """Null at a leaf."""
    left: "ShownNode | None"
    """Null at a leaf."""
    right: "ShownNode | None"
    """Null at a leaf."""


class PruningRow(TypedDict):
    """One size to which the grown tree could be cut back."""

    alpha: float
    """The cost of a leaf, in impurity per training row, from which this size is best."""
    leaves: int
    """Its size."""
    trainError: float
    """The mean squared error of its numbers or class shares, on the training rows."""
    error: float
    """The same, cross-validated."""
    chosen: bool
    """Whether this is the fitted tree."""


class Effect(TypedDict):
    """A feature's partial dependence, over a sample of the table's rows."""

    feature: str
    """The column's name."""
    part: NotRequired[DatePart]
    """Within `parts`: which part of the column's dates this is."""
    kind: Literal["number", "date", "text"]
    """How it was read."""
    values: list[float] | list[str]
    """Spread over its training range, with dates as days since 1970; or up to twelve levels:
    the commonest, the lowest, the highest, and others that matter most."""
    levelCount: NotRequired[int]
    """For text: all that the model knows."""
    dates: NotRequired[list[str]]
    """For dates: `values`, written out."""
    predictions: list[float] | list[list[float]]
    """The mean if all rows had that value: a number, the positive class's probability, or a list
    in the order of `classes`."""
    missing: NotRequired[float | list[float]]
    """The same for a missing cell, if training had any."""
    size: float
    """The mean size of its amounts, on `scale`, by which the features are ranked. A date's
    includes its parts'."""
    parts: NotRequired[list["Effect"]]
    """For dates: the effects of the weekday, the hour and so on, the largest first. The date's own
    `predictions` then show the long run alone, since each row keeps those parts."""


class Contribution(TypedDict):
    """Why one row got its answer."""

    row: int
    """Its place in the table, from 0."""
    prediction: Label
    """As `predict` gives it."""
    probability: float | None
    """Of the positive class, or among more than two of the predicted one; null for regression."""
    base: float
    """The output for a row of which nothing is known, except any exposure."""
    output: float
    """The model's own for this row, on `scale`: `base` plus all the amounts."""
    features: dict[str, float]
    """Each column's amount. A date's includes its parts'."""
    cells: dict[str, str | None]
    """The row's cells, as text."""
