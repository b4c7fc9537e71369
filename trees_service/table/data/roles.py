"""Deciding, from the training rows alone, what each column is and whether it can help."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from trees_service.protocol.errors import quoted
from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.reading.cells import Cells, Values, Words
from trees_service.table.reading.table import Column

_STRAY_SHARE = 0.05
_MANY_NUMBERS = 10  # with no more distinct numbers than this, "3+" is just one more level
_FEW_LEVELS = 20  # up to here no column is an id for its count alone
ID_NAME = re.compile(
    r"(^|[\W_])(key|index|idx|row|no|nr)\W*$|^id[\W_]|^#$|^column 1$|^unnamed: 0$|number$"
    r"|(?<!pa)(?<!b)(?<!ac)(?<!qu)(?<!flu)(?<!lip)(?<!sol)(?<!val)id$",  # not paid, bid, acid
    re.IGNORECASE,
)
ROW_COUNTER = "a row counter"
_MEASURE = re.compile(r"[-+]?\d[\d.,]* ?[^\d\s.,-]{1,8}")
_PROSE_NAME = re.compile(r"comment|note|remark|description|review|message", re.IGNORECASE)
_STRAY_ADVICE = "Correct it, list it in {missing}, or put the column in {ignore}."

Kind = Literal["number", "date"]


class FeatureColumn(NamedTuple):
    """A column as it was read, for every row of the table. `doubt` is a reason to leave it out."""

    name: str
    kind: Literal["number", "date", "text"]
    cells: Floats | Words
    spelling: Any = None
    doubt: str = ""
    warning: str = ""  # for when it is used


def holds_stray_words(numbers: Floats, strays: Flags, share: float = _STRAY_SHARE) -> bool:
    """Whether these are many distinct numbers with a few words among them."""
    known = numbers[~np.isnan(numbers)]
    count = int(strays.sum())
    return count < share * (count + len(known)) and len(np.unique(known)) > _MANY_NUMBERS


def as_feature(cells: Cells, column: Column, train: Integers) -> FeatureColumn | str:
    """The column as a feature, or why it cannot be one. `train` is ascending."""
    readings: dict[Kind, Values] = {}
    if cells.is_plain_text(column):
        return _text(cells, column, train, readings)
    readers: dict[Kind, Callable[[Column], Values]] = {"number": cells.numbers, "date": cells.dates}
    for kind, reader in readers.items():
        read = readings[kind] = reader(column)
        if _fits(read, train) or _nearly_fits(read, train):
            refuse_strays(cells, column, read, f"among {kind}s", _STRAY_ADVICE)
            return _ordered(column, kind, read, train)
    return _text(cells, column, train, readings)


def refuse_strays(cells: Cells, column: Column, read: Values, problem: str, advice: str) -> None:
    if read.strays is not None and read.strays.any():
        raise cells.fault(column, int(read.strays.argmax()), problem, advice)


def _fits(read: Values, train: Integers) -> bool:
    if read.strays is None:
        return True
    return not read.strays.take(train).any() and not np.isnan(read.values.take(train)).all()


def _nearly_fits(read: Values, train: Integers) -> bool:
    return read.strays is not None and holds_stray_words(read.values[train], read.strays[train])


def _ordered(column: Column, kind: Kind, read: Values, train: Integers) -> FeatureColumn | str:
    seen = read.values if len(train) == len(read.values) else read.values.take(train)
    lowest, highest = seen.min(), seen.max()  # NaN if any cell is missing
    if lowest == highest:
        return "constant"
    if np.isnan(lowest) and np.isnan(seen).all():
        return "empty"
    doubt = _counter_or_id(column.name, seen, train) if kind == "number" else ""
    return FeatureColumn(column.name, kind, read.values, read.spelling, doubt)


def _counter_or_id(name: str, seen: Floats, train: Integers) -> str:
    if (abs(seen[:8] - np.rint(seen[:8])) > 0).any():  # a glance rules out most measurements
        return ""
    named = bool(ID_NAME.search(name))
    with np.errstate(over="ignore"):
        counts = len(seen) > 1 and (np.diff(seen) == np.diff(train)).mean() >= 0.9
    distinct = np.unique(seen[~np.isnan(seen)]) if named or counts else seen[:0]
    if len(distinct) < 5 or (distinct != np.rint(distinct)).any():
        return ""
    unique = len(distinct) / len(train)
    # One that is named as a counter may start again now and then; an hour or a week does so often.
    if counts and (unique >= 0.3 if named else unique >= 0.95 and len(distinct) > _FEW_LEVELS):
        return ROW_COUNTER
    return "an id" if named and unique >= 0.95 else ""


def level_counts(words: Words, rows: Integers) -> Counter[str]:
    codes = words.codes if len(rows) == len(words.codes) else words.codes.take(rows)
    counts: Counter[str] = Counter()
    for key, count in zip(words.keys, np.bincount(codes).tolist()):
        if key and count:
            counts[key] += count
    return counts


def _text(
    cells: Cells, column: Column, train: Integers, readings: dict[Kind, Values]
) -> FeatureColumn | str:
    words = cells.words(column)
    counts = level_counts(words, train)
    if not counts:
        return "empty"
    if len(counts) == 1 and counts.total() == len(train):
        return "constant"
    doubt, warning = _id_or_prose(column.name, counts), ""
    for kind, (values, strays, _) in readings.items() if len(counts) > _MANY_NUMBERS else ():
        seen = values.take(train)
        known = seen[~np.isnan(seen)]
        if (
            strays is not None
            and 2 * len(known) > counts.total()
            and len(set(known)) > _MANY_NUMBERS
        ):
            word = quoted(words.cells[words.codes[train[strays.take(train).argmax()]]])
            mixed = (
                f'{kind}s mixed with cells such as {word}; correct those, or list them in "missing"'
            )
            doubt, warning = (
                doubt and mixed,
                f"{quoted(column.name)} is used as text: it has {mixed}.",
            )
    return FeatureColumn(column.name, "text", words, None, doubt, warning)


def _id_or_prose(name: str, counts: Counter[str]) -> str:
    distinct, cells = len(counts), counts.total()
    wordy = sum(key.count(" ") for key in counts) >= 3 * distinct
    if (distinct == cells >= 5) or (distinct > _FEW_LEVELS and 2 * distinct > cells):
        if all(map(_MEASURE.fullmatch, counts)):
            return f"numbers with units, such as {quoted(next(iter(counts)))}; remove the units"
        return "free text" if wordy else "an id, or text that seldom repeats"
    one_offs = sum(count == 1 for count in counts.values())
    is_prose = wordy and (_PROSE_NAME.search(name) or (one_offs >= 3 and 2 * one_offs >= distinct))
    return "free text" if is_prose else ""
