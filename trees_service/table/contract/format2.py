"""A fitted model as plain JSON, format 2. What is stored this way must open in every release."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import optional
from trees_service.table.arrays import outputs_for
from trees_service.table.contract.fields import limited
from trees_service.table.contract.stored import Number, StoredModel, damaged


class StoredNodes(ClosedModel):
    """The nodes of all the trees, end to end. Each field is a little-endian array in base64."""

    left: str = Field(
        description="int32: the left child, counted from the root; the right follows. -1 at a leaf."
    )
    feature: str = Field(description="uint16: an index into `features`. 0 at a leaf.")
    cut: str = Field(
        description="int32: left go numbers below `thresholds[cut]`; none for -1, and all for one "
        "past the end. For text, the bit of `levelSets` at which the node's set starts."
    )
    missing_left: str = Field(description="uint8: 1 if a missing number goes left, else 0.")
    rows: str = Field(description="uint32: the training rows that reached the node.")
    gain: str = Field(description="float64: how far the split lowered their loss. 0 at a leaf.")
    value: str = Field(
        description="float64: the node's output. With over two classes, a float32 for each class."
    )
    level_sets: str = Field(
        description="Bits, lowest first, that send text right: one for a missing cell, one for "
        "each of `levels`, and one for all other text."
    )


class StoredMember(ClosedModel):
    """A tree, a forest or a boosted model."""

    kind: Literal["tree", "forest", "boosting"] = Field(description="How the trees combine.")
    start: list[Number] = Field(description="What the trees' values are added to, by output.")
    trees: Annotated[
        list[Annotated[int, Field(ge=1, lt=2 ** (limits.TABLE_DEPTH + 1))]],
        Field(min_length=1, fail_fast=True),
        limited("trees", limits.TABLE_TREES * limits.TABLE_FOLDS),
    ] = Field(description="The number of nodes in each tree.")
    nodes: StoredNodes = Field(description="The trees themselves.")


class StoredLayer(ClosedModel):
    """A stack's second layer."""

    weights: list[Number] = Field(description="One for each member.")
    bias: list[Number] = Field(description="Added to the weighted sum, by output.")
    inputs: Literal["outputs", "logOdds"] = Field(description="What of the members is weighted.")


class FittedModel(StoredModel):
    """Everything that prediction needs."""

    format: Literal[2] = Field(description="The version of this layout.")
    members: Annotated[
        list[StoredMember],
        Field(min_length=1, fail_fast=True),
        limited("models", limits.TABLE_MODELS),
    ] = Field(description="The model itself, or a stack's base models.")
    layer: StoredLayer = optional("For a stack only.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        layer = self.layer
        self.check_parts([m.kind for m in self.members], layer.weights if layer else None)
        outputs = outputs_for(len(self.labels))
        for number, member in enumerate(self.members):
            if len(member.start) != outputs:
                raise damaged("start needs a number for each output", "members", number, "start")
        if layer and len(layer.bias) != outputs:
            raise damaged("bias needs a number for each output", "layer", "bias")
        return self
