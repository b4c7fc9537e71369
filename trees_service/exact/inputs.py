"""From a call to what the engine works on."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from trees_service.exact.contract import defaults
from trees_service.exact.contract.fields import Context
from trees_service.exact.contract.requests import Options, RowsRequest
from trees_service.exact.engine.rows import Rows
from trees_service.exact.engine.tree import Settings
from trees_service.protocol.errors import pointer
from trees_service.protocol.validation import parse, wire_keys

if TYPE_CHECKING:
    from trees_service.protocol.call import Call

R = TypeVar("R", bound=RowsRequest)
_known_keys = cache(wire_keys)


def read(model: type[R], call: Call) -> R:
    """The validated request. Keys that it has no use for are noted on the call."""
    context = Context(call.body)
    request = parse(model, call.body, context)
    known, known_options = _known_keys(model), _known_keys(Options)
    call.ignored += [pointer(key) for key in call.body if key not in known]
    call.ignored += [pointer("options", key) for key in context.options if key not in known_options]
    return request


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
