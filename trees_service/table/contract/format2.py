"""Format 2 of a fitted model, which is read but no longer written."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import optional
from trees_service.table.contract.fields import limited
from trees_service.table.contract.format3 import StoredNodes, TreeSizes
from trees_service.table.contract.stored import Number, StoredModel


class Format2Member(ClosedModel):
    """A tree, a forest or a boosted model."""

    kind: Literal["tree", "forest", "boosting"] = Field(description="How the trees combine.")
    start: list[Number] = Field(description="What the trees' values are added to, by output.")
    trees: TreeSizes = Field(description="The number of nodes in each tree.")
    nodes: StoredNodes = Field(description="The trees themselves.")


class Format2Layer(ClosedModel):
    """A stack's second layer."""

    weights: list[Number] = Field(description="One for each member.")
    bias: list[Number] = Field(description="Added to the weighted sum, by output.")
    inputs: Literal["outputs", "logOdds"] = Field(description="What of the members is weighted.")


class Format2Model(StoredModel):
    """A model that release 0.2 fitted."""

    format: Literal[2] = Field(description="The version of this layout.")
    members: Annotated[
        list[Format2Member],
        Field(min_length=1, fail_fast=True),
        limited("models", limits.TABLE_MODELS),
    ] = Field(description="The model itself, or a stack's base models.")
    layer: Format2Layer = optional("For a stack only.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self.check_parts([m.kind for m in self.members], self.layer.weights if self.layer else None)
        return self
