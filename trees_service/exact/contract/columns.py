"""The named columns of a small request as ids, features, a target and weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from trees_service.exact.contract.fields import is_finite_number, place_among, spelled
from trees_service.protocol import limits
from trees_service.protocol.columns import ID_NAME, affirmative, are_class_codes
from trees_service.protocol.errors import (
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    pointer,
    quoted,
    suggestion,
)

if TYPE_CHECKING:
    from trees_service.exact.contract.column_requests import TableKeys

_LARGER = 'For a larger table, use "fit" or "compare".'


class NamedColumn(NamedTuple):
    name: str
    values: list[float]  # its numbers, or each cell's place among `levels`
    levels: list[str] | None


class Columns(NamedTuple):
    ids: list[str]
    id_name: str | None
    features: list[NamedColumn]
    target: NamedColumn  # its levels are the classes
    weights: list[float] | None


def read_columns(keys: TableKeys, task: str | None, advice: str) -> Columns:
    """With no `task`, the target's cells decide. `advice` is for words given as numbers."""
    table = keys.table.columns
    rows = _row_count(table)
    roles = {_named(table, keys.target, "/target"): "the target"}
    for key, name, role in ("weights", keys.weights, "the weights"), ("id", keys.id, "the id"):
        if name is not None:
            if (name := _named(table, name, pointer(key))) in roles and key == "weights":
                raise InvalidRequest(f"{quoted(name)} is already {roles[name]}.", pointer(key))
            roles.setdefault(name, role)
    ignored, chosen = (
        [_named(table, name, pointer(key, place)) for place, name in enumerate(names or ())]
        for key, names in (("ignore", keys.ignore), ("features", keys.features))
    )
    for place, name in enumerate(chosen):
        if roles.get(name, "the id") != "the id":
            message = f"{quoted(name)} is {roles[name]}, so it cannot be a feature."
            raise InvalidRequest(message, pointer("features", place))
    free = [name for name in table if name not in roles and name not in ignored]
    id_name = keys.id and _named(table, keys.id, "/id")
    if id_name is None and (chosen or len(free) > 1):
        id_name = next((n for n in free if n not in chosen and names_rows(n, table[n])), None)
    names = [name for name in dict.fromkeys(chosen) if name not in ignored]
    names = names if chosen else [name for name in free if name != id_name]
    if not names:
        raise InvalidTable("No column is left to learn from.", "/table")
    if len(names) > limits.NAMED_FEATURES:
        problem = f"At most {limits.NAMED_FEATURES} features fit, and this table has {len(names)}."
        raise LimitExceeded(problem, "/table", advice="Pick some with {features}.")
    weights = keys.weights and _weights(_column(table, _named(table, keys.weights, "/weights")))
    return Columns(
        _ids(table, id_name) if id_name else [str(row) for row in range(1, rows + 1)],
        id_name,
        [_column(table, name) for name in names],
        _target(_column(table, next(iter(roles))), task, keys.positive, advice),
        weights or None,
    )


def names_rows(name: str, cells: Sequence[Any]) -> bool:
    """Whether the cells all differ, and are text, or whole numbers under a heading like an id's."""
    is_text = all(isinstance(cell, str) and cell.strip() for cell in cells)
    is_numbering = bool(ID_NAME.search(name)) and all(
        is_finite_number(c) and c % 1 == 0 for c in cells
    )
    return (is_text or is_numbering) and len(set(cells)) == len(cells)


def _row_count(table: Mapping[str, Any]) -> int:
    first = next(iter(table), "")
    for name, cells in table.items():
        path = pointer("table", "columns", name)
        if not isinstance(cells, list):
            raise InvalidTable(f"Column {quoted(name)} should be a list of cells.", path)
        if len(cells) != len(table[first]):
            sizes = f"{len(cells):,} cells, and {quoted(first)} has {len(table[first]):,}"
            raise InvalidTable(f"Column {quoted(name)} has {sizes}.", path)
    if not (rows := len(table[first]) if table else 0):
        raise InvalidTable("The table has no rows.", "/table")
    if rows > limits.NAMED_ROWS:
        problem = f"The working is shown for at most {limits.NAMED_ROWS} rows, not {rows:,}."
        raise LimitExceeded(f"{problem} {_LARGER}", "/table")
    return rows


def _named(table: Mapping[str, Any], name: str, path: str) -> str:
    if (place := place_among(name, names := list(table))) is not None:
        return names[place]
    hint = suggestion(name, table) or f" It has {', '.join(map(quoted, list(table)[:12]))}."
    raise InvalidTable(f"The table has no column {quoted(name)}.{hint}", path)


def _fault(name: str, row: int, problem: str, advice: str = "") -> InvalidTable:
    path = pointer("table", "columns", name, row)
    return InvalidTable(f"Column {quoted(name)}, row {row + 1}, {problem}.", path, advice=advice)


def _checked(table: Mapping[str, Any], name: str) -> list[Any]:
    if not name.strip() or len(name) > limits.ID_LENGTH:
        problem = f"A column that is used needs a name of 1 to {limits.ID_LENGTH} characters."
        raise InvalidTable(problem, pointer("table", "columns", name))
    for row, cell in enumerate(table[name]):
        if cell is None or cell != cell or (isinstance(cell, str) and not cell.strip()):
            raise _fault(name, row, 'is a gap. Fill it in, or use "fit", which takes gaps')
        if isinstance(cell, str):
            cell.encode()  # a lone surrogate, from a Python caller, is refused here
            if len(cell) > limits.ID_LENGTH:
                raise _fault(name, row, f"has over {limits.ID_LENGTH} characters")
        elif not (isinstance(cell, bool) or is_finite_number(cell)):
            raise _fault(name, row, "should hold a finite number, a string or a boolean")
    cells: list[Any] = table[name]
    return cells


def _column(table: Mapping[str, Any], name: str) -> NamedColumn:
    cells = _checked(table, name)
    are_words = [isinstance(cell, str | bool) for cell in cells]
    if not any(are_words):
        return NamedColumn(name, list(map(float, cells)), None)
    if not all(are_words):
        rarer = are_words.index(2 * sum(are_words) <= len(cells))
        own, others = ("text", "numbers") if are_words[rarer] else ("number", "text")
        problem = f"holds the {own} {quoted(cells[rarer])} among {others}. Use one kind throughout"
        raise _fault(name, rarer, problem)
    words = list(map(spelled, cells))
    levels = sorted(set(words), key=lambda word: (word.casefold(), word))
    if len(levels) == 2 and affirmative([level.casefold() for level in levels]) == 0:
        levels.reverse()  # yes counts as 1
    return _with_levels(name, words, levels)


def _with_levels(name: str, cells: Sequence[Any], levels: Sequence[Any]) -> NamedColumn:
    places = {level: place for place, level in enumerate(levels)}
    return NamedColumn(name, [places[cell] for cell in cells], list(map(spelled, levels)))


def _ids(table: Mapping[str, Any], name: str) -> list[str]:
    ids = list(map(spelled, _checked(table, name)))
    for row, own in enumerate(ids):
        if ids.index(own) < row:
            raise _fault(name, row, f"repeats {quoted(own)}, but each row needs an id of its own")
    return ids


def _weights(column: NamedColumn) -> list[float]:
    most = limits.NAMED_WEIGHT
    for row, weight in enumerate(column.values):
        if column.levels or not 1 / most <= weight <= most:
            problem = f"should hold a weight: a positive number, from {1 / most:g} to {most:g}"
            raise _fault(column.name, row, problem)
    return column.values


def _target(column: NamedColumn, task: str | None, positive: Any, advice: str) -> NamedColumn:
    name, values, levels = column
    if task == "regression" and positive is not None:
        problem = '"positive" picks a class, so it cannot go with regression.'
        raise InvalidRequest(problem, "/positive")
    if levels is None:
        distinct = sorted(set(values))
        are_whole = all(value.is_integer() for value in distinct)
        are_few = len(distinct) == 2 or (are_whole and are_class_codes(len(distinct), len(values)))
        if task == "regression" or not (task or are_few or positive is not None):
            return _in_range(column)
        column = _with_levels(name, values, distinct)
    elif task == "regression":
        problem = f"holds {quoted(levels[int(values[0])])}, but regression needs numbers"
        raise _fault(name, 0, problem, advice)
    return _with_positive_class(column, positive)


def _in_range(column: NamedColumn) -> NamedColumn:
    for row, value in enumerate(column.values):
        if abs(value) > limits.TABLE_TARGET:
            raise _fault(column.name, row, f"is beyond {limits.TABLE_TARGET}, the largest target")
    return column


def _with_positive_class(column: NamedColumn, positive: Any) -> NamedColumn:
    """Of two classes the positive one comes second. One of more is told from the rest."""
    classes = column.levels or []
    folded = [label.casefold() for label in classes]
    chosen = affirmative(folded) if len(classes) == 2 else None
    if positive is not None:
        chosen = _class_named(spelled(positive), classes)
    if chosen is not None and len(classes) > 1:
        other = classes[1 - chosen] if len(classes) == 2 else f"not {classes[chosen]}"
        values: list[float] = [int(value == chosen) for value in column.values]
        return NamedColumn(column.name, values, [other, classes[chosen]])
    if len(classes) > limits.NAMED_CLASSES:
        raise LimitExceeded(
            f"The target {quoted(column.name)} has {len(classes)} classes, and the limit is "
            f"{limits.NAMED_CLASSES}.",
            "/target",
            advice="Set {positive} to one of them, to tell it from the rest.",
        )
    return column


def _class_named(text: str, classes: list[str]) -> int:
    if (place := place_among(text, classes)) is not None:
        return place
    with suppress(ValueError):
        return classes.index(spelled(float(text)))
    known = ", ".join(map(quoted, classes[:12]))
    raise InvalidTable(f"The target has no class {quoted(text)}. It has {known}.", "/positive")
