"""Rows, options, and the request for one tree.

Fields stand in the order in which the reference checks them, because the first fault is the one
reported. Checks that need an earlier field read it from a `Context`.
"""

from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from trees_service.exact.contract import defaults, opt_ins
from trees_service.exact.contract.fields import (
    Checked,
    Context,
    Finite,
    IntegerIn,
    identifier,
    is_finite_number,
    refusal,
    required,
    whole_number,
)
from trees_service.protocol import limits
from trees_service.protocol.digits import whole
from trees_service.protocol.errors import pointer
from trees_service.protocol.validation import Refusal, RequestModel, optional, wire_keys

_BAD_ID = "Row IDs must be unique nonempty strings."
_ID_LENGTH = {"minLength": 1, "maxLength": limits.ID_LENGTH}
_POINT_LENGTH = {"minItems": 1, "maxItems": limits.DIMENSIONS}
_PAIRINGS = [("classification", "gini"), ("classification", "entropy"), ("regression", "sse")]


def _paired(options: Any, context: Context) -> Any:
    if (context.options.get("task"), context.options.get("criterion")) not in _PAIRINGS:
        raise refusal("Classification requires Gini/entropy; regression requires SSE.")
    return options


def _mtry(value: Any, context: Context) -> int:
    return whole_number(value, "mtry", 0, context.dimensions)


class Options(RequestModel):
    """How a tree is grown. Given options are not merged with the defaults: all are required."""

    task: Literal["classification", "regression"] = required("Labels 0 and 1, or any numbers.")
    criterion: Literal["gini", "entropy", "sse"] = required(
        "The impurity: gini or entropy for classification, sse for regression."
    )
    dimensions: Annotated[int, IntegerIn("dimensions", 1, limits.DIMENSIONS)] = required(
        "The number of features in each row."
    )
    max_depth: Annotated[int, IntegerIn("maxDepth", 0, limits.DEPTH)] = required(
        "The most splits between the root and a leaf."
    )
    min_leaf: Annotated[int, IntegerIn("minLeaf", 1, limits.MIN_LEAF)] = required(
        "The fewest rows on each side of a split."
    )
    seed: Annotated[int, IntegerIn("seed", 0, limits.SEED)] = required(
        "Seeds the feature draws of `tree`."
    )
    mtry: Annotated[int, Checked(_mtry, minimum=0, maximum=limits.DIMENSIONS)] = required(
        "Features drawn at each node, at most `dimensions`; 0 means all."
    )


def _fresh_id(value: Any, context: Context) -> Any:
    if identifier(value, _BAD_ID) in context.ids:
        raise refusal(_BAD_ID)
    context.ids.add(value)
    return value


def _source_id(value: Any, context: Context) -> str:
    return identifier(value, "Source IDs must be nonempty strings.")


def _sized(message: str) -> Checked:
    def check(point: Any, context: Context) -> Any:
        if not isinstance(point, list) or len(point) != context.dimensions:
            raise refusal(message)
        return point

    return Checked(check, **_POINT_LENGTH)


def _label(value: Any, context: Context) -> Any:
    if context.classes and value not in (0, 1) and is_finite_number(value):
        raise refusal("Binary labels must be 0 or 1.")
    return value


class Row(RequestModel):
    """One observation. Other keys are allowed, and are echoed in sampled rows."""

    id: Annotated[str, Checked(_fresh_id, **_ID_LENGTH)] = required("Unique, and not blank.")
    source_id: Annotated[str, Checked(_source_id, **_ID_LENGTH)] = optional(
        "The row that this one is a copy of; reported in `sourceIds`."
    )
    x: Annotated[
        list[Annotated[float, Finite("Feature")]],
        _sized("Each row needs the declared number of feature entries."),
    ] = required("One value for each of `dimensions` features.")
    y: Annotated[float, Finite("Target"), Checked(_label)] = required(
        "The target; 0 or 1 for classification."
    )


def _object(row: Any, context: Context) -> Any:
    if not isinstance(row, dict):
        raise refusal(_BAD_ID)
    return row


def _few_rows(rows: Any, context: Context) -> Any:
    if not isinstance(rows, list) or len(rows) > limits.ROWS:
        raise refusal(f"Trees support 0..{limits.ROWS} observation rows.")
    return rows


class RowsRequest(RequestModel):
    """What all the small operations start from."""

    options: Annotated[Options, Checked(_paired)] = Field(
        default_factory=defaults.OPTIONS.copy,
        validate_default=True,
        description="Defaults to Gini classification on 2 features, to depth 3.",
    )
    rows: Annotated[
        list[Annotated[Row, Checked(_object)]], Checked(_few_rows, maxItems=limits.ROWS)
    ] = Field(
        default_factory=defaults.ROWS.copy,
        validate_default=True,
        description="The training rows. Defaults to six labelled rows with 2 features.",
    )


class _ProbeKey:
    probe: Annotated[
        list[Annotated[float, Finite("Prediction feature")]],
        _sized("Prediction needs exactly the declared number of features."),
    ] = optional("One point to predict with the unpruned tree.")


class PruningKeys:
    alpha: Annotated[
        float,
        Finite(
            "Pruning alpha", f"Pruning alpha must be in [0,{limits.ALPHA}].", ge=0, le=limits.ALPHA
        ),
    ] = optional("The cost of a leaf in cost-complexity pruning. Adds `pruned`.")
    prune_to: Annotated[int, Field(ge=1), BeforeValidator(whole)] = optional(
        "In place of `alpha`: the largest tree on the pruning path with at most this many leaves."
    )
    pruning_path: bool = Field(False, description="Add every pruned tree, from alpha 0 upwards.")

    @field_validator("prune_to")
    @classmethod
    def _one_way_to_prune(cls, leaves: int, info: ValidationInfo) -> int:
        if info.data.get("alpha") is not None:
            raise Refusal('"pruneTo" finds an alpha, so it cannot go with "alpha".')
        return leaves


class TreeRequest(PruningKeys, _ProbeKey, opt_ins.OptIns, RowsRequest):
    """Grow one tree."""


_known_keys = cache(wire_keys)


def ignored_keys(model: type[RowsRequest], body: dict[str, Any]) -> list[str]:
    """The paths of those keys of a valid request that have no effect."""
    known, known_options = _known_keys(model), _known_keys(Options)
    paths = [pointer(key) for key in body if key not in known]
    return paths + [
        pointer("options", k) for k in body.get("options", ()) if k not in known_options
    ]
