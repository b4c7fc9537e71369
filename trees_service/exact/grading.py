"""The `split` operation: score any split, and say whether it is among the best."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, field_validator

from trees_service import limits
from trees_service.closed import ClosedModel
from trees_service.exact import inputs
from trees_service.exact.explanation import place
from trees_service.exact.fields import Checked, Finite, whole_number
from trees_service.exact.meter import meter_for
from trees_service.exact.numbers import finite
from trees_service.exact.requests import Context, Options, RowsRequest
from trees_service.exact.trace import Names
from trees_service.exact.tree import Tree, grow
from trees_service.validation import refuse_unknown_keys, wire_keys

if TYPE_CHECKING:
    from trees_service.exact.replies import SplitReply
    from trees_service.service import Call

_ILLEGAL = "Both children must meet the minimum leaf count; empty children are illegal."


def _feature(value: Any, context: Context) -> int:
    return whole_number(value, "Feature", 0, int(context.dimensions) - 1)


class SplitRequest(ClosedModel, RowsRequest):
    """Score the split `x[feature] <= threshold` of these rows."""

    feature: Annotated[int, Checked(_feature, minimum=0, maximum=limits.DIMENSIONS - 1)] = Field(
        description="The index of the feature."
    )
    threshold: Annotated[float, Finite("Threshold")] = Field(
        description="Rows at or below it go left."
    )

    @field_validator("options", mode="before")
    @classmethod
    def _only_known_options(cls, options: Any) -> Any:
        refuse_unknown_keys(options, wire_keys(Options))
        return options


def split(call: Call) -> SplitReply:
    request = inputs.read(SplitRequest, call)
    rows, targets = inputs.rows_of(request)
    settings = inputs.settings_of(request, exact=True)
    settings.max_depth = 0
    meter = meter_for(settings.criterion, [targets])
    stump = Tree(rows, settings, meter)
    grow([stump])

    below = sum(
        1 << row for row, x in enumerate(rows.points) if x[request.feature] <= request.threshold
    )
    above = rows.everything ^ below
    parent, left, right = stump.root.stats, meter.stats_of(below), meter.stats_of(above)
    legal = min(left["n"], right["n"]) >= settings.min_leaf
    weighted = None
    if targets:
        weighted = finite((left["risk"] + right["risk"]) / len(targets), "Weighted child impurity")

    search = stump.root_search()
    merits, _ = search.exact_merits(stump.referee())
    top = max(merits, default=None)
    left_ids, right_ids = Names(rows.ids).of([below, above])
    return {
        "feature": request.feature,
        "threshold": request.threshold,
        "lower": None,
        "upper": None,
        "parent": parent,
        "left": left,
        "right": right,
        "leftIds": left_ids,
        "rightIds": right_ids,
        "weighted": weighted,
        "gain": parent["impurity"] - weighted if legal and weighted is not None else None,
        "legal": legal,
        "reason": None if legal else _ILLEGAL,
        "optimal": legal and stump.referee().merits(rows.everything, [below]) == [top],
        "best": [place(search, index) for index, merit in enumerate(merits) if merit == top],
    }
