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
    "too_many_leaves",
    "small_gain",
    "wrong_error",
    "wrong_alpha",
    "wrong_weight",
    "leaves_scaled",
    "impurity_as_gain",
    "error_as_accuracy",
    "accuracy_as_error",
    "probabilities_given",
    "miscopied_threshold",
    "other_alpha",
    "weights_not_scaled",
    "unanswered",
]


class Fault(TypedDict):
    """One slip."""

    path: str
    """A JSON Pointer into `answer`."""
    where: str
    """The same place in the question's own words, such as "bag 2, first split" or "row r4"."""
    code: FaultCode
    """Its kind."""
    message: str
    """A hint that does not give the answer away."""
    expected: NotRequired[float | list[float] | list[dict[str, Any]] | None]
    """With `reveal`: the figures; or each right split, and none for a leaf."""


class PartMarks(TypedDict):
    """The marks for one part of an answer."""

    earned: float
    """Its share of the score. For `unasked` and `conventions` it is a deduction."""
    possible: float
    """The most that it could earn."""


class GradeReply(TypedDict):
    """An answer's marks."""

    correct: bool
    """Whether there is no fault."""
    score: float
    """From 0 to 1: the sum of what the parts earned."""
    parts: dict[str, PartMarks]
    """The marks by part, such as `firstSplit`, `leaves` or `working`."""
    faults: list[Fault]
    """Misread conventions first; then tree by tree, and parents first."""
    unanswered: list[str]
    """The parts of an answer that were left out. Each is a fault, unless `complete` is false."""
    ignored: list[str]
    """JSON Pointers to the keys of the request that are not known. They cost nothing."""


class ExerciseReply(TypedDict):
    """A question to do by hand."""

    question: dict[str, Any]
    """A request, for its own operation, `split` and `grade`."""
    prompt: str
    """The task, the table and every convention that the marking expects, as plain text."""
    bags: NotRequired[list[list[str]]]
    """For bagging: the ids of the rows that each tree draws."""
