"""Deciding, from the training rows alone, what each column is and how to bin it."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from trees_service.protocol.errors import quoted
from trees_service.table import binning
from trees_service.table.arrays import Bins, Flags, Floats, Integers
from trees_service.table.model_format import StoredFeature
from trees_service.table.reading.cells import Cells, Values
from trees_service.table.reading.table import Column

_STRAY_SHARE = 0.05
_MANY_NUMBERS = 10  # with no more distinct numbers than this, "3+" is just one more level
_MOST_LEVELS = 63
_FEW_LEVELS = 20  # up to here every level is common, and no column is an id for its count alone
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


class Encoded(NamedTuple):
    """A column's bins for every row of the table. `doubt` is a reason to leave it out."""

    feature: StoredFeature
    bins: Bins
    doubt: str = ""
    warning: str = ""  # for when it is used


def holds_stray_words(numbers: Floats, strays: Flags, share: float = _STRAY_SHARE) -> bool:
    """Whether these are many distinct numbers with a few words among them."""
    known = numbers[~np.isnan(numbers)]
    count = int(strays.sum())
    return count < share * (count + len(known)) and len(np.unique(known)) > _MANY_NUMBERS


def encode(cells: Cells, column: Column, train: Integers, max_thresholds: int) -> Encoded | str:
    """The column as a feature, or why it cannot be one. `train` is ascending."""
    readings: dict[Kind, Values] = {}
    readers: dict[Kind, Callable[[Column], Values]] = {"number": cells.numbers, "date": cells.dates}
    for kind, reader in readers.items():
        read = readings[kind] = reader(column)
        if _fits(read, train) or _nearly_fits(read, train):
            refuse_strays(cells, column, read, f"among {kind}s", _STRAY_ADVICE)
            return _ordered(column, kind, read, train, max_thresholds)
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


def _ordered(column: Column, kind: Kind, read: Values, train: Integers, most: int) -> Encoded | str:
    seen = read.values.take(train)
    distinct = np.sort(seen)
    present = int(distinct.searchsorted(np.inf))  # NaN sorts last
    if not present:
        return "empty"
    distinct = distinct[
        np.append(True, distinct[1:present] != distinct[: present - 1]).nonzero()[0]
    ]
    if len(distinct) == 1 and present == len(train):
        return "constant"
    thresholds = binning.choose_thresholds(distinct, most).tolist()
    feature = StoredFeature.model_construct(name=column.name, kind=kind, thresholds=thresholds)
    if read.spelling:
        setattr(feature, "decimal" if kind == "number" else "date_order", read.spelling)
    doubt = _counter_or_id(column.name, seen, train, distinct) if kind == "number" else ""
    return Encoded(feature, binning.number_bins(read.values, thresholds), doubt)


def _counter_or_id(name: str, seen: Floats, train: Integers, distinct: Floats) -> str:
    if len(distinct) < 5 or (distinct != np.rint(distinct)).any():
        return ""
    named = bool(ID_NAME.search(name))
    unique = len(distinct) / len(train)
    with np.errstate(over="ignore"):
        counts = (np.diff(seen) == np.diff(train)).mean() >= 0.9
    # One that is named as a counter may start again now and then; an hour or a week does so often.
    if counts and (unique >= 0.3 if named else unique >= 0.95 and len(distinct) > _FEW_LEVELS):
        return ROW_COUNTER
    return "an id" if named and unique >= 0.95 else ""


def _text(
    cells: Cells, column: Column, train: Integers, readings: dict[Kind, Values]
) -> Encoded | str:
    words = cells.words(column)
    counts: Counter[str] = Counter()
    for key, count in zip(words.keys, np.bincount(words.codes.take(train)).tolist()):
        if key and count:
            counts[key] += count
    if not counts:
        return "empty"
    if len(counts) == 1 and counts.total() == len(train):
        return "constant"
    ranked = sorted(counts, key=lambda key: (-counts[key], key))
    levels = [key for key in ranked[:_MOST_LEVELS] if counts[key] > 1 or len(ranked) <= _FEW_LEVELS]
    feature = StoredFeature.model_construct(
        name=column.name, kind="text", levels=levels, rare_levels=ranked[len(levels) :]
    )
    doubt, warning = _id_or_prose(column.name, counts), ""
    for kind, (values, strays, _) in readings.items():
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
    return Encoded(feature, binning.level_bins(words, levels), doubt, warning)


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
