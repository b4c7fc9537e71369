"""A fitted model as plain JSON, format 1. What is stored this way must open in every release."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.errors import quoted
from trees_service.protocol.validation import Refusal, optional
from trees_service.table.fields import limited

FORMAT = 1
_LARGEST = 1e150  # so that no sum or weighted sum of stored numbers can overflow

Number = Annotated[float, Field(ge=-_LARGEST, le=_LARGEST)]
Index = Annotated[int, Field(ge=-1, lt=2**31)]
Indices = Annotated[list[Index], Field(fail_fast=True)]
Label = (
    Annotated[str, Field(max_length=limits.TABLE_LABEL_LENGTH + len("not "))]
    | bool
    | Annotated[int, Field(ge=-(2**63), lt=2**63)]
    | float
)


def damaged(problem: str, *within: object) -> Refusal:
    return Refusal(f"The model is damaged: {problem}.", *within)


class StoredFeature(ClosedModel):
    """A column that the model reads."""

    name: str = Field(description="The column's name.")
    kind: Literal["number", "date", "text"] = Field(description="Dates count days since 1970.")
    thresholds: list[float] = Field(
        [], max_length=limits.TABLE_THRESHOLDS, description="For numbers and dates; ascending."
    )
    levels: list[str] = Field(
        [],
        max_length=limits.TABLE_THRESHOLDS,
        description="For text: the common levels, case-folded.",
    )
    rare_levels: list[str] = Field(
        [], description="Seen in training; they act as unseen levels do."
    )
    decimal: Literal[".", ","] = optional("How the training table wrote 1.234.")
    date_order: Literal["dmy", "mdy", "ymd"] = optional("How the training table wrote 01/02/2024.")

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if any(low >= high for low, high in pairwise(self.thresholds)):
            raise damaged("thresholds must ascend", "thresholds")
        return self


class StoredTree(ClosedModel):
    """A tree as parallel lists with one entry for each node. Node 0 is the root."""

    left: Indices = Field(description="The left child; the right one follows it. -1 at a leaf.")
    feature: Indices = Field(description="An index into `features`. 0 at a leaf.")
    cut: Indices = Field(
        description="Left go numbers below `thresholds[cut]`, or the text `levels[cut]`. "
        "-1: no value; one past the end: every number, or every other level."
    )
    missing_left: Indices = Field(description="1 if a missing cell goes left, else 0.")
    value: Annotated[list[Number], Field(fail_fast=True, min_length=1)] = Field(
        description="A leaf's output. 0 at other nodes."
    )

    @model_validator(mode="after")
    def _parallel(self) -> Self:
        if len({len(values) for _, values in self}) > 1:
            raise damaged("a tree's lists differ in length")
        return self


class StoredMember(ClosedModel):
    """A tree, a forest or a boosted model."""

    kind: Literal["tree", "forest", "boosting"] = Field(description="How the trees combine.")
    start: Number = Field(0.0, description="For boosting: what the trees' values are added to.")
    trees: Annotated[
        list[StoredTree], Field(min_length=1, fail_fast=True), limited("trees", limits.TABLE_TREES)
    ] = Field(description="Averaged, or for boosting summed.")


class StoredLayer(ClosedModel):
    """A stack's second layer: logistic for classification, linear for regression."""

    weights: list[Number] = Field(description="One for each member.")
    bias: Number = Field(description="Added to the weighted sum.")


class FittedModel(ClosedModel):
    """Everything that prediction needs."""

    format: Literal[1] = Field(description="The version of this layout.")
    kind: Literal["tree", "forest", "boosting", "stack"] = Field(description="What was fitted.")
    task: Literal["classification", "regression"] = Field(description="What it predicts.")
    target: str = Field(description="The name of the column that it predicts.")
    labels: list[Label] = Field([], description="For classification: negative, then positive.")
    missing: list[str] = Field([], description="More words that mean a missing cell.")
    features: Annotated[
        list[StoredFeature],
        Field(min_length=1, fail_fast=True),
        limited("columns", limits.TABLE_COLUMNS),
    ] = Field(description="The columns that it reads.")
    members: Annotated[
        list[StoredMember],
        Field(min_length=1, fail_fast=True),
        limited("models", limits.TABLE_MODELS),
    ] = Field(description="The model itself, or a stack's base models.")
    layer: StoredLayer = optional("For a stack only.")

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        if isinstance(data, dict) and "format" not in data:
            raise Refusal(
                'This is not a fitted model: it has no "format". Use the "model" of a fit reply.'
            )
        if isinstance(data, dict) and (data["format"] != FORMAT or data["format"] is True):
            shown = quoted(data["format"])
            raise Refusal(
                f"Unknown model format {shown}; this release reads format {FORMAT}.", "format"
            )
        return data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.labels) != (2 if self.task == "classification" else 0):
            raise damaged("classification has two labels, and regression none", "labels")
        if self.kind == "stack":
            if self.layer is None or len(self.layer.weights) != len(self.members):
                raise damaged("a stack needs a layer with one weight for each member", "layer")
        elif self.layer is not None or [member.kind for member in self.members] != [self.kind]:
            raise damaged(f"a {self.kind} is one member of that kind, with no layer", "members")
        return self
