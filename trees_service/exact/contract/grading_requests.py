"""The requests that set a question, and that judge a student's answer."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, PlainValidator, SkipValidation, field_validator
from typing_extensions import TypedDict

from trees_service.exact.contract import ensemble_requests as ensembles
from trees_service.exact.contract.boosting_keys import AdaboostKeys, BoostingKeys
from trees_service.exact.contract.boosting_request import BoostingRequest
from trees_service.exact.contract.fields import Checked, Context, Finite, whole_number
from trees_service.exact.contract.requests import Options, RowsRequest, TreeRequest
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import Refusal, optional, refuse_unknown_keys, wire_keys

_OF_QUESTION = "A question's own key, which changes nothing here."


def _feature(value: Any, context: Context) -> Any:
    if isinstance(value, str):
        return value
    return whole_number(value, "Feature", 0, int(context.dimensions) - 1)


class SplitRequest(ClosedModel, AdaboostKeys, BoostingKeys, TreeRequest):
    """Score the split `x[feature] <= threshold` of these rows. It takes any question's keys."""

    feature: Annotated[int | str, Checked(_feature)] = Field(
        description="The feature's index or name."
    )
    threshold: Annotated[float, Finite("Threshold")] = Field(
        description="Rows at or below it go left."
    )
    seed: float = optional(_OF_QUESTION)
    count: float = optional(_OF_QUESTION)
    rate: float = optional(_OF_QUESTION)
    stages: float = optional(_OF_QUESTION)

    @field_validator("options", mode="before")
    @classmethod
    def _only_known_options(cls, options: Any) -> Any:
        refuse_unknown_keys(options, wire_keys(Options))
        return options


WrittenFigure = float | str | None  # such as 0.667, "2/3" or "66.7%"; null for a blank


class AnsweredNode(TypedDict, total=False):
    """A split has `feature` and its branches, and a leaf has `value`. A reply's node serves too."""

    __pydantic_config__ = ConfigDict(extra="allow", use_attribute_docstrings=True)  # type: ignore[misc]

    feature: int | str
    """Its index or name."""
    threshold: WrittenFigure
    """Rows at or below it go left."""
    levels: list[Any]
    """For a split into two sets: the levels that go left."""
    left: "AnsweredNode | None"
    """The node for those rows."""
    right: "AnsweredNode | None"
    """The node for the others."""
    children: "dict[str, AnsweredNode] | list[AnsweredNode]"
    """For a multiway split: the node for each level. One that no row has may be left out."""
    value: WrittenFigure | bool
    """A number, or a class's name."""
    impurity: WrittenFigure
    """The node's, by the criterion."""
    gain: WrittenFigure
    """The split's."""
    gains: dict[str, WrittenFigure]
    """Each feature's best gain at this node."""


class GivenAnswer(TypedDict, total=False):
    """Whatever is given is marked. The service's own reply to the question serves too."""

    __pydantic_config__ = ConfigDict(extra="allow", use_attribute_docstrings=True)  # type: ignore[misc]

    tree: AnsweredNode
    """For `tree`: its root, unpruned."""
    trees: list[AnsweredNode]
    """For an ensemble: one for each bag or stage."""
    oobMetric: WrittenFigure | dict[str, Any]
    """For `bagging`: the out-of-bag accuracy from 0 to 1, or mean squared error."""
    predictions: list[Any]
    """For `boosting`: a number for each row, after the last stage."""
    loss: WrittenFigure | dict[str, Any]
    """For `boosting`: half their mean squared error, or their mean log loss."""
    errors: list[WrittenFigure]
    """For `adaboost`: each stage's weighted error."""
    alphas: list[WrittenFigure]
    """For `adaboost`: each stage's alpha."""
    weights: list[list[WrittenFigure]]
    """For `adaboost`: the rows' weights after each stage."""


def _object(value: Any) -> Any:
    if not isinstance(value, dict):
        raise Refusal('"answer" should be an object.')
    return value


class GradeRequest(ClosedModel):
    """Mark a whole answer. Every valid tie-break is right, and one slip costs one fault."""

    question: Annotated[dict[str, Any], SkipValidation] = Field(
        description="A `tree`, `bagging`, `boosting` or `adaboost` request, or an exercise's reply."
    )
    answer: Annotated[Any, PlainValidator(_object, GivenAnswer)] = Field(
        description="The student's."
    )
    tolerance: float = Field(0.005, ge=0, description="How far a number may be from the right one.")
    complete: bool = Field(True, description="Count each part that is left out as a fault.")
    reveal: bool = Field(False, description="Add `expected` to each fault.")


# Of the operations that take rows and options.
ROWS_REQUESTS: dict[str, type[RowsRequest]] = {
    "tree": TreeRequest,
    "bootstrap": ensembles.BootstrapRequest,
    "bagging": ensembles.BaggingRequest,
    "boosting": BoostingRequest,
    "split": SplitRequest,
}
