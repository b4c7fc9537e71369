"""From a call to its question."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from trees_service.exact.contract import defaults
from trees_service.exact.contract.fields import Context
from trees_service.exact.contract.naming import Naming
from trees_service.exact.contract.question import Question, Settings
from trees_service.exact.contract.requests import ModelRequest, RowsRequest, ignored_keys
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.protocol.call import Call

R = TypeVar("R", bound=RowsRequest)


def read_rows(model: type[R], call: Call) -> R:
    """The validated request. Keys that it has no use for are noted on the call."""
    if "rows" not in call.body and call.body:
        from trees_service.exact.contract.hints import refuse_misplaced_data

        refuse_misplaced_data(call.body)
    request = parse(model, call.body, Context(call.body))
    call.ignored += ignored_keys(model, call.body)
    return request


def read_question(model: type[ModelRequest], call: Call) -> Question:
    """`model` is the operation's request with `rows`."""
    request = read_rows(model, call)
    options, rows = request.options, request.rows
    names = request.feature_names or [f"x{index}" for index in range(options.dimensions)]
    drawn = options.mtry % options.dimensions
    exact = request.ties == "exact"
    return Question(
        request,
        False,
        [row.id for row in rows],
        [row.source_id or row.id for row in rows],
        [row.x for row in rows],
        [0] * options.dimensions,
        [row.y for row in rows],
        2 * (options.task == "classification"),
        None,
        Naming(names, request.level_names, request.target_name, request.class_names),
        Settings(options.criterion, options.max_depth, options.min_leaf, drawn, exact, True),
        options.seed,
    )


def records_of(request: RowsRequest, call: Call) -> list[dict[str, Any]]:
    """The rows as they were sent, every key in its place, but with their numbers as floats."""
    sent = call.body.get("rows", defaults.ROWS)
    return [{**record, "x": row.x, "y": row.y} for record, row in zip(sent, request.rows)]
