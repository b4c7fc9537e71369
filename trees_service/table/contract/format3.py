"""A fitted model as plain JSON, format 3. What is stored this way must open in every release."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import optional
from trees_service.table.arrays import outputs_for
from trees_service.table.contract.fields import limited
from trees_service.table.contract.stored import LinkName, Number, StoredModel, StoredTarget, damaged

TreeSizes = Annotated[
    list[Annotated[int, Field(ge=1, lt=2 ** (limits.TABLE_DEPTH + 1))]],
    Field(min_length=1, fail_fast=True),
    limited("trees", limits.TABLE_TREES * limits.TABLE_FOLDS),
]
Numbers = Annotated[list[Number], Field(fail_fast=True)]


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
    rows: str = optional("uint32: the training rows that reached the node, if they counted alike.")
    weights: str = optional("float32: or else their weight, in units of the lightest row.")
    gain: str = Field(description="float64: how far the split lowered their loss. 0 at a leaf.")
    value: str = Field(
        description="float64: the node's output. With over two classes, a float32 for each class."
    )
    level_sets: str = Field(
        description="Bits, lowest first, that send text right: one for a missing cell, one for "
        "each of `levels`, and one for all other text."
    )


class StoredTerm(ClosedModel):
    """What one feature adds to a member's margins."""

    feature: Annotated[int, Field(ge=0)] = Field(description="An index into `features`.")
    centre: float = Field(0.0, description="For a number or date: what is taken off it.")
    scale: Annotated[float, Field(gt=0)] = Field(1.0, description="What it is then divided by.")
    bounds: Annotated[list[float], Field(min_length=2, max_length=2)] = optional(
        "First of all, a number outside these two is moved to the nearer."
    )
    slope: Numbers = Field([], description="And multiplied by, for each output.")
    effects: Annotated[list[Numbers], Field(fail_fast=True)] = Field(
        description="Added too, each by output. The first is for a missing cell. Then comes one "
        "for any number; or one for each of `levels`, and one for all other text."
    )


class StoredMember(ClosedModel):
    """A tree, a forest, a boosted model or a linear one."""

    kind: Literal["tree", "forest", "boosting", "linear"] = Field(
        description="How its parts combine."
    )
    link: LinkName = Field(description="From its margins to its outputs.")
    start: Numbers = Field(description="What its trees or terms are added to, by output.")
    trees: TreeSizes = optional("Unless it is linear: the number of nodes in each tree.")
    nodes: StoredNodes = optional("With `trees`: the trees themselves.")
    terms: Annotated[list[StoredTerm], limited("terms", limits.TABLE_COLUMNS)] = optional(
        "If it is linear; or if it is boosted, and carries on a trend."
    )

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        given = {key for key in ("trees", "nodes", "terms") if getattr(self, key) is not None}
        if self.kind == "boosting":
            given.discard("terms")  # a trend, which it may have or not
        if given != ({"terms"} if self.kind == "linear" else {"trees", "nodes"}):
            raise damaged("a linear member has terms, and any other has trees and nodes")
        return self


class StoredLayer(ClosedModel):
    """A stack's second layer."""

    weights: Numbers = Field(description="One for each member.")
    bias: Numbers = Field(description="Added to the weighted sum, by output.")
    link: LinkName = Field(description="From that sum to the stack's outputs.")
    inputs: Literal["outputs", "logOdds", "logs"] = Field(
        description="What of the members' outputs is weighted."
    )
    floor: Annotated[Number, Field(gt=0)] = Field(
        0.001, description="Added to an output before its logarithm is taken."
    )


class StoredExposure(StoredTarget):
    """The column by which a model's rate is multiplied, and how it was read."""

    name: str = Field(description="The column's name.")


class StoredInterval(ClosedModel):
    """How far below and above its prediction a row's target may lie."""

    share: Annotated[float, Field(gt=0, lt=1)] = Field(description="Of the rows, to be covered.")
    spread: StoredMember = Field(description="Predicts the size of a row's error.")
    predictions: Annotated[Numbers, Field(min_length=1)] = Field(
        description="Ascending. The factors hold at these, and are interpolated between them."
    )
    lower: Numbers = Field(description="Factors of the spread, which give the lower end.")
    upper: Numbers = Field(description="And those that give the upper end.")
    floor: Number = optional("The lower end stops here, unless the prediction is lower still.")

    @model_validator(mode="after")
    def _parallel(self) -> Self:
        if not len(self.predictions) == len(self.lower) == len(self.upper):
            raise damaged("an interval's lists differ in length")
        if self.predictions != sorted(self.predictions):
            raise damaged("an interval's predictions must ascend", "predictions")
        return self


class FittedModel(StoredModel):
    """Everything that prediction needs."""

    format: Literal[3] = Field(description="The version of this layout.")
    members: Annotated[
        list[StoredMember],
        Field(min_length=1, fail_fast=True),
        limited("models", limits.TABLE_MODELS),
    ] = Field(description="The model itself, or a stack's base models.")
    layer: StoredLayer = optional("For a stack only.")
    weights: str = optional("The column that weighted the training rows, as it does in `evaluate`.")
    exposure: StoredExposure = optional("If the model predicts a rate.")
    quantile: Annotated[float, Field(gt=0, lt=1)] = optional(
        "If it predicts this quantile of the target, and not the mean."
    )
    interval: StoredInterval = optional("If one was asked for.")
    trending: Annotated[list[str], limited("columns", limits.TABLE_COLUMNS)] = Field(
        [], description="The columns of time with which the target kept moving; for a warning."
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        layer, classes = self.layer, len(self.labels)
        self.check_parts([m.kind for m in self.members], layer.weights if layer else None)
        if classes and (self.exposure or self.interval or self.quantile):
            raise damaged("classes have no exposure, quantile or interval", "labels")
        links = (
            ["softmax" if classes > 2 else "logistic"]
            if classes
            else ["identity", "nonNegative", "log"]
        )
        members: dict[tuple[object, ...], StoredMember] = {
            ("members", n): m for n, m in enumerate(self.members)
        }
        if self.interval:
            members["interval", "spread"] = self.interval.spread
        for place, member in members.items():
            if len(member.start) != outputs_for(classes):
                raise damaged("start needs a number for each output", *place, "start")
            if member.link not in (["identity"] if member.kind in ("tree", "forest") else links):
                raise damaged("the link does not suit the model", *place, "link")
        if layer and len(layer.bias) != outputs_for(classes):
            raise damaged("bias needs a number for each output", "layer", "bias")
        if layer and (
            layer.link not in links or layer.inputs == ("logs" if classes else "logOdds")
        ):
            raise damaged("the layer's link or inputs do not suit the model", "layer")
        return self
