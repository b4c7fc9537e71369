"""A file or a frame as a request by named columns, or for a tree beyond those as one for `fit`.

The table is read once, by the table engine's rules, whichever engine then learns from it.
"""

from typing import NamedTuple

from trees_service.exact.contract.column_reading import implied_task
from trees_service.exact.contract.column_requests import COLUMNS_REQUESTS
from trees_service.exact.contract.questions import question_in
from trees_service.file_columns import FileColumns, NeedsTableEngine
from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest, LimitExceeded, quoted, suggestion
from trees_service.protocol.validation import parse, wire_keys
from trees_service.table.contract.requests import FitRequest, LearningRequest
from trees_service.table.contract.specs import TreeSpec
from trees_service.table.ingest.reading.cells import Cells
from trees_service.table.ingest.reading.source import open_cells

_SIZES = {"maxDepth", "maxLeaves", "pruneTo"}
_ONLY_VIEWS = ("ties", "explain", "pruningPath", "trace")  # a tree is the same without these
_READING = wire_keys(LearningRequest)
_ONLY_FIT = {  # each setting, and what it asks for
    "prune": "pruning by cross-validation",
    "exposure": "a rate for each unit of exposure",
    "monotone": "a monotone prediction",
}
_FIT_TAKES = _READING | wire_keys(TreeSpec) | {"weights", "id", "pruneTo", *_ONLY_FIT, *_ONLY_VIEWS}
_FIT_TAKES_SOME = {"splits": ["binary"], "criterion": ["gini", "entropy", "sse"]}


class Asked(NamedTuple):
    request: Json
    notes: list[str]  # on how the table was read
    cells: Cells | None = None  # for `fit`, so that it need not read the table again


def request_for(operation: str, keys: Json, may_fit: bool = True) -> Asked:
    """`keys` mixes the operation's own with those for reading a table."""
    keys = keys.get("options", {}) | keys
    keys = {key: keys[key] for key in keys if key not in ("options", "dimensions")}
    if keys.get("monotone") == {}:
        del keys["monotone"]
    may_fit &= operation == "tree"
    known = wire_keys(COLUMNS_REQUESTS[operation]) | (_FIT_TAKES if may_fit else _READING)
    if unknown := next((key for key in keys if key not in known), None):
        hint = suggestion(unknown, known)
        raise InvalidRequest(f"{operation} has no setting {quoted(unknown)}.{hint}")
    reading = parse(FitRequest, {key: keys[key] for key in keys if key in _READING})
    cells = open_cells(reading)
    if not may_fit:
        return _by_columns(operation, keys, reading, cells)

    lacking = _what_fit_lacks(keys)
    if needing := next(filter(keys.get, _ONLY_FIT), None):
        if lacking:
            problem = f'Only "fit" offers {_ONLY_FIT[needing]}.'
            raise InvalidRequest(problem, advice=f"Leave out {{{needing}}}, or {{{lacking}}}.")
        return _by_fit(keys, cells, f"{_ONLY_FIT[needing].capitalize()} was asked for.")
    has_size = keys.keys() & _SIZES or keys.get("prune") is False
    if cells.table.rows > limits.ROWS and not (has_size or lacking):
        why = f"The table has over {limits.ROWS} rows, and no size was given for the tree."
        return _by_fit(keys, cells, why)
    try:
        asked = _by_columns(operation, keys, reading, cells)
        question_in(asked.request)  # which checks its limits, and grows nothing
    except (NeedsTableEngine, LimitExceeded) as beyond:
        if lacking:
            advice = f'Only "fit" takes such a table, and it cannot use {{{lacking}}} as given.'
            raise beyond.advising(advice) from None
        return _by_fit(keys, cells, beyond.problem)
    return asked


def _what_fit_lacks(keys: Json) -> str | None:
    """The first such setting."""
    for key, value in keys.items():
        if value not in _FIT_TAKES_SOME[key] if key in _FIT_TAKES_SOME else key not in _FIT_TAKES:
            return key
    return None


def _by_columns(operation: str, keys: Json, reading: FitRequest, cells: Cells) -> Asked:
    keys = keys.copy()
    if keys.pop("prune", None) is False or ("pruneTo" in keys and cells.table.rows > limits.ROWS):
        keys.setdefault("maxDepth", limits.NAMED_DEPTH)
    columns = FileColumns(operation, keys, reading, cells)
    return Asked(columns.request(), columns.notes)


def _by_fit(keys: Json, cells: Cells, why: str) -> Asked:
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
