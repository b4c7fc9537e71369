"""The target column: which task it sets, which rows have one, and which class is positive."""

from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.digits import tidy, whole
from trees_service.protocol.errors import InvalidRequest, InvalidTable, quoted
from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.features import holds_stray_words
from trees_service.table.reading.cells import Cells
from trees_service.table.reading.numbers import read_number
from trees_service.table.reading.table import Column, check_length, folded, listed

_AFFIRMATIVE = ("yes", "y", "true", "t", "positive", "pos")
_LARGEST = limits.TABLE_TARGET


@dataclass
class Target:
    name: str
    values: Floats  # for each row of the table: a number, or 0 or 1; NaN if it has no target
    labels: list[Any]  # negative and positive; empty for regression
    open_choice: bool = False  # whether nothing says which class is positive

    def make_rarer_class_positive(self, training_rows: Integers) -> None:
        if self.open_choice and self.values.take(training_rows).mean() > 0.5:
            self.values, self.labels = 1 - self.values, self.labels[::-1]


def read_target(cells: Cells, column: Column, task: str | None, positive: Any) -> Target:
    name = quoted(column.name)
    if task == "regression" and positive is not None:
        raise InvalidRequest(
            '"positive" picks a class, so it cannot go with regression.', "/positive"
        )
    numbers, strays, _ = cells.numbers(column)
    # A target has no use for many classes, so half its cells may be words before it counts as text.
    if strays is not None and (task == "regression" or holds_stray_words(numbers, strays, 0.5)):
        advice = "Correct it, or list it in {missing}."
        raise cells.fault(column, int(strays.argmax()), "which is not a number", advice)

    present: Flags = ~np.isnan(numbers)
    if strays is None:
        distinct = np.unique(numbers[present])
        if len(distinct) > 1 and (
            task == "regression" or (len(distinct) > 2 and not task and positive is None)
        ):
            sizes = np.nan_to_num(abs(numbers))
            if not 1 / _LARGEST <= sizes.max() <= _LARGEST:
                problem = f"but the largest target must lie between {1 / _LARGEST} and {_LARGEST}"
                raise cells.fault(column, int(sizes.argmax()), problem)
            return Target(column.name, numbers, [])
        classes = distinct.searchsorted(numbers)
        labels: list[Any] = list(map(tidy, distinct.tolist()))
    else:
        classes, labels = _word_classes(cells, column)
        present = classes >= 0

    if not labels:
        raise InvalidTable(f"The target {name} is missing in every row.", "/target")
    if len(labels) == 1:
        problem = f"The target {name} is constant: its one class or value is {quoted(labels[0])}."
        raise InvalidTable(problem, "/target")
    if positive is None and len(labels) > 2:
        raise InvalidTable(
            f"The target {name} has {len(labels):,} classes: {listed(labels)}.",
            "/target",
            advice="Set {positive} to one of them, to tell it from the rest.",
        )
    keys = [folded(str(label)) for label in labels]
    evident = [keys.index(word) for word in _AFFIRMATIVE if word in keys]
    chosen = _find(positive, labels, keys) if positive is not None else (evident or [1])[0]
    # Predictions repeat a label for every row.
    check_length(labels[:2] + labels[chosen:][:1], limits.TABLE_LABEL_LENGTH, f"A label of {name}")
    negative = labels[1 - chosen] if len(labels) == 2 else f"not {labels[chosen]}"
    open_choice = positive is None and strays is not None and not evident
    values = np.where(present, classes == chosen, np.nan)
    return Target(column.name, values, [negative, labels[chosen]], open_choice)


def _word_classes(cells: Cells, column: Column) -> tuple[Integers, list[Any]]:
    """Each row's class, -1 if missing, and each class in its commonest spelling."""
    codes, given, keys = cells.words(column)
    spellings: dict[str, Any] = {}
    for index in (-np.bincount(codes, minlength=len(keys))).argsort(kind="stable").tolist():
        if keys[index]:
            cell = given[index]
            spellings.setdefault(keys[index], cell if isinstance(cell, bool) else str(cell).strip())
    numbers = {key: number for number, key in enumerate(sorted(spellings))}
    classes = np.array([numbers.get(key, -1) for key in keys]).take(codes)
    return classes, [spellings[key] for key in numbers]


def _find(positive: Any, labels: list[Any], keys: list[str]) -> int:
    key = folded(str(whole(positive)))
    if key in keys:
        return keys.index(key)
    if not isnan(number := read_number(key, ".")) and number in labels:
        return labels.index(number)
    raise InvalidTable(
        f"The target has no class {quoted(whole(positive))}. It has {listed(labels)}.", "/positive"
    )
