"""From a request by named columns to its question."""

from __future__ import annotations

from typing import Any

from trees_service.exact.contract.budget import check_budget
from trees_service.exact.contract.column_requests import COLUMNS_REQUESTS, TableKeys
from trees_service.exact.contract.columns import Columns, read_columns
from trees_service.exact.contract.fields import Context
from trees_service.exact.contract.naming import Naming
from trees_service.exact.contract.question import Question, Settings, is_plain_boosting
from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest, InvalidTable, LimitExceeded, quoted
from trees_service.protocol.validation import parse, wire_keys

_USUAL_DEPTH = 3
_TABLE_KEYS = wire_keys(TableKeys)


def question_by_columns(operation: str, body: Json) -> Question:
    keys = parse(TableKeys, {key: body[key] for key in body if key in _TABLE_KEYS})
    advice = 'For two classes, set {loss} to "log".' * (operation == "boosting")
    columns = read_columns(keys, implied_task(operation, body), advice)
    levels, classes = [feature.levels for feature in columns.features], columns.target.levels
    context = Context.of_columns(levels, len(classes or ()))
    request: Any = parse(COLUMNS_REQUESTS[operation], body, context)
    _check_method(operation, request, columns)
    named_levels = [
        own or given for own, given in zip(levels, request.level_names or [None] * len(levels))
    ]
    question = Question(
        operation,
        request,
        by_columns=True,
        ids=columns.ids,
        source_ids=columns.ids,
        points=list(zip(*(feature.values for feature in columns.features))),
        level_counts=[len(own or ()) for own in levels],
        targets=columns.target.values,
        classes=len(classes or ()),
        weights=columns.weights,
        naming=Naming(
            request.feature_names or [feature.name for feature in columns.features],
            named_levels,
            request.target_name or columns.target.name,
            request.class_names or classes,
        ),
        settings=_settings(operation, request, columns),
        seed=request.seed,
        id_column=columns.id_name,
    )
    check_budget(question)
    return question


def implied_task(operation: str, body: Json) -> str | None:
    """As it is given, or as another key implies; None if the target's cells must decide."""
    given, key, implied = body.get("task"), "criterion", None
    if operation == "adaboost":
        key, implied = "operation", "classification"
    elif operation == "boosting":
        key, implied = "loss", "classification" if body.get("loss") == "log" else "regression"
    elif "criterion" in body:
        implied = "regression" if body["criterion"] == "sse" else "classification"
    if given and implied and given != implied:
        value = operation if key == "operation" else body.get(key, "squared")
        raise InvalidRequest(f"The {key} {quoted(value)} is for {implied}, not {given}.", "/task")
    return given or implied


def _check_method(operation: str, request: Any, columns: Columns) -> None:
    target, most_levels = columns.target, limits.NAMED_LEVELS
    if request.mtry > len(columns.features):
        problem = f'"mtry" can be {len(columns.features)} at most, the number of features.'
        raise InvalidRequest(problem, "/mtry")
    if operation in ("boosting", "adaboost") and request.mtry:
        raise InvalidRequest(f'{operation} searches all features, so it takes no "mtry".', "/mtry")
    if operation == "boosting" and request.criterion not in (None, "sse"):
        problem = "boosting fits its trees to residuals, which are numbers."
        raise InvalidRequest(problem, "/criterion", advice="Leave out {criterion}.")
    if (
        operation in ("boosting", "adaboost")
        and target.levels
        and (count := len(target.levels)) != 2
    ):
        method = "Log loss" if operation == "boosting" else "AdaBoost"
        advice = "Set {positive} to one of them, to tell it from the rest." * (count > 2)
        problem = f"{method} needs two classes, and {quoted(target.name)} has {count}."
        raise InvalidTable(problem, "/target", advice=advice)
    for name, _, levels in columns.features:
        problem = f"Column {quoted(name)} has {(count := len(levels or ()))} levels"
        if count > most_levels:
            advice = "Put it in {ignore}."
            raise LimitExceeded(f"{problem}; the limit is {most_levels}.", "/table", advice=advice)
        if request.splits == "binary" and count > limits.NAMED_LEVELS_IN_SETS:
            problem += f", and at most {limits.NAMED_LEVELS_IN_SETS} can be parted in two sets."
            advice = 'Put it in {ignore}, or set {splits} to "multiway".'
            raise LimitExceeded(problem, "/table", advice=advice)


def _settings(operation: str, request: Any, columns: Columns) -> Settings:
    is_short, multiway = len(columns.ids) <= limits.ROWS, request.splits == "multiway"
    classifies = columns.target.levels and operation != "boosting"
    criterion = request.criterion or ("gini" if classifies else "sse")
    depth = request.max_depth
    if depth is None and request.max_leaves:
        depth = limits.NAMED_DEPTH
    elif depth is None:
        depth = 1 if operation == "adaboost" else limits.NAMED_DEPTH if multiway else _USUAL_DEPTH
    exact = request.ties != "computed" or not is_short
    is_plain = operation != "adaboost" and columns.weights is None
    is_plain &= operation != "boosting" or is_plain_boosting(request)
    has_many_ways = multiway and any(feature.levels for feature in columns.features)
    return Settings(
        criterion,
        depth,
        request.min_leaf,
        request.mtry if request.mtry < len(columns.features) else 0,
        exact,
        as_reference=is_plain and not exact,
        keeps_every_cut=is_short and (request.trace == "full" or request.explain or not exact),
        multiway=multiway,
        max_leaves=request.max_leaves or 0,
        min_gain=getattr(request, "min_gain", 0),
        has_opposite_sides=(operation, criterion, depth) == ("adaboost", "error", 1)
        and not has_many_ways,
    )
