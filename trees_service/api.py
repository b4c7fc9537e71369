"""The table operations as plain functions.

A table is a pandas DataFrame, a mapping of names to columns, a `pathlib.Path` of a CSV file, or
a request's own `{"csv": …}` or `{"columns": …}`. Keyword arguments are the request's keys, in
snake_case or camelCase. Each function returns the reply, or raises a `ServiceError`.
"""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from trees_service.protocol.errors import InvalidRequest
from trees_service.service import dispatch

Reply = dict[str, Any]


def compare(table: Any, target: str, **settings: Any) -> Reply:
    """Fit several models, choose one without the test rows, and judge all on those."""
    return _ask("compare", table, {"target": str(target)}, settings)


def stability(table: Any, target: str, **settings: Any) -> Reply:
    """Measure how a forest's score moves with its seed, and how its trees differ."""
    return _ask("stability", table, {"target": str(target)}, settings)


def tune(table: Any, target: str, **settings: Any) -> Reply:
    """Try every combination of the settings in `grid`, and choose the first best."""
    return _ask("tune", table, {"target": str(target)}, settings)


def fit(table: Any, target: str, **settings: Any) -> Reply:
    """Train one model on all the rows. The reply's `model` is plain JSON data."""
    return _ask("fit", table, {"target": str(target)}, settings)


def predict(model: Mapping[str, Any], table: Any, **settings: Any) -> Reply:
    """Apply a fitted model, or the `fit` reply that holds one, to a table."""
    return _ask("predict", table, {"model": fitted_model(model)}, settings)


def evaluate(model: Mapping[str, Any], table: Any, **settings: Any) -> Reply:
    """Score a fitted model, or the `fit` reply that holds one, on a table that has its target."""
    return _ask("evaluate", table, {"model": fitted_model(model)}, settings)


def fitted_model(stored: Any) -> Any:
    """The model itself, whether it was stored alone or inside its `fit` reply."""
    is_reply = isinstance(stored, Mapping) and "format" not in stored
    return stored.get("model", stored) if is_reply else stored


def _ask(operation: str, table: Any, keys: dict[str, Any], settings: dict[str, Any]) -> Reply:
    request = _as_json({key: value for key, value in settings.items() if value is not None})
    # Columns are known by their names as text, whatever they were in a DataFrame.
    for key in ("features", "ignore", "missing"):
        if key in request:
            given = request[key]
            request[key] = [str(name) for name in (given if isinstance(given, list) else [given])]
    reading = {
        key: request.pop(key) for key in ("delimiter", "decimal", "dateOrder") if key in request
    }
    return dispatch(request | keys | {"operation": operation, "table": _source(table) | reading})


def _as_json(value: Any) -> Any:
    """Settings as a request would hold them: camelCase keys, lists, and Python's own numbers."""
    from trees_service.protocol.validation import camel_case

    if isinstance(value, Mapping):
        return {camel_case(str(key)): _as_json(item) for key, item in value.items()}
    value = value.tolist() if hasattr(value, "tolist") else value
    return [_as_json(item) for item in value] if isinstance(value, list | tuple | range) else value


def _source(table: Any) -> dict[str, Any]:
    from trees_service.protocol.extra import require_tables

    require_tables()
    if isinstance(table, PathLike):
        from trees_service.table.reading.files import read_text

        return {"csv": read_text(table)}
    if not hasattr(table, "items"):
        raise InvalidRequest(
            'A table must be a DataFrame, a mapping of columns, a pathlib.Path or {"csv": text}.',
            "/table",
        )
    if isinstance(table, Mapping) and (
        isinstance(table.get("csv"), str) or isinstance(table.get("columns"), Mapping)
    ):
        return dict(table)
    from trees_service.table.reading.table import check_names

    columns = [(str(name), values) for name, values in table.items()]
    check_names([name for name, _ in columns])
    return {"columns": dict(columns)}
