"""The settings of each kind of model. Those that depend on the table are filled in by `filled`."""

from math import ceil, isqrt
from typing import Annotated, Any, Literal, Self

from pydantic import Field, Tag

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.validation import UNION_TAG, optional
from trees_service.table.fields import (
    Depth,
    Name,
    Positive,
    Seed,
    TreeCount,
    Whole,
    by_kind,
    limited,
)

_NAME = "How replies and stacks refer to this model. Defaults to its kind."
_DEPTH = "The most splits between the root and a leaf."
_MIN_LEAF = "The fewest training rows in a leaf. The default grows with the table."


class _Spec(ClosedModel):
    def _filled(self, **defaults: Any) -> Self:
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return self.model_copy(update=unset)


class TreeSpec(_Spec):
    """One decision tree."""

    name: Name = optional(_NAME)
    kind: Literal["tree"] = Field(description="The kind of model.")
    max_depth: Depth = Field(6, description=_DEPTH)
    min_leaf: Positive = optional(_MIN_LEAF)

    def filled(self, rows: int, features: int, classifies: bool) -> Self:
        return self._filled(name=self.kind, min_leaf=min(ceil(rows / 25), 20))


class ForestSpec(_Spec):
    """Trees on bootstrap samples, which vote or are averaged."""

    name: Name = optional(_NAME)
    kind: Literal["forest"] = Field("forest", description="The kind of model.")
    trees: TreeCount = Field(100, description="The number of trees.")
    features: Positive = optional(
        "How many columns each node or tree draws. The default depends on the table and task."
    )
    features_per: Literal["node", "tree"] = Field("node", description="What draws the columns.")
    max_depth: Depth = Field(limits.TABLE_DEPTH, description=_DEPTH)
    min_leaf: Positive = optional(_MIN_LEAF)
    seed: Seed = Field(0, description="Seeds the row and column draws.")

    def filled(self, rows: int, features: int, classifies: bool) -> Self:
        drawn = isqrt(features) if classifies else ceil(0.45 * features)
        return self._filled(name=self.kind, features=drawn, min_leaf=ceil(rows / 4000))


class BoostingSpec(_Spec):
    """Trees fitted one after another to the logistic loss or the squared error."""

    name: Name = optional(_NAME)
    kind: Literal["boosting"] = Field(description="The kind of model.")
    rate: float = Field(0.1, gt=0, le=1, description="The share of each tree's step that is taken.")
    rounds: TreeCount = Field(120, description="The number of trees.")
    max_depth: Depth = Field(5, description=_DEPTH)
    min_leaf: Positive = optional(_MIN_LEAF)
    l2: float = Field(
        0.1, ge=0, le=limits.TABLE_L2, description="Added to each leaf's curvature, to shrink it."
    )

    def filled(self, rows: int, features: int, classifies: bool) -> Self:
        return self._filled(name=self.kind, min_leaf=min(ceil(rows / 8), 20))


_Tree = Annotated[TreeSpec, Tag(UNION_TAG + "tree")]
_Forest = Annotated[ForestSpec, Tag(UNION_TAG + "forest")]
_Boosting = Annotated[BoostingSpec, Tag(UNION_TAG + "boosting")]
_Named = Annotated[str, Tag(UNION_TAG + "name")]
BaseSpec = TreeSpec | ForestSpec | BoostingSpec
AnyBase = Annotated[_Tree | _Forest | _Boosting, by_kind("tree", "forest", "boosting")]


class StackSpec(_Spec):
    """A logistic or linear layer over other models' outputs."""

    name: Name = optional(_NAME)
    kind: Literal["stack"] = Field(description="The kind of model.")
    base: Annotated[
        list[
            Annotated[
                _Named | _Tree | _Forest | _Boosting, by_kind("name", "tree", "forest", "boosting")
            ]
        ],
        Field(min_length=1),
        limited("models", limits.TABLE_MODELS),
    ] = optional("Models, by name or inline. Defaults to the other models, or one of each kind.")
    fit_on: Literal["outOfFold", "validation", "train"] = Field(
        "outOfFold", description="Which outputs the layer learns from. `train` leaks."
    )
    folds: Annotated[int, Field(ge=2, le=limits.TABLE_FOLDS), Whole] = Field(
        5, description="The number of folds for `outOfFold`."
    )

    def filled(self, rows: int, features: int, classifies: bool) -> Self:
        return self._filled(name=self.kind)


Spec = BaseSpec | StackSpec
AnySpec = Annotated[
    _Tree | _Forest | _Boosting | Annotated[StackSpec, Tag(UNION_TAG + "stack")],
    by_kind("tree", "forest", "boosting", "stack"),
]


def one_of_each() -> list[BaseSpec]:
    return [TreeSpec(kind="tree"), ForestSpec(kind="forest"), BoostingSpec(kind="boosting")]
