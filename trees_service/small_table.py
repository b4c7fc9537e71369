"""A file or a frame as a request by named columns, or for a tree beyond those as one for `fit`.

The table is read once, by the table engine's rules, whichever engine then learns from it.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from trees_service.exact.contract.column_reading import implied_task
from trees_service.exact.contract.column_requests import COLUMNS_REQUESTS
from trees_service.exact.contract.columns import names_rows
from trees_service.exact.contract.questions import question_in
from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.columns import ID_NAME
from trees_service.protocol.digits import tidy
from trees_service.protocol.errors import (
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    quoted,
    suggestion,
)
from trees_service.protocol.validation import parse, wire_keys
from trees_service.table.contract.requests import FitRequest, LearningRequest
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.data.roles import FeatureColumn, read_column
from trees_service.table.data.selection import select_features
from trees_service.table.data.target import read_target
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.source import open_cells
from trees_service.table.reading.table import Column
from trees_service.table.reading.totals import refuse_totals
from trees_service.table.reading.words import Words

_SIZES = {"maxDepth", "maxLeaves", "pruneTo"}
_ONLY_VIEWS = ("ties", "explain", "pruningPath", "trace")  # a tree is the same without these
_SHARED = wire_keys(LearningRequest) | wire_keys(TreeSpec) | {"id", "pruneTo", *_ONLY_VIEWS}


class Asked(NamedTuple):
    request: Json
    notes: list[str]  # on how the table was read
    cells: Cells | None = None  # for `fit`, so that it need not read the table again


class _Unsuitable(InvalidTable):
    """A table that is sound, but that only the table engine takes."""


def request_for(operation: str, keys: Json, may_fit: bool = True) -> Asked:
    """`keys` mixes the operation's own with those for reading a table."""
    keys = {key: value for key, value in keys.get("options", {}).items() if key != "dimensions"} | {
        key: keys[key] for key in keys if key != "options"
    }
    may_fit &= operation == "tree"
    known = wire_keys(COLUMNS_REQUESTS[operation]) | (
        _SHARED if may_fit else wire_keys(LearningRequest)
    )
    for key in keys.keys() - known:
        raise InvalidRequest(f"{operation} has no setting {quoted(key)}.{suggestion(key, known)}")
    reading = parse(FitRequest, {k: keys[k] for k in wire_keys(LearningRequest) if k in keys})
    cells = open_cells(reading)
    if not may_fit:
        return _by_columns(operation, keys, reading, cells)
    has_size = bool(keys.keys() & _SIZES) or keys.get("prune") is False
    if keys.get("prune"):
        return _by_fit(keys, cells, "Pruning by cross-validation was asked for.")
    if cells.table.rows > limits.ROWS and not has_size and not _only_exact(keys):
        why = f"The table has over {limits.ROWS} rows, and no size was given for the tree."
        return _by_fit(keys, cells, why)
    try:
        asked = _by_columns(operation, keys, reading, cells)
        question_in(asked.request)  # which checks its limits, and grows nothing
    except (_Unsuitable, LimitExceeded) as beyond:
        for key in _only_exact(keys):
            advice = f'Only "fit" takes such a table, and it cannot use {{{key}}} as given.'
            raise beyond.advising(advice) from None
        return _by_fit(keys, cells, beyond.problem)
    return asked


def _only_exact(keys: Json) -> list[str]:
    """The settings that the table engine lacks."""
    usual = {"splits": ["binary"], "criterion": ["gini", "entropy", "sse"]}
    return [
        key for key in keys if (keys[key] not in usual[key] if key in usual else key not in _SHARED)
    ]


def _by_fit(keys: Json, cells: Cells, why: str) -> Asked:
    for key in _only_exact(keys):
        raise InvalidRequest(why, advice=f"Then this value of {{{key}}} cannot be used.")
    keys = {key: keys[key] for key in keys if key not in (*_ONLY_VIEWS, "splits")}
    if "pruneTo" in keys:
        keys["maxLeaves"] = keys.pop("pruneTo")
    if "id" in keys:
        keys["ignore"] = [*keys.get("ignore", ()), keys.pop("id")]
    if task := implied_task("tree", keys):
        keys["task"] = task
    if keys.get("criterion") == "sse":
        del keys["criterion"]
    model = {"kind": "tree"} | {key: keys.pop(key) for key in wire_keys(TreeSpec) if key in keys}
    has_size = bool(model.keys() & _SIZES)
    if cells.table.rows <= limits.ROWS and not has_size:
        model.setdefault("prune", False)  # so few rows would be pruned to the root
    if not model.get("prune", not has_size):
        model.setdefault("minLeaf", 1)  # as a textbook's tree of that size has
    note = f'{why} So "fit" grew this tree, and it shows less of its working.'
    return Asked({"operation": "fit", **keys, "model": model}, [note], cells)


def _by_columns(operation: str, keys: Json, reading: FitRequest, cells: Cells) -> Asked:
    table = cells.table
    if table.rows > limits.NAMED_ROWS:
        raise LimitExceeded(
            f"The working is shown for at most {limits.NAMED_ROWS} rows, and this table has "
            f"{table.rows:,}.",
            advice="`trees-service compare` takes any table.",
        )
    target = table.column(reading.target, "/target")
    refuse_totals(cells, target)
    own = {key: keys[key] for key in keys if key not in wire_keys(LearningRequest)}
    weights = table.column(str(own["weights"]), "/weights") if "weights" in own else None
    id_column = _id_column(cells, reading, own.get("id"), [target, weights])
    features, left_out = _features(cells, reading, target, [id_column, weights])

    columns = {feature.name: _cells(cells, feature) for feature in features}
    notes = [
        *table.notes,
        *(f"Column {quoted(name)} is left out: {why}." for name, why in left_out),
    ]
    if id_column:
        words = cells.words(id_column)
        columns = {id_column.name: [words.written[code] for code in words.codes]} | columns
        own["id"] = id_column.name
    if weights:
        columns[weights.name], own["weights"] = (
            _cells(cells, read_column(cells, weights)),
            weights.name,
        )
    columns[target.name], target_keys = _target(operation, keys, cells, target)
    if own.pop("prune", None) is False or ("pruneTo" in own and table.rows > limits.ROWS):
        own.setdefault("maxDepth", limits.NAMED_DEPTH)
    if isinstance(own.get("probe"), list) and len(own["probe"]) == len(features):
        own["probe"] = [_as_cell(cell, columns[f.name]) for cell, f in zip(own["probe"], features)]
    request = {"operation": operation, "table": {"columns": columns}, "target": target.name}
    request |= {"features": [feature.name for feature in features], "ties": "exact"}
    return Asked(request | target_keys | own, notes)


def _id_column(
    cells: Cells, reading: FitRequest, given: Any, taken: list[Column | None]
) -> Column | None:
    table = cells.table
    if given is not None:
        return table.column(str(given), "/id")
    taken = taken + [
        table.column(name, "") for name in [*reading.ignore, *(reading.features or ())]
    ]
    free = [column for column in table.columns if column not in taken]
    for column in free if reading.features or len(free) > 1 else ():
        words = cells.words(column)
        may_be = ID_NAME.search(column.name) or np.isnan(cells.numbers(column).values).all()
        if may_be and names_rows(column.name, [words.keys[code] for code in words.codes]):
            return column
    return None


def _features(
    cells: Cells, reading: FitRequest, target: Column, others: list[Column | None]
) -> tuple[list[FeatureColumn], list[tuple[str, str]]]:
    """In the order asked for, or the file's; and each column that was left out, with the reason."""
    table = cells.table
    chosen = [table.column(name, "").name for name in reading.features or ()]
    ignored = [*reading.ignore, *(one.name for one in others if one and one.name not in chosen)]
    asked = reading.model_copy(update={"ignore": ignored})
    selection = select_features(asked, cells, target, np.arange(table.rows))
    order = chosen or [column.name for column in table.columns]
    features = sorted(selection.features, key=lambda feature: order.index(feature.name))
    for feature in features:
        if feature.kind == "date" and table.rows > limits.ROWS:
            problem = f"Column {quoted(feature.name)} holds dates."
            raise _Unsuitable(problem, advice="Put it in {ignore}.")
    return features, [(name, why) for name, why in selection.left_out.items() if why != "ignored"]


def _cells(cells: Cells, read: FeatureColumn) -> list[Any]:
    """Numbers; or levels, each in its commonest spelling."""
    column, words = cells.table.column(read.name, ""), read.cells
    if not isinstance(words, Words):
        _refuse_gaps(cells, column, np.isnan(words))
        return list(map(tidy, words.tolist()))
    _refuse_gaps(cells, column, words.gaps())
    spellings = words.spellings()
    return [spellings[words.keys[code]] for code in words.codes]


def _target(operation: str, keys: Json, cells: Cells, column: Column) -> tuple[list[Any], Json]:
    """Its cells, and the keys that say how it was read."""
    task = implied_task(operation, keys)
    is_words = np.isnan(cells.numbers(column, meant=task == "regression").values).all()
    if operation == "boosting" and task == "regression" and is_words:
        problem, advice = "but squared loss needs numbers", 'For two classes, set {loss} to "log".'
        raise cells.fault(column, 0, problem, advice)
    target = read_target(cells, column, task, keys.get("positive"))
    _refuse_gaps(cells, column, np.isnan(target.values))
    if not target.labels:
        return list(map(tidy, target.values.tolist())), {"task": "regression"}
    labels = target.labels
    if len(set(map(type, labels))) > 1 and any(isinstance(label, str) for label in labels):
        labels = list(map(str, labels))
    read = {"task": "classification"} | ({"positive": labels[1]} if len(labels) == 2 else {})
    return [labels[int(place)] for place in target.values], read


def _as_cell(given: Any, column: list[Any]) -> Any:
    """A command line gives numbers as text."""
    if isinstance(given, str) and not (isinstance(column[0], str) and given in column):
        with suppress(ValueError):
            return float(given)
    return given


def _refuse_gaps(cells: Cells, column: Column, gaps: Any) -> None:
    if gaps.any():
        fault = cells.fault(column, int(gaps.argmax()), "which is a gap")
        advice = "Fill it in, or put the column in {ignore}; `trees-service fit` takes gaps."
        raise _Unsuitable(fault.problem, fault.path, advice=advice)
