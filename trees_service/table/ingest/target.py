"""The target column: which task it sets, which rows have one, and what its classes are called."""

import re
from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.columns import ROWS_PER_CODE, affirmative, are_class_codes
from trees_service.protocol.digits import whole
from trees_service.protocol.errors import InvalidRequest, InvalidTable, LimitExceeded, quoted
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.stored import StoredTarget
from trees_service.table.ingest.columns import FeatureColumn, is_meant, refuse_strays
from trees_service.table.ingest.reading.cells import Cells, KnownColumn
from trees_service.table.ingest.reading.numbers import read_number
from trees_service.table.ingest.reading.table import Column, check_length, folded, listed
from trees_service.table.ingest.reading.words import Words, matches

_ZERO_DECIMALS = re.compile(r"[.,]0+$")
_RARE = 1 / 3  # of the rows
_TAIL = 1 / 3  # the largest count has fewer rows than this share of the commonest one's
_ONE_AGAINST_REST = "Set {positive} to one of them, to tell it from the rest"


@dataclass
class Target:
    column: FeatureColumn  # as it was read
    values: Floats  # for each row of the table: a number, or an index into `labels`; NaN if none
    labels: list[Any]  # of two, the negative and then the positive; empty for regression
    coded: bool = False  # whether the classes are numbers
    open_choice: bool = False  # whether nothing says which of two classes is positive
    guess: str = ""  # if its numbers could be classes or quantities: a sentence on which were taken

    @property
    def name(self) -> str:
        return self.column.name

    def reading(self) -> StoredTarget:
        cells = self.column.cells
        if isinstance(cells, Words) or self.labels:
            return StoredTarget.model_validate(
                {"exact": isinstance(cells, Words) and cells.is_exact}
            )
        return StoredTarget.model_validate(
            number_reading(cells, self.column.spelling, self.column.unit)
        )

    def make_rare_class_positive(self, training_rows: Integers, weights: Floats | None) -> None:
        """Only a clearly rare one, or a new sample of even classes could invert every score."""
        own = None if weights is None else weights.take(training_rows)
        if self.open_choice and np.average(1 - self.values[training_rows], weights=own) < _RARE:
            self.values, self.labels = 1 - self.values, self.labels[::-1]


def number_reading(values: Floats, decimal: str | None, unit: str) -> dict[str, Any]:
    """The keys of a `StoredTarget` for a column of numbers."""
    ends = [float(np.nanmin(values)), float(np.nanmax(values))]
    keys = {"decimal": decimal, "unit": unit, "range": ends}
    return {key: value for key, value in keys.items() if value}


def known_column(stored: StoredTarget | None) -> KnownColumn | None:
    return KnownColumn(stored.decimal, stored.unit, stored.range) if stored else None


def read_target(cells: Cells, column: Column, task: str | None, positive: Any) -> Target:
    if task == "regression" and positive is not None:
        raise InvalidRequest(
            '"positive" picks a class, so it cannot go with regression.', "/positive"
        )
    is_exact, declared = cells.words(column).is_exact, cells.declared(column)
    meant = task == "regression" or (declared == "number" and cells.is_typed_by_request(column))
    read = cells.numbers(column, meant=meant)
    # Classes are few, so half the cells may be words before the target counts as text.
    if meant or (not is_exact and is_meant(cells, column, read, 0.5)):
        advice = 'Correct that, list it in {missing}, or make the column "text" in {types}.'
        if np.isnan(read.values).all():
            advice = "No cell of it is, so leave out {task}, and it will be classified."
        refuse_strays(cells, column, read, "which is not a number", advice)

    numbers, guess = read.values if read.strays is None else None, ""
    if numbers is not None and (task == "regression" or (not task and positive is None)):
        distinct, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        are_codes = not task and is_exact
        if not (task or is_exact):
            are_codes, guess = _guessed(column.name, distinct, counts, read.are_codes and not meant)
        if len(distinct) > (1 if task else 2) and not are_codes:
            _check_size(cells, column, numbers)
            own = FeatureColumn(column.name, "number", numbers, read.spelling, read.unit)
            return Target(own, numbers, [], guess=guess)

    classes, labels = _classes(cells, column, numbers)
    own = FeatureColumn(column.name, "text", cells.words(column))
    if numbers is not None and not is_exact:
        own = FeatureColumn(column.name, "number", numbers)
    _check_count(column.name, labels, positive is not None)
    what = f"A label of {quoted(column.name)}"
    if len(labels) > 2 and positive is None:
        check_length(labels, limits.TABLE_LABEL_LENGTH, what)
        values = np.where(classes < 0, np.nan, classes)
        return Target(own, values, labels, numbers is not None, guess=guess)

    evident = affirmative([folded(str(label)) for label in labels])
    chosen = _find(positive, labels) if positive is not None else 1 if evident is None else evident
    check_length(labels[:2] + labels[chosen:][:1], limits.TABLE_LABEL_LENGTH, what)
    negative = labels[1 - chosen] if len(labels) == 2 else f"not {labels[chosen]}"
    open_choice = positive is None and numbers is None and evident is None
    values = np.where(classes < 0, np.nan, classes == chosen)
    return Target(own, values, [negative, labels[chosen]], numbers is not None, open_choice)


def _guessed(
    name: str, distinct: Floats, counts: Integers, are_spelled_as_codes: bool
) -> tuple[bool, str]:
    """Whether numbers stand for classes; and a sentence that says so, if they could be either."""
    if not 2 < len(distinct) <= limits.TABLE_CLASSES or (distinct != distinct.round()).any():
        return False, ""
    subject, rows = f"{quoted(name)} holds {len(distinct)} different whole numbers", counts.sum()
    if are_spelled_as_codes or (
        are_class_codes(len(distinct), int(rows)) and not _are_counts(distinct, counts)
    ):
        advice = 'if they are quantities, set task to "regression" (--task regression)'
        return True, f"{subject}, which are taken as classes; {advice}."
    advice = 'if they stand for classes, set task to "classification" (--task classification)'
    could_be_classes = rows >= ROWS_PER_CODE * len(distinct)
    return False, f"{subject}, which are taken as a quantity; {advice}." if could_be_classes else ""


def _are_counts(distinct: Floats, counts: Integers) -> bool:
    """Whether they start at 0 and, after an early peak, get rarer as they rise."""
    peak = int(counts.argmax())
    falling = counts[peak:]
    by_chance = 2 * np.sqrt(falling[1:] + falling[:-1])
    return bool(
        distinct[0] == 0
        and peak < len(counts) / 3
        and (np.diff(falling) <= by_chance).all()
        and counts[-1] < _TAIL * counts[peak]
    )


def _check_size(cells: Cells, column: Column, numbers: Floats) -> None:
    sizes, most = np.nan_to_num(abs(numbers)), limits.TABLE_TARGET
    if not 1 / most <= sizes.max() <= most:
        problem = f"but the largest target must lie between {1 / most} and {most}"
        raise cells.fault(column, int(sizes.argmax()), problem)


def _check_count(name: str, labels: list[Any], has_positive: bool) -> None:
    subject = f"The target {quoted(name)}"
    if not labels:
        raise InvalidTable(f"{subject} is missing in every row.", "/target")
    if len(labels) == 1:
        problem = f"{subject} is constant: its one class or value is {quoted(labels[0])}."
        raise InvalidTable(problem, "/target")
    if has_positive or len(labels) <= limits.TABLE_CLASSES:
        return
    problem = f"{subject} has {len(labels):,} classes: {listed(labels)}."
    advice = f"The limit is {limits.TABLE_CLASSES}. {_ONE_AGAINST_REST}; or merge the rare ones; "
    advice += 'or if they are quantities, set {task} to "regression".'
    raise LimitExceeded(problem, "/target", advice=advice)


def _classes(cells: Cells, column: Column, numbers: Floats | None) -> tuple[Integers, list[Any]]:
    """Each row's class or -1, and each class in its commonest spelling.

    Classes go by their text, so 1.1 is not 1.10. If they are `numbers`, those give their order.
    """
    words = cells.words(column)
    codes, given, keys = words.codes, words.cells, words.keys
    values = np.zeros(len(keys))
    if numbers is not None:
        values[codes] = numbers
        keys = keys if words.is_exact else list(map(_number_key, keys, values.tolist()))
    counts = np.bincount(codes, minlength=len(keys))
    commonest: dict[str, int] = {}
    for index in (-counts).argsort(kind="stable").tolist():
        if keys[index] and counts[index]:
            commonest.setdefault(keys[index], index)
    ordered = sorted(commonest, key=lambda key: (values[commonest[key]], folded(key), key))
    places = {key: place for place, key in enumerate(ordered)}
    classes = np.array([places.get(key, -1) for key in keys]).take(codes)
    spellings = [given[commonest[key]] for key in ordered]
    texts = [cell if isinstance(cell, bool) else str(cell).strip() for cell in spellings]
    # In CSV all cells are text; elsewhere a string is meant as one.
    are_numbers = numbers is not None and (
        (cells.table.delimiter and not words.is_exact)
        or not any(isinstance(cell, str) for cell in spellings)
    )
    as_numbers = [_same_as_json(cell) for cell in spellings] if are_numbers else [None]
    return classes, texts if None in as_numbers else as_numbers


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
    if (place := _places_among([str(whole(positive))], labels)[0]) is None:
        problem = f"The target has no class {quoted(whole(positive))}. It has {listed(labels)}."
        raise InvalidTable(problem, "/positive")
    return place


def _places_among(written: list[str], labels: list[Any]) -> list[int | None]:
    """As `matches` has it; or else of the only label of that value, as 1.5 is for 1.50."""
    texts = [str(label) for label in labels]
    values = [read_number(text, ".") for text in texts]
    by_value = {value: place for place, value in enumerate(values) if values.count(value) == 1}
    return [
        by_value.get(read_number(text, ".") + 0) if place is None else place
        for text, place in zip(written, matches(written, texts))
    ]


def targets_for_labels(
    cells: Cells, column: Column, labels: list[Any], stored: StoredTarget | None
) -> Floats:
    """A new table's target, by a fitted model's labels: see `Target.values`."""
    if not labels:
        read = cells.numbers(column, known_column(stored))
        refuse_strays(cells, column, read, "but the model predicts numbers")
        if (sizes := np.nan_to_num(abs(read.values))).max() > limits.TABLE_TARGET:
            problem = f"but a target can be {limits.TABLE_TARGET} at most"
            raise cells.fault(column, int(sizes.argmax()), problem)
        return read.values
    words = cells.words(column, bool(stored and stored.exact))
    places, against_rest = _places_among(words.written, labels), labels[0] == f"not {labels[-1]}"
    if against_rest:
        is_loose = not words.is_exact
        places = [
            int(p == 1 and (is_loose or t == str(labels[1]))) for t, p in zip(words.written, places)
        ]
    classes = [place if key else np.nan for key, place in zip(words.keys, places)]
    if (unknown := np.array([one is None for one in classes]).take(words.codes)).any():
        problem = f"which is none of the model's classes: {listed(labels)}"
        advice = "Correct that, or list it in {missing}."
        raise cells.fault(column, int(unknown.argmax()), problem, advice)
    return np.array(classes, np.float64).take(words.codes)
