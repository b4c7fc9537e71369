"""The opt-in keys of the operations that grow trees, beyond the reference's."""

from typing import Annotated, Any, Literal, get_args

from pydantic import ConfigDict, Field

from trees_service.exact.contract.fields import (
    Cell,
    Context,
    Vetted,
    is_finite_number,
    place_among,
    spelled,
)
from trees_service.protocol import limits
from trees_service.protocol.errors import LimitExceeded, quoted
from trees_service.protocol.validation import (
    Refusal,
    RequestModel,
    optional,
    refuse_unknown_keys,
    wire_keys,
)


def checked_point(point: Any, context: Context, *within: object) -> Any:
    """With each level as its place among its column's."""
    if not isinstance(point, list) or len(point) != context.dimensions:
        cells = "cells, one for each feature" if any(context.levels) else "numbers"
        raise Refusal(f"A point must be a list of {int(context.dimensions)} {cells}.", *within)
    point = point.copy()
    for index, value in enumerate(point):
        if levels := context.levels and context.levels[index]:
            point[index] = _level(value, levels, *within, index)
        elif not is_finite_number(value):
            raise Refusal("A point's features must be finite numbers.", *within, index)
    return point


def _level(value: Any, levels: list[str], *within: object) -> int:
    if (place := place_among(spelled(value), levels)) is not None:
        return place
    if len(levels) == 2 and is_finite_number(value) and value in (0, 1):
        return int(value)
    known = ", ".join(map(quoted, levels))
    raise Refusal(f"{quoted(value)} is not a level of that feature. It has {known}.", *within)


def _probes(points: Any, context: Context) -> Any:
    """The points as a matrix. They are checked in bulk, and one by one only to name a fault."""
    from trees_service.exact.contract.points import as_matrix

    if not isinstance(points, list):
        raise Refusal("probes must be a list of points.")
    if len(points) > limits.PROBES:
        raise Refusal(f"probes is limited to {limits.PROBES:,} points.", kind=LimitExceeded)
    if any(context.levels):
        points = [checked_point(point, context, index) for index, point in enumerate(points)]
    try:
        return as_matrix(points, int(context.dimensions))
    except ValueError:
        for index, point in enumerate(points):
            checked_point(point, context, index)
        raise


def _axes(features: Any, context: Context, *within: object) -> Any:
    if not isinstance(features, list) or len(features) not in (1, 2):
        raise Refusal("A surface needs a list of one or two features.", *within)
    last = int(context.dimensions) - 1
    for index, feature in enumerate(features):
        if not is_finite_number(feature) or feature not in range(last + 1):
            raise Refusal(f"A surface feature must be an integer in [0,{last}].", *within, index)
        if feature in features[:index]:
            raise Refusal("The two features of a surface must differ.", *within, index)
    return [int(feature) for feature in features]


class SurfaceOptions(RequestModel):
    """Which slice of feature space to map."""

    model_config = ConfigDict(extra="forbid")

    features: Annotated[list[int], Vetted(_axes, minItems=1, maxItems=2)] = Field(
        description="The one or two features that vary, by index."
    )
    at: Annotated[list[Cell], Vetted(checked_point)] = optional(
        "A full point that fixes the other features; needed only if there are others."
    )


def _surface(surface: Any, context: Context) -> Any:
    if isinstance(surface, str):
        if surface != "auto":
            raise Refusal('"surface" should be an object, or "auto".')
        return surface
    refuse_unknown_keys(surface, wire_keys(SurfaceOptions))
    if isinstance(surface, dict) and "at" not in surface:
        features = surface.get("features")
        if features is not None and len(_axes(features, context, "features")) < context.dimensions:
            raise Refusal('This surface needs "at", a full point for the other features.', "at")
    return SurfaceOptions.model_validate(surface, context=context)


def _names(names: Any, context: Context) -> Any:
    if not isinstance(names, list) or len(names) != context.dimensions:
        raise Refusal(f"featureNames must be a list of {int(context.dimensions)} names.")
    names = [_name(name, "feature", index) for index, name in enumerate(names)]
    if context.levels and len(set(names)) < len(names):
        raise Refusal("featureNames must all differ.")
    return names


def _name(name: Any, what: str, *within: object) -> Any:
    if not isinstance(name, str) or not name.strip():
        raise Refusal(f"A {what} name must be a nonempty string.", *within)
    if len(name) > limits.ID_LENGTH:
        message = f"A {what} name is limited to {limits.ID_LENGTH} characters."
        raise Refusal(message, *within, kind=LimitExceeded)
    return name


def _pair(names: Any, what: str, *within: object) -> Any:
    if not isinstance(names, list) or len(names) != 2 or names[0] == names[1]:
        raise Refusal(f"There must be two different {what} names, for 0 and for 1.", *within)
    return [_name(name, what, *within, index) for index, name in enumerate(names)]


def _class_names(names: Any, context: Context) -> Any:
    if context.classes != 2 and not context.is_log_loss:
        raise Refusal("classNames are for classification, with two classes.")
    return _pair(names, "class")


def _level_names(pairs: Any, context: Context) -> Any:
    if not isinstance(pairs, list) or len(pairs) != context.dimensions:
        raise Refusal(f"levelNames must be a list of {int(context.dimensions)} pairs or nulls.")
    return [pair if pair is None else _pair(pair, "level", n) for n, pair in enumerate(pairs)]


FigureName = Literal[
    "impurity", "gain", "gains", "oobMetric", "predictions", "loss", "errors", "alphas", "weights"
]


def _asked_figures(names: Any, context: Context) -> Any:
    known = get_args(FigureName)
    if not isinstance(names, list) or any(name not in known for name in names):
        raise Refusal(f'"ask" should be a list of some of these: {", ".join(known)}.')
    return names


class OptIns:
    trace: Literal["full", "compact"] = Field(
        "full", description="compact leaves out every `candidates` key."
    )
    ties: Literal["computed", "exact"] = optional(
        "Compare gains as computed in floating point, or exactly. The reference's requests default "
        "to computed, and all others to exact. Past 32 rows ties are always exact."
    )
    explain: bool = Field(False, description="Add rules, ties, runners-up and importance.")
    feature_names: Annotated[list[str], Vetted(_names)] = optional(
        "One name for each feature, used in rules and pictures."
    )
    target_name: Annotated[str, Vetted(lambda name, _: _name(name, "target"))] = optional(
        "The target's name, likewise."
    )
    class_names: Annotated[list[str], Vetted(_class_names, minItems=2, maxItems=2)] = optional(
        "The names of the classes 0 and 1."
    )
    level_names: Annotated[list[list[str] | None], Vetted(_level_names)] = optional(
        "For each feature: null, or if it holds only 0 and 1, the names of those."
    )
    ask: Annotated[list[FigureName], Vetted(_asked_figures)] = optional(
        "For `grade` alone: the figures that a student must give. By default an ensemble's totals."
    )
    probes: Annotated[list[list[Cell]], Vetted(_probes, maxItems=limits.PROBES)] = optional(
        "Points to predict. A feature that has levels takes one of them."
    )
    surface: Annotated[SurfaceOptions | Literal["auto"], Vetted(_surface)] = optional(
        "Add the exact prediction over one or two features. auto takes the two that sort most "
        "rows, with the others at their medians."
    )
