"""The target column: which task it sets, which rows have one, and what its classes are called."""

import re
from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.digits import whole
from trees_service.protocol.errors import InvalidRequest, InvalidTable, LimitExceeded, quoted
from trees_service.table.arrays import Floats, Integers
from trees_service.table.data.roles import holds_stray_words, refuse_strays
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.numbers import read_number
from trees_service.table.reading.table import Column, check_length, folded, listed

_AFFIRMATIVE = ("yes", "y", "true", "t", "positive", "pos")
_MOST_CODES = 10  # whole numbers are classes if there are no more distinct ones than this,
_ROWS_PER_CODE = 5  # and they have this many rows each on average
_ZERO_DECIMALS = re.compile(r"[.,]0+$")
_PADDED = re.compile(r"0\d+")
_ONE_AGAINST_REST = "Set {positive} to one of them, to tell it from the rest"


@dataclass
class Target:
    name: str
    values: Floats  # for each row of the table: a number, or an index into `labels`; NaN if none
    labels: list[Any]  # of two, the negative and then the positive; empty for regression
    warnings: list[str]
    coded: bool = False  # whether the classes are numbers
    open_choice: bool = False  # whether nothing says which of two classes is positive

    def make_rarer_class_positive(self, training_rows: Integers) -> None:
        if self.open_choice and self.values.take(training_rows).mean() > 0.5:
            self.values, self.labels = 1 - self.values, self.labels[::-1]


def read_target(
    cells: Cells, column: Column, task: str | None, positive: Any, many_classes: bool = True
) -> Target:
    """Without `many_classes`, as for the small models, more than two numbers are regressed."""
    if task == "regression" and positive is not None:
        raise InvalidRequest(
            '"positive" picks a class, so it cannot go with regression.', "/positive"
        )
    numbers, strays, _ = cells.numbers(column)
    # Classes are few, so half the cells may be words before the target counts as text.
    if strays is not None and (
        task == "regression"
        or (not column.is_categorical and holds_stray_words(numbers, strays, 0.5))
    ):
        advice = "Correct it, or list it in {missing}."
        if np.isnan(numbers).all():
            advice = "No cell of it is, so leave out {task}, and it will be classified."
        raise cells.fault(column, int(strays.argmax()), "which is not a number", advice)

    if strays is None and (task == "regression" or (not task and positive is None)):
        present = numbers[~np.isnan(numbers)]
        distinct = np.unique(present)
        are_codes = many_classes and not task and _are_codes(cells, column, distinct, len(present))
        if len(distinct) > (1 if task else 2) and not are_codes:
            _check_size(cells, column, numbers)
            return Target(column.name, numbers, [], [])

    classes, labels, merged = _classes(cells, column, numbers if strays is None else None)
    _check_count(column.name, labels, positive is not None, many_classes)
    what = f"A label of {quoted(column.name)}"
    if len(labels) > 2 and positive is None:
        check_length(labels, limits.TABLE_LABEL_LENGTH, what)
        return Target(
            column.name, np.where(classes < 0, np.nan, classes), labels, merged, strays is None
        )

    keys = [folded(str(label)) for label in labels]
    evident = [keys.index(word) for word in _AFFIRMATIVE if word in keys]
    chosen = _find(positive, labels) if positive is not None else (evident or [1])[0]
    check_length(labels[:2] + labels[chosen:][:1], limits.TABLE_LABEL_LENGTH, what)
    negative = labels[1 - chosen] if len(labels) == 2 else f"not {labels[chosen]}"
    open_choice = positive is None and strays is not None and not evident
    values = np.where(classes < 0, np.nan, classes == chosen)
    return Target(
        column.name, values, [negative, labels[chosen]], merged, strays is None, open_choice
    )


def _are_codes(cells: Cells, column: Column, distinct: Floats, rows: int) -> bool:
    """Whether numbers stand for classes."""
    if column.is_categorical:
        return True
    if len(distinct) > limits.TABLE_CLASSES or (distinct != distinct.round()).any():
        return False
    is_padded = any(map(_PADDED.fullmatch, cells.words(column).keys))
    return is_padded or len(distinct) <= min(_MOST_CODES, rows / _ROWS_PER_CODE)


def _check_size(cells: Cells, column: Column, numbers: Floats) -> None:
    sizes, most = np.nan_to_num(abs(numbers)), limits.TABLE_TARGET
    if not 1 / most <= sizes.max() <= most:
        problem = f"but the largest target must lie between {1 / most} and {most}"
        raise cells.fault(column, int(sizes.argmax()), problem)


def _check_count(name: str, labels: list[Any], has_positive: bool, many_classes: bool) -> None:
    subject = f"The target {quoted(name)}"
    if not labels:
        raise InvalidTable(f"{subject} is missing in every row.", "/target")
    if len(labels) == 1:
        problem = f"{subject} is constant: its one class or value is {quoted(labels[0])}."
        raise InvalidTable(problem, "/target")
    if has_positive or len(labels) <= (limits.TABLE_CLASSES if many_classes else 2):
        return
    problem = f"{subject} has {len(labels):,} classes: {listed(labels)}."
    if not many_classes:
        raise InvalidTable(problem, "/target", advice=f"{_ONE_AGAINST_REST}.")
    advice = f"The limit is {limits.TABLE_CLASSES}. {_ONE_AGAINST_REST}; or merge the rare ones; "
    advice += 'or if they are quantities, set {task} to "regression".'
    raise LimitExceeded(problem, "/target", advice=advice)


def _classes(
    cells: Cells, column: Column, numbers: Floats | None
) -> tuple[Integers, list[Any], list[str]]:
    """Each row's class or -1; each class in its commonest spelling; and a note of other spellings.

    Classes go by their text, so 1.1 is not 1.10. If they are `numbers`, those give their order.
    """
    codes, given, keys = cells.words(column)
    if column.is_categorical and numbers is None:  # its categories are declared, so all differ
        keys = ["" if cell is None else f"{folded(str(cell))} {cell!r}" for cell in given]
    values = np.zeros(len(keys))
    if numbers is not None:
        values[codes] = numbers
        keys = [_number_key(key, value) for key, value in zip(keys, values.tolist())]
    counts = np.bincount(codes, minlength=len(keys))
    commonest: dict[str, int] = {}
    for index in (-counts).argsort(kind="stable").tolist():
        if keys[index] and counts[index]:
            commonest.setdefault(keys[index], index)
    ordered = sorted(commonest, key=lambda key: (values[commonest[key]], key))
    places = {key: place for place, key in enumerate(ordered)}
    classes = np.array([places.get(key, -1) for key in keys]).take(codes)
    spellings = [given[commonest[key]] for key in ordered]
    texts = [cell if isinstance(cell, bool) else str(cell).strip() for cell in spellings]
    # In CSV all cells are text; elsewhere a string is meant as one.
    are_numbers = numbers is not None and (
        cells.table.delimiter or not any(isinstance(cell, str) for cell in spellings)
    )
    as_numbers = [_same_as_json(cell) for cell in spellings] if are_numbers else [None]
    merged = [
        f"{quoted(str(cell).strip())} as {quoted(texts[places[key]])}"
        for cell, key in zip(given, keys if numbers is None else ())
        if key in places and str(cell).strip() != str(texts[places[key]])
    ]
    notes = [f"Labels that differ only in case or spacing count as one: {', '.join(merged[:5])}."]
    return classes, texts if None in as_numbers else as_numbers, notes[: len(merged)]


def _number_key(key: str, value: float) -> str:
    """1.0 is the class 1, since one program writes it so and another does not."""
    short = _ZERO_DECIMALS.sub("", key)
    return "" if isnan(value) else short if read_number(short, ".") == value else key


def _same_as_json(cell: Any) -> int | float | None:
    """The number that JSON writes as this very cell, and that its readers take as it is."""
    if isinstance(cell, float) or (isinstance(cell, int) and abs(cell) < 2**63):
        return cell
    text = str(cell).strip()
    number = read_number(text, ".")
    spelled: dict[str, int | float] = {repr(number): number, str(whole(number)): whole(number)}
    return spelled.get(text) if abs(number) < 2**53 else None


def _find(positive: Any, labels: list[Any]) -> int:
    if (place := _place_among(positive, labels)) is None:
        problem = f"The target has no class {quoted(whole(positive))}. It has {listed(labels)}."
        raise InvalidTable(problem, "/positive")
    return place


def _place_among(label: Any, labels: list[Any]) -> int | None:
    """Of the label that is written so; or else so but for case; or else has that value."""
    if isinstance(label, str) and label in labels:
        return labels.index(label)
    key, keys = folded(str(whole(label))), [folded(str(other)) for other in labels]
    if key in keys:
        return keys.index(key)
    number = read_number(key, ".")
    equal = [index for index, other in enumerate(keys) if read_number(other, ".") == number]
    return equal[0] if len(equal) == 1 else None


def targets_for_labels(cells: Cells, column: Column, labels: list[Any]) -> Floats:
    """A new table's target, by a fitted model's labels: see `Target.values`."""
    if not labels:
        read = cells.numbers(column)
        advice = "Correct it, or list it in {missing}."
        refuse_strays(cells, column, read, "which is not a number", advice)
        if (sizes := np.nan_to_num(abs(read.values))).max() > limits.TABLE_TARGET:
            problem = f"but a target can be {limits.TABLE_TARGET} at most"
            raise cells.fault(column, int(sizes.argmax()), problem)
        return read.values
    codes, given, keys = cells.words(column)
    against_rest = labels[0] == f"not {labels[-1]}"
    places = np.full(len(keys), np.nan)
    for index in np.unique(codes).tolist():
        cell = given[index].strip() if isinstance(given[index], str) else given[index]
        if keys[index] or (isinstance(cell, str) and cell in labels):
            place = _place_among(cell, labels)
            if place is None and not against_rest:
                problem = f"which is none of the model's classes: {listed(labels)}"
                raise cells.fault(column, int((codes == index).argmax()), problem)
            places[index] = place or 0
    return places.take(codes)
