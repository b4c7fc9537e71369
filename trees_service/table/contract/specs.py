"""The settings of each kind of model. Those that depend on the table are filled in by `filled`,
which takes the model's path in the request for its errors.
"""

from collections.abc import Callable, Sequence
from math import ceil, isqrt
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, Tag, model_validator

from trees_service.protocol import limits
from trees_service.protocol.closed import ClosedModel
from trees_service.protocol.errors import InvalidRequest, quoted
from trees_service.protocol.validation import UNION_TAG, Refusal, optional, wire_keys
from trees_service.table.arrays import outputs_for
from trees_service.table.contract.fields import (
    Depth,
    Name,
    Positive,
    Seed,
    TreeCount,
    Whole,
    by_kind,
    limited,
)

LossName = Literal["squared", "absolute", "poisson", "quantile"]

_NAME = "How replies and stacks refer to this model. Defaults to its kind."
_DEPTH = "The most splits between the root and a leaf."
_MIN_LEAF = "The fewest training rows in a leaf. The default grows with the table."


class Size(NamedTuple):
    """Of a training table."""

    rows: int
    features: int
    classes: int  # 0 for regression
    rarest: int  # the rows of the rarest class; or all rows
    separable: int  # about the most leaves that a tree could find a use for
    usual_loss: LossName = "squared"  # for numbers: the one that the metric asks for
    usual_quantile: float | None = None

    @property
    def outputs(self) -> int:
        return outputs_for(self.classes)

    def leaf_for_rarest(self, rows: float) -> int:
        """`rows` for a leaf, or fewer if the rarest class could not fill several such."""
        return max(min(ceil(rows), self.rarest // 4), 1)

    @property
    def node_bytes(self) -> int:
        """In a stored model, without any set of levels."""
        return ceil(4 / 3 * (23 + (4 * self.classes if self.classes > 2 else 8)))


class _Spec(ClosedModel):
    @model_validator(mode="wrap")
    @classmethod
    def _own_settings(cls, data: Any, validate: Callable[[Any], Self]) -> Self:
        """Points to the right kind, where a setting is another's."""
        for key in data if isinstance(data, dict) else ():
            kinds = [name for name, spec in _KINDS.items() if key in wire_keys(spec)]
            if kinds and key not in wire_keys(cls):
                own = next(name for name, spec in _KINDS.items() if spec is cls)
                problem = f"A {own} model has no setting {quoted(key)}."
                raise Refusal(f"{problem} It is for the model kind {' or '.join(kinds)}.", key)
        return validate(data)

    @property
    def named_loss(self) -> LossName | None:
        return None

    @property
    def predicted_quantile(self) -> float | None:
        return None

    def _filled(self, **defaults: Any) -> Self:
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return self.model_copy(update=unset)

    def settings(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_none=True)


class _SpecWithLoss(_Spec):
    loss: LossName = optional("For numbers: what training lowers. By default it follows `metric`.")
    quantile: Annotated[float, Field(gt=0, lt=1)] = optional(
        "For the quantile loss: the share of targets that should lie below the prediction."
    )

    @model_validator(mode="after")
    def _quantile_with_its_loss(self) -> Self:
        if self.loss == "quantile" and self.quantile is None:
            raise Refusal('The quantile loss needs a "quantile", such as 0.9.', "loss")
        if self.quantile is not None and self.loss not in (None, "quantile"):
            raise Refusal(f'"quantile" cannot go with the {self.loss} loss.', "quantile")
        return self

    @property
    def named_loss(self) -> LossName | None:
        return "quantile" if self.quantile else self.loss

    @property
    def predicted_quantile(self) -> float | None:
        return 0.5 if self.loss == "absolute" else self.quantile

    def _with_loss(self, size: Size, path: str) -> Self:
        if size.classes and self.named_loss:
            problem = f"The {self.named_loss} loss is for numbers, and this target has classes."
            advice = 'Leave it out, or set {task} to "regression".'
            raise InvalidRequest(problem, f"{path}/loss", advice=advice)
        usual = self.named_loss or size.usual_loss
        spec = self._filled(name=self.kind, loss=None if size.classes else usual)  # type: ignore[attr-defined]
        return spec._filled(quantile=size.usual_quantile if spec.loss == "quantile" else None)


class TreeSpec(_Spec):
    """One decision tree."""

    name: Name = optional(_NAME)
    kind: Literal["tree"] = Field(description="The kind of model.")
    criterion: Literal["gini", "entropy"] = optional("For classes; Gini by default.")
    max_depth: Depth = optional(f"{_DEPTH} Defaults to the limit.")
    max_leaves: Positive = optional("Keep the splits that gain most, up to this many leaves.")
    min_leaf: Positive = optional(_MIN_LEAF)
    prune: bool = optional(
        "Prune by cross-validated cost-complexity. True unless `maxDepth` or `maxLeaves` is given."
    )

    def filled(self, size: Size, path: str) -> Self:
        if self.criterion and not size.classes:
            problem = "A criterion is for classes, and this target is regressed."
            advice = 'Leave it out, or set {task} to "classification".'
            raise InvalidRequest(problem, f"{path}/criterion", advice=advice)
        is_open = self.max_depth is None and self.max_leaves is None
        prune = is_open if self.prune is None else self.prune
        return self._filled(
            name=self.kind,
            criterion="gini" if size.classes else None,
            max_depth=limits.TABLE_DEPTH,
            min_leaf=size.leaf_for_rarest(min(size.rows / 25, 5 if prune else 20)),
            prune=prune,
        )


class ForestSpec(_Spec):
    """Trees on bootstrap samples, which are averaged or vote."""

    name: Name = optional(_NAME)
    kind: Literal["forest"] = Field("forest", description="The kind of model.")
    trees: TreeCount = Field(100, description="The number of trees.")
    features: Positive = optional(
        "How many columns each node or tree draws. The default depends on the table and task."
    )
    features_per: Literal["node", "tree"] = Field("node", description="What draws the columns.")
    max_depth: Depth = Field(limits.TABLE_DEPTH, description=_DEPTH)
    min_leaf: Positive = optional(_MIN_LEAF)
    vote: Literal["mean", "majority"] = Field(
        "mean", description="For classes: average the leaves' class shares, or count votes."
    )
    seed: Seed = Field(0, description="Seeds the row and column draws.")

    def filled(self, size: Size, path: str) -> Self:
        # Memory sets the leaves that a tree may have, and so the least that they may hold.
        min_leaf = ceil(size.separable / min(4000, 200_000 // size.outputs))
        drawn = ceil(0.45 * size.features)
        if size.classes:
            min_leaf = max(min_leaf, size.leaf_for_rarest(min(size.rows / 1000, 5)))
            drawn = max(isqrt(size.features), ceil(size.features / 3))
        return self._filled(name=self.kind, features=drawn, min_leaf=min_leaf)


class BoostingSpec(_SpecWithLoss):
    """Trees fitted one after another. Most defaults depend on whether `rounds` is given."""

    name: Name = optional(_NAME)
    kind: Literal["boosting"] = Field(description="The kind of model.")
    rate: Annotated[float, Field(gt=0, le=1)] = optional(
        "The share of each tree's step that is taken."
    )
    rounds: TreeCount = optional(
        "The number of trees in one plain booster. Left out, boosting finds its own length."
    )
    folds: Annotated[int, Field(ge=1, le=limits.TABLE_FOLDS), Whole] = optional(
        "Without `rounds`: how many boosters are averaged, each holding out its own fold. "
        "One alone holds out a tenth."
    )
    max_depth: Depth = optional(_DEPTH)
    min_leaf: Positive = optional(_MIN_LEAF)
    l2: Annotated[float, Field(ge=0, le=limits.TABLE_L2)] = optional(
        "Added to each leaf's curvature, to shrink it."
    )
    features: Positive = optional("How many columns each node draws.")
    cuts: Annotated[int, Field(ge=0, le=limits.TABLE_THRESHOLDS), Whole] = optional(
        "About how many of a number's thresholds a node tries, from a random start; 0 for all."
    )
    row_share: Annotated[float, Field(gt=0, le=1)] = optional(
        "The share of the rows that each tree draws."
    )
    seed: Seed = Field(0, description="Seeds the row and column draws.")

    @model_validator(mode="after")
    def _one_length(self) -> Self:
        if self.rounds is not None and self.folds is not None:
            raise Refusal('"folds" find the length, so they cannot go with "rounds".', "folds")
        return self

    def filled(self, size: Size, path: str) -> Self:
        spec = self._with_loss(size, path)
        if self.rounds is not None:
            return spec._filled(
                rate=0.1,
                max_depth=5,
                min_leaf=min(ceil(size.rows / 8), 20),
                l2=0.1,
                features=size.features,
                cuts=0,
                row_share=1.0,
            )
        return spec._filled(
            rate=0.08 if size.rows < 300_000 else 0.15,
            # Many classes make both the work and the stored model larger.
            folds=6 if size.rows * size.outputs * size.node_bytes <= 8_000_000 else 1,
            max_depth=3 if size.rows < 1000 else 4 if size.rows < 3000 else 6,
            min_leaf=size.leaf_for_rarest(min(size.rows / 25, 4) if size.rows < 20_000 else 20),
            l2=0.5,
            features=ceil(0.6 * size.features),
            # Thresholds that differ from tree to tree smooth what a few rows can show.
            cuts=min(max(size.rows // 500, 1), 32),
            row_share=0.8,
        )


class LinearSpec(_SpecWithLoss):
    """A penalised linear, logistic or Poisson model."""

    name: Name = optional(_NAME)
    kind: Literal["linear"] = Field(description="The kind of model.")
    l2: Annotated[float, Field(ge=0, le=limits.TABLE_L2)] = optional(
        "The penalty on the squared coefficients. Left out, cross-validation finds it."
    )

    def filled(self, size: Size, path: str) -> Self:
        return self._with_loss(size, path)


_Tree = Annotated[TreeSpec, Tag(UNION_TAG + "tree")]
_Forest = Annotated[ForestSpec, Tag(UNION_TAG + "forest")]
_Boosting = Annotated[BoostingSpec, Tag(UNION_TAG + "boosting")]
_Linear = Annotated[LinearSpec, Tag(UNION_TAG + "linear")]
_Named = Annotated[str, Tag(UNION_TAG + "name")]
TreesSpec = TreeSpec | ForestSpec | BoostingSpec
BaseSpec = TreesSpec | LinearSpec
AnyBase = Annotated[
    _Tree | _Forest | _Boosting | _Linear, by_kind("tree", "forest", "boosting", "linear")
]


class StackSpec(_SpecWithLoss):
    """A linear, logistic or softmax layer over other models' outputs."""

    name: Name = optional(_NAME)
    kind: Literal["stack"] = Field(description="The kind of model.")
    base: Annotated[
        list[
            Annotated[
                _Named | _Tree | _Forest | _Boosting | _Linear,
                by_kind("name", "tree", "forest", "boosting", "linear"),
            ]
        ],
        Field(min_length=1),
        limited("models", limits.TABLE_MODELS),
    ] = optional("Models, by name or inline. Defaults to the other models, or one of each kind.")
    fit_on: Literal["outOfFold", "validation", "train"] = Field(
        "outOfFold", description="Which outputs the layer learns from. `train` leaks."
    )
    folds: Annotated[int, Field(ge=2, le=limits.TABLE_FOLDS), Whole] = Field(
        5, description="For `outOfFold`: the folds of a base that holds out no rows of its own."
    )
    layer_steps: Annotated[int, Field(ge=1, le=limits.TABLE_LAYER_STEPS), Whole] = optional(
        "Take this many steps of gradient descent, with no penalty, as the lessons do."
    )

    def filled(self, size: Size, path: str) -> Self:
        return self._with_loss(size, path)


Spec = BaseSpec | StackSpec
AnySpec = Annotated[
    _Tree | _Forest | _Boosting | _Linear | Annotated[StackSpec, Tag(UNION_TAG + "stack")],
    by_kind("tree", "forest", "boosting", "linear", "stack"),
]
_KINDS = {
    "tree": TreeSpec,
    "forest": ForestSpec,
    "boosting": BoostingSpec,
    "linear": LinearSpec,
    "stack": StackSpec,
}


def with_usual_kind(model: Any) -> Any:
    """For `fit`. Elsewhere a model that names no kind is a forest."""
    only_for_forests = wire_keys(ForestSpec) - wire_keys(BoostingSpec)
    if isinstance(model, dict) and only_for_forests.isdisjoint(model):
        return {"kind": "boosting"} | model
    return model


def one_of_each() -> list[BaseSpec]:
    return [
        TreeSpec(kind="tree"),
        ForestSpec(kind="forest"),
        BoostingSpec(kind="boosting"),
        LinearSpec(kind="linear"),
    ]


def and_their_bases(specs: Sequence[Spec]) -> list[Spec]:
    """These models, and those that their stacks spell out."""
    bases = (base for spec in specs if isinstance(spec, StackSpec) for base in spec.base or ())
    return [*specs, *(base for base in bases if not isinstance(base, str))]


def needs_numbers(specs: Sequence[Spec]) -> bool:
    """Whether a linear model is among these, for which a column's bins are not enough."""
    has_usual_bases = all(isinstance(s, StackSpec) for s in specs) and any(
        isinstance(s, StackSpec) and not s.base for s in specs
    )
    return has_usual_bases or any(isinstance(spec, LinearSpec) for spec in and_their_bases(specs))


def agreed(versions: Sequence[Any]) -> Any:
    """Settings as each split filled them in, without those on which the splits differ."""
    first = versions[0]
    if isinstance(first, list):
        return [agreed(entries) for entries in zip(*versions)]
    if not isinstance(first, dict):
        return first
    return {
        key: agreed([version[key] for version in versions])
        for key, value in first.items()
        if isinstance(value, list) or all(version[key] == value for version in versions)
    }
