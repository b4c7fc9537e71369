"""A small table as the rows and options of `tree`, `bagging` or `boosting`."""

from typing import Any

import numpy as np

from trees_service.exact.contract import defaults
from trees_service.exact.contract.grading_requests import ROWS_REQUESTS
from trees_service.protocol import limits
from trees_service.protocol.digits import tidy
from trees_service.protocol.errors import (
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    quoted,
    suggestion,
)
from trees_service.protocol.validation import parse, wire_keys
from trees_service.table.contract.requests import LearningRequest
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.data.roles import ID_NAME, read_column
from trees_service.table.data.target import read_target
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.source import open_cells
from trees_service.table.reading.table import Column
from trees_service.table.reading.totals import refuse_totals
from trees_service.table.reading.words import FLAGS, Words

_USE_COMPARE = "use `trees-service compare`, which takes any table"
_BEYOND = (
    f"The small engine takes {limits.ROWS} full rows, {limits.DIMENSIONS} simple features and "
    "two classes"
)

_USUAL: dict[str, dict[str, Any]] = {
    "bagging": {"seed": 7, "count": 5},
    "boosting": {"rate": 0.5, "stages": 3},
}


def request_for(operation: str, keys: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The request, and notes on how the table was read. A `tree` that is not small gets a `fit`.

    `keys` mixes a table's, the operation's, its options, and `id` for the column that names rows.
    """
    if operation != "tree":
        return small_request(operation, keys)
    if keys.keys() & {"maxLeaves", "prune"}:
        return _fit_request(keys, "The small engine has no limit on leaves, nor cross-validation")
    if isinstance(depth := keys.get("maxDepth"), int) and depth > limits.DEPTH:
        return _fit_request(keys, f"The small engine stops at depth {limits.DEPTH}")
    try:
        return small_request(operation, keys)
    except (InvalidTable, LimitExceeded):  # if the table is truly at fault, `fit` will say so
        return _fit_request(keys, _BEYOND)


def _fit_request(keys: dict[str, Any], why: str) -> tuple[dict[str, Any], list[str]]:
    keys = {key: keys[key] for key in keys if key not in ("ties", "explain", "pruningPath")}
    for key in keys.keys() & {"alpha", "probe", "probes", "surface", "mtry", "seed", "options"}:
        raise InvalidRequest(f"{why}, and {quoted(key)} is for the small engine alone.")
    if "pruneTo" in keys:
        keys["maxLeaves"] = keys.pop("pruneTo")
    if "id" in keys:
        keys["ignore"] = [*keys.get("ignore", ()), keys.pop("id")]
    if keys.get("criterion") == "sse":
        del keys["criterion"]
        keys.setdefault("task", "regression")
    model = {"kind": "tree"} | {key: keys.pop(key) for key in wire_keys(TreeSpec) if key in keys}
    reading = {key: keys[key] for key in wire_keys(LearningRequest) if key in keys}
    is_open = not model.keys() & {"maxDepth", "maxLeaves", "prune"}
    if is_open and open_cells(parse(LearningRequest, reading)).table.rows <= limits.ROWS:
        model["prune"] = False  # so few rows are a lesson's, which would be pruned to the root
    note = f'{why}, so "fit" grew this tree.'
    return {"operation": "fit", **keys, "model": model}, [note]


def small_request(operation: str, keys: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    keys = {"ties": "exact", **_USUAL.get(operation, {}), **keys}
    reading = {key: keys.pop(key) for key in wire_keys(LearningRequest) if key in keys}
    own = {"task", "dimensions", *["seed"] * (operation == "bagging")}
    given = keys.pop("options", {}) | {
        k: keys.pop(k) for k in defaults.OPTIONS.keys() - own if k in keys
    }
    id_name = keys.pop("id", None)
    for key in keys.keys() - wire_keys(ROWS_REQUESTS[operation]):
        known = (
            wire_keys(ROWS_REQUESTS[operation]) | wire_keys(LearningRequest) | set(defaults.OPTIONS)
        )
        raise InvalidRequest(f"{operation} has no setting {quoted(key)}.{suggestion(key, known)}")
    if operation == "boosting" or given.get("criterion") == "sse":
        reading.setdefault("task", "regression")
    asked = parse(LearningRequest, reading)
    cells = open_cells(asked)
    if cells.table.rows > limits.ROWS:
        raise LimitExceeded(
            f"{operation} shows its working on at most {limits.ROWS} rows, and this table "
            f"has {cells.table.rows:,}; {_USE_COMPARE}."
        )
    target_column = cells.table.column(asked.target, "")
    refuse_totals(cells, target_column)
    if asked.task == "regression" and np.isnan(cells.numbers(target_column).values).all():
        raise cells.fault(target_column, 0, f"but regression needs numbers; {_USE_COMPARE}")
    target = read_target(cells, target_column, asked.task, asked.positive, many_classes=False)
    _refuse_gaps(cells, target_column, target.values, "but every row needs a target;")
    id_column, features = _roles(cells, asked, target_column, id_name)
    columns, levels = zip(*(_feature(cells, column) for column in features))
    points = np.transpose(columns).tolist()

    task = {} if target.labels else {"task": "regression", "criterion": "sse"}
    request = {
        "operation": operation,
        "rows": [
            {"id": name, "x": [tidy(value) for value in point], "y": tidy(y)}
            for name, point, y in zip(_ids(cells, id_column), points, target.values.tolist())
        ],
        "options": defaults.OPTIONS | task | {"dimensions": len(features)} | given,
        "featureNames": [column.name[: limits.ID_LENGTH] for column in features],
        **({"levelNames": list(levels)} if any(levels) else {}),
        "targetName": target.name[: limits.ID_LENGTH],
        **({"classNames": _named(target.labels)} if target.labels else {}),
        **keys,
    }
    notes = list(cells.table.notes)
    if target.labels and target.labels != [0, 1]:
        notes.append("Class 0 is {} and class 1 is {}.".format(*map(quoted, target.labels)))
    for column, words in zip(features, levels):
        if words:
            zero, one = map(quoted, words)
            notes.append(f"In {quoted(column.name)}, {zero} counts as 0 and {one} as 1.")
    if id_column and not id_name and id_column.name.lower() not in ("id", "name"):
        notes.append(f"Column {quoted(id_column.name)} names the rows, so it is not a feature.")
    return request, notes


def _roles(
    cells: Cells, asked: LearningRequest, target: Column, id_name: str | None
) -> tuple[Column | None, list[Column]]:
    """The column that names the rows, if any, and the features."""
    table = cells.table
    chosen = [table.column(name, "") for name in dict.fromkeys(asked.features or [])]
    if target in chosen:
        raise InvalidRequest(f"{quoted(target.name)} is the target, so it cannot be a feature.")
    taken = [target, *(table.column(name, "") for name in asked.ignore)]
    free = [c for c in table.columns if c not in taken and any(cells.words(c).keys)]
    unclaimed = (column for column in free if column not in chosen and _names_rows(cells, column))
    id_column = table.column(id_name, "") if id_name else next(unclaimed, None)
    features = [c for c in chosen or free if c not in taken and (chosen or c is not id_column)]
    if not features:
        raise InvalidTable("No column is left to learn from.")
    if len(features) > limits.DIMENSIONS:
        raise LimitExceeded(
            f"At most {limits.DIMENSIONS} features fit, and this table has {len(features)}; "
            f"pick some with --features, or {_USE_COMPARE}."
        )
    return id_column, features


def _names_rows(cells: Cells, column: Column) -> bool:
    words = cells.words(column)
    is_unique = len({words.keys[code] for code in words.codes} - {""}) == cells.table.rows
    return is_unique and bool(
        ID_NAME.search(column.name) or np.isnan(cells.numbers(column).values).all()
    )


def _ids(cells: Cells, column: Column | None) -> list[str]:
    if column is None:
        return [str(row) for row in range(1, cells.table.rows + 1)]
    words = cells.words(column)
    ids = [words.written[code] for code in words.codes]
    for row, name in enumerate(ids):
        if not name or name in ids[:row]:
            fault = cells.fault(column, row, "but each row needs an id of its own")
            raise InvalidRequest(fault.message)
    return ids


def _feature(cells: Cells, column: Column) -> tuple[Any, list[str] | None]:
    """Its numbers; or of two kinds of text, 0 and 1 and their names."""
    read = read_column(cells, column)
    if not isinstance(read.cells, Words):
        _refuse_gaps(
            cells, column, read.cells, "but a number is needed there; ignore the column, or"
        )
        return read.cells, None
    words = read.cells
    keys = sorted({words.keys[code] for code in words.codes}, key=lambda k: (FLAGS.get(k, 0), k))
    if len(keys) != 2 or "" in keys:
        values = cells.numbers(column, meant=True).values
        if cells.is_typed_by_request(column):
            values = np.full(len(values), np.nan)
        problem = "but a feature needs numbers, or two kinds of text; ignore the column, or"
        _refuse_gaps(cells, column, values, problem)
        return values, None
    names = [words.written[words.keys.index(key)] for key in keys]
    return np.array([float(words.keys[code] == keys[1]) for code in words.codes]), _named(names)


def _named(labels: list[Any]) -> list[str]:
    return [str(label)[: limits.ID_LENGTH] for label in labels]


def _refuse_gaps(cells: Cells, column: Column, values: Any, problem: str) -> None:
    if (gaps := np.isnan(values)).any():
        raise cells.fault(column, int(gaps.argmax()), f"{problem} {_USE_COMPARE}")
