"""The shapes of the replies of `grade` and `exercise`, for mypy and the schemas."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

FaultCode = Literal[
    "not_best",
    "no_gain",
    "illegal_split",
    "too_deep",
    "feature_not_drawn",
    "stopped_early",
    "wrong_value",
    "wrong_impurity",
    "wrong_gain",
    "wrong_count",
    "wrong_oob",
    "wrong_prediction",
    "wrong_loss",
    "sides_swapped",
    "rate_left_out",
    "unanswered",
]


class Fault(TypedDict):
    """One slip."""

    path: str
    """A JSON Pointer into `answer`."""
    code: FaultCode
    """Its kind."""
    message: str
    """A hint that does not give the answer away."""
    expected: NotRequired[float | list[float] | list[dict[str, float]] | None]
    """With `reveal`: the figures; or each right feature and threshold, none for a leaf."""


class GradeReply(TypedDict):
    """An answer's marks."""

    correct: bool
    """Whether there is no fault in what was given."""
    score: float
    """The share of nodes and totals that are right. Optional and surplus work earns nothing."""
    faults: list[Fault]
    """Parents first, and tree by tree."""
    unanswered: list[str]
    """The parts of an answer that were left out. Each is a fault only with `complete`."""


class ExerciseReply(TypedDict):
    """A question to do by hand."""

    question: dict[str, Any]
    """A request, for its own operation, `split` and `grade`."""
    bags: NotRequired[list[list[str]]]
    """For bagging: the ids of the rows that each tree draws."""
