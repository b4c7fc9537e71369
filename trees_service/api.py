"""The operations on tables as plain functions.

A table is a pandas, polars or other Arrow frame, a mapping of names to columns, a list of records,
a two-dimensional array, the path of a file, or a request's own `{"csv": …}` or `{"columns": …}`.
Keyword arguments are the request's keys or the command line's flags, in snake_case or camelCase.
Each function returns the reply, or raises a `ServiceError`.
"""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from trees_service.protocol.errors import InvalidRequest, InvalidTable, quoted
from trees_service.protocol.extra import require_tables
from trees_service.result import Result
from trees_service.service import OPERATIONS, dispatch_read
from trees_service.stored_models import fitted_model, read_model

if TYPE_CHECKING:
    from trees_service.table.core.model.predictor import Predictor

Reply = dict[str, Any]


def tree(table: Any, target: Any, **settings: Any) -> Reply:
    """Grow one tree, and show its working. For a large table, the reply is that of `fit`."""
    return _learn("tree", table, target, settings)


def bagging(table: Any, target: Any, **settings: Any) -> Reply:
    """Bag trees on a table of up to 500 rows, and show the working."""
    return _learn("bagging", table, target, settings)


def boosting(table: Any, target: Any, **settings: Any) -> Reply:
    """Boost trees on a table of up to 500 rows, and show the working."""
    return _learn("boosting", table, target, settings)


def adaboost(table: Any, target: Any, **settings: Any) -> Reply:
    """Run AdaBoost on a table of up to 500 rows and two classes, and show the working."""
    return _learn("adaboost", table, target, settings)


def compare(table: Any, target: Any, **settings: Any) -> Reply:
    """Fit several models, choose one without the test rows, and judge all on those."""
    return _learn("compare", table, target, settings)


def stability(table: Any, target: Any, **settings: Any) -> Reply:
    """Measure how a forest's score moves with its seed, and how its trees differ."""
    return _learn("stability", table, target, settings)


def tune(table: Any, target: Any, **settings: Any) -> Reply:
    """Try every combination of the settings in `grid`, and choose the first best."""
    return _learn("tune", table, target, settings)


def fit(table: Any, target: Any, **settings: Any) -> Reply:
    """Train one model on all the rows. The reply's `model` is plain JSON data."""
    return _learn("fit", table, target, settings)


def predict(model: AnyModel, table: Any, **settings: Any) -> Reply:
    """Apply a fitted model to a table. `model` is whatever `load` takes."""
    return _ask("predict", table, {"model": _for_request(model)}, settings)


def evaluate(model: AnyModel, table: Any, **settings: Any) -> Reply:
    """Score a fitted model on a table that has its target."""
    return _ask("evaluate", table, {"model": _for_request(model)}, settings)


def explain(model: AnyModel, table: Any, **settings: Any) -> Reply:
    """Say what each feature does to a fitted model's prediction, and why rows got theirs."""
    return _ask("explain", table, {"model": _for_request(model)}, settings)


def load(model: AnyModel) -> LoadedModel:
    """Check a fitted model once, to use it many times.

    `model` is the `model` of a `fit` reply, that whole reply, or the path of a file with either.
    """
    require_tables()
    from trees_service.table.contract.formats import parsed_model
    from trees_service.table.core.model.loading import loaded

    return LoadedModel(loaded(parsed_model(_for_request(model))))


class LoadedModel:
    """What `load` returns. Its methods are the functions of the same names, and any thread may
    call them."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = predictor

    predict = predict
    evaluate = evaluate
    explain = explain

    def __repr__(self) -> str:
        return f"<loaded model that predicts {quoted(self._predictor.target)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the stored form, which every later release opens."""
        from trees_service.table.core.model.storing import stored

        return load, (stored(self._predictor),)


AnyModel = Mapping[str, Any] | str | PathLike[str] | LoadedModel


def _for_request(model: AnyModel) -> Any:
    if isinstance(model, LoadedModel):
        return model._predictor
    return read_model(model) if isinstance(model, str | PathLike) else fitted_model(model)


def add_warnings(reply: Reply, notes: list[str]) -> None:
    """What was guessed in opening a file, of which a request knows nothing."""
    reply.get("data", reply)["warnings"][:0] = notes


def _learn(operation: str, table: Any, target: Any, settings: dict[str, Any]) -> Reply:
    """`target` names a column, or is one."""
    require_tables()
    if OPERATIONS[operation].on_tables:
        table, settings = _with_date_index(table, settings)
    if hasattr(target, "__len__") and not isinstance(target, str):
        from trees_service.table.ingest.reading.frames import with_target

        table, target = with_target(table, target)
    elif isinstance(target, int) and type(table).__name__ == "ndarray" and table.ndim == 2:
        target = f"x{target + table.shape[1] * (target < 0)}"
    return _ask(operation, table, {"target": str(target)}, settings)


def _with_date_index(table: Any, settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A pandas frame's index of dates is no feature, but a check or a split can go by it."""
    index = getattr(table, "index", None)
    if not (hasattr(table, "assign") and getattr(getattr(index, "dtype", None), "kind", "") == "M"):
        return table, settings
    name, ignored = str(getattr(index, "name", None) or "index"), settings.get("ignore")
    if name in table.columns:
        return table, settings
    ignored = [] if ignored is None else [ignored] if isinstance(ignored, str | int) else ignored
    return table.assign(**{name: index}), settings | {"ignore": [*ignored, name]}


def _ask(operation: str, table: Any, keys: dict[str, Any], settings: dict[str, Any]) -> Reply:
    from trees_service.keywords import request_keys

    require_tables()
    request = request_keys(operation, settings)
    source, notes = _source(table, request.pop("encoding", None), request.pop("sheet", None))
    request["table"] = source | request.get("table", {})
    request |= keys
    try:
        if OPERATIONS[operation].on_tables:
            request, remarks, cells = request | {"operation": operation}, list[str](), None
        else:
            from trees_service.small_table import request_for

            request, remarks, cells = request_for(operation, request)
        reply = dispatch_read(request, cells)
    except InvalidTable as error:
        raise error.noting(notes) from None
    if OPERATIONS[request["operation"]].on_tables:
        add_warnings(reply, notes)
        return Result(reply, request, remarks)
    return Result(reply, request, [*notes, *remarks])


def _source(table: Any, encoding: Any, sheet: Any) -> tuple[dict[str, Any], list[str]]:
    from trees_service.table.ingest.reading.files import open_table
    from trees_service.table.ingest.reading.frames import columns_of

    if isinstance(table, str) and "\n" in table:
        raise InvalidRequest('A string is a path. Give CSV text as {"csv": text}.', "/table")
    if isinstance(table, str | PathLike):
        return open_table(table, *(None if one is None else str(one) for one in (encoding, sheet)))
    if encoding is not None or sheet is not None:
        raise InvalidRequest('"encoding" and "sheet" are for files.', "/table")
    if isinstance(table, Mapping) and (
        isinstance(table.get("csv"), str) or isinstance(table.get("columns"), Mapping)
    ):
        return dict(table), []
    return {"columns": columns_of(table)}, []
