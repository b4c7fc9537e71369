"""Format 1 of a fitted model, which is read but no longer written."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import optional
from trees_service.table.contract.fields import limited
from trees_service.table.contract.stored import Number, StoredModel, damaged

Index = Annotated[int, Field(ge=-1, lt=2**31)]
Indices = Annotated[list[Index], Field(fail_fast=True)]


class Format1Tree(ClosedModel):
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


class Format1Member(ClosedModel):
    """A tree, a forest or a boosted model."""

    kind: Literal["tree", "forest", "boosting"] = Field(description="How the trees combine.")
    start: Number = Field(0.0, description="For boosting: what the trees' values are added to.")
    trees: Annotated[
        list[Format1Tree], Field(min_length=1, fail_fast=True), limited("trees", limits.TABLE_TREES)
    ] = Field(description="Averaged, or for boosting summed.")


class Format1Layer(ClosedModel):
    """A stack's second layer: logistic for classification, linear for regression."""

    weights: list[Number] = Field(description="One for each member.")
    bias: Number = Field(description="Added to the weighted sum.")


class Format1Model(StoredModel):
    """A model that release 0.1 fitted."""

    format: Literal[1] = Field(description="The version of this layout.")
    members: Annotated[
        list[Format1Member],
        Field(min_length=1, fail_fast=True),
        limited("models", limits.TABLE_MODELS),
    ] = Field(description="The model itself, or a stack's base models.")
    layer: Format1Layer = optional("For a stack only.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.labels) > 2:
            raise damaged("format 1 has two labels at most", "labels")
        self.check_parts([m.kind for m in self.members], self.layer.weights if self.layer else None)
        return self
