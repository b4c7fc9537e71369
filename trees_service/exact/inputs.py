"""From a call to what the engine works on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from trees_service.exact.contract import defaults
from trees_service.exact.contract.fields import Context
from trees_service.exact.contract.requests import ModelRequest, RowsRequest, ignored_keys
from trees_service.exact.engine.rows import Rows
from trees_service.exact.engine.tree import Settings
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.protocol.call import Call

R = TypeVar("R", bound=RowsRequest)


def read(model: type[R], call: Call) -> R:
    """The validated request. Keys that it has no use for are noted on the call."""
    if "rows" not in call.body and call.body:
        from trees_service.exact.contract.hints import refuse_misplaced_data

        refuse_misplaced_data(call.body)
    request = parse(model, call.body, Context(call.body))
    call.ignored += ignored_keys(model, call.body)
    return request


def settings_for(request: ModelRequest, call: Call) -> Settings:
    settings = settings_of(request, request.ties == "exact")
    settings.guide = call.guide
    return settings


def settings_of(request: RowsRequest, exact: bool) -> Settings:
    options = request.options
    return Settings(
        options.criterion,
        options.dimensions,
        options.max_depth,
        options.min_leaf,
        options.mtry,
        exact,
    )


def rows_of(request: RowsRequest) -> tuple[Rows, list[float]]:
    """The rows, and their targets."""
    given = request.rows
    rows = Rows(
        [row.id for row in given],
        [row.source_id or row.id for row in given],
        [row.x for row in given],
    )
    return rows, [row.y for row in given]


def records_of(request: RowsRequest, call: Call) -> list[dict[str, Any]]:
    """The rows as they were sent, every key in its place, but with their numbers as floats."""
    sent = call.body.get("rows", defaults.ROWS)
    return [{**record, "x": row.x, "y": row.y} for record, row in zip(sent, request.rows)]
