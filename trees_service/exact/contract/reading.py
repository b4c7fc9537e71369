"""From a call to its question, in either form."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

from trees_service.exact.contract import defaults
from trees_service.exact.contract.fields import Context
from trees_service.exact.contract.naming import Naming
from trees_service.exact.contract.question import Question, Settings, is_plain_boosting
from trees_service.exact.contract.requests import RowsRequest, ignored_keys
from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, pointer
from trees_service.protocol.validation import parse

if TYPE_CHECKING:
    from trees_service.protocol.call import Call, Json

R = TypeVar("R", bound=RowsRequest)


def is_by_columns(request: Json) -> bool:
    return "rows" not in request and isinstance(request.get("table"), dict)


def read_rows(model: type[R], call: Call) -> R:
    """The validated request. Keys that it has no use for are noted on the call."""
    if "rows" not in call.body and call.body:
        from trees_service.exact.contract.hints import refuse_misplaced_data

        refuse_misplaced_data(call.body)
    request = parse(model, call.body, Context(call.body))
    call.ignored += ignored_keys(model, call.body)
    return request


def read_question(model: type[RowsRequest], call: Call) -> Question:
    """`model` is the operation's request with `rows`, and is named for it."""
    operation = model.__name__.removesuffix("Request").lower()
    if is_by_columns(call.body):
        from trees_service.exact.contract.column_reading import question_by_columns

        return question_by_columns(operation, call.body)
    request: Any = read_rows(model, call)
    options, rows = request.options, request.rows
    names = request.feature_names or [f"x{index}" for index in range(options.dimensions)]
    is_log = operation == "boosting" and request.loss == "log"
    as_reference = (
        is_plain_boosting(request) if operation == "boosting" else operation != "adaboost"
    )
    # Rounding decides ties by default only where the reference has a reply to match.
    exact = request.ties == "exact" if request.ties else not as_reference
    settings = Settings(
        "sse" if is_log else options.criterion,
        options.max_depth,
        options.min_leaf,
        options.mtry if options.mtry < options.dimensions else 0,
        exact,
        as_reference,
        min_gain=request.min_gain if operation == "boosting" else 0,
        has_opposite_sides=options.criterion == "error" and options.max_depth == 1,
    )
    question = Question(
        operation,
        request,
        by_columns=False,
        ids=[row.id for row in rows],
        source_ids=[row.source_id or row.id for row in rows],
        points=[row.x for row in rows],
        level_counts=[0] * options.dimensions,
        targets=[row.y for row in rows],
        classes=2 * (options.task == "classification" or is_log),
        weights=None,
        naming=Naming(names, request.level_names, request.target_name, request.class_names),
        settings=settings,
        seed=options.seed,
    )
    if not as_reference:
        _check_targets(question)
    return question


def _check_targets(question: Question) -> None:
    """For the methods that the reference lacks."""
    if question.classes and set(question.targets) != {0, 1}:
        raise InvalidRequest(
            "This method needs rows of both classes, 0 and 1, and no other.", "/rows"
        )
    for row, y in enumerate(question.targets):
        if abs(y) > limits.TABLE_TARGET:
            problem = f"With these keys a target can be {limits.TABLE_TARGET} at most."
            raise InvalidRequest(problem, pointer("rows", row, "y"))


def records_of(request: RowsRequest, call: Call) -> list[dict[str, Any]]:
    """The rows as they were sent, every key in its place, but with their numbers as floats."""
    sent = call.body.get("rows", defaults.ROWS)
    return [{**record, "x": row.x, "y": row.y} for record, row in zip(sent, request.rows)]
