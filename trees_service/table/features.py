"""Deciding, from the training rows alone, what each column is and how to bin it."""

import re
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from trees_service.errors import quoted
from trees_service.table import binning
from trees_service.table.arrays import Bins, Flags, Floats, Integers
from trees_service.table.model_format import StoredFeature
from trees_service.table.reading.cells import Cells, Values
from trees_service.table.reading.table import Column

_STRAY_SHARE = 0.05
_MANY_NUMBERS = 10  # with no more distinct numbers than this, "3+" is just one more level
_MOST_LEVELS = 63
_FEW_LEVELS = 20  # up to here every level is common, and no column is an id for its count alone
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|key|index|idx|row|no|nr|number)\W*$|^id[\W_]|^#$"
    r"|^column 1$|^unnamed: 0$)|[a-z](Id|ID|No|Number)$"
)
_PROSE_NAME = re.compile(r"comment|note|remark|description|review|message", re.IGNORECASE)
_STRAY_ADVICE = 'among {}. Correct it, list it in "missing", or put the column in "ignore"'


class Encoded(NamedTuple):
    """A column's bins for every row of the table. `doubt` is a reason to leave it out."""

    feature: StoredFeature
    bins: Bins
    doubt: str = ""


def holds_stray_words(numbers: Floats, strays: Flags) -> bool:
    """Whether these are many distinct numbers with a few words among them."""
    known = numbers[~np.isnan(numbers)]
    count = int(strays.sum())
    return count < _STRAY_SHARE * (count + len(known)) and len(np.unique(known)) > _MANY_NUMBERS


def encode(cells: Cells, column: Column, train: Integers, max_thresholds: int) -> Encoded | str:
    """The column as a feature, or why it cannot be one. `train` is ascending."""
    numbers = cells.numbers(column)
    if _fits(numbers, train) or _nearly_fits(numbers, train):
        refuse_strays(cells, column, numbers, _STRAY_ADVICE.format("numbers"))
        return _ordered(column, "number", numbers.values, train, max_thresholds)
    dates, order = cells.dates(column)
    if _fits(dates, train) or _nearly_fits(dates, train):
        refuse_strays(cells, column, dates, _STRAY_ADVICE.format("dates"))
        encoded = _ordered(column, "date", dates.values, train, max_thresholds)
        if order and isinstance(encoded, Encoded):
            encoded.feature.date_order = order
        return encoded
    return _text(cells, column, train, numbers)


def refuse_strays(cells: Cells, column: Column, read: Values, advice: str) -> None:
    if read.strays is not None and read.strays.any():
        raise cells.fault(column, int(read.strays.argmax()), advice)


def _fits(read: Values, train: Integers) -> bool:
    if read.strays is None:
        return True
    return not read.strays.take(train).any() and not np.isnan(read.values.take(train)).all()


def _nearly_fits(read: Values, train: Integers) -> bool:
    return read.strays is not None and holds_stray_words(read.values[train], read.strays[train])


def _ordered(
    column: Column, kind: Literal["number", "date"], values: Floats, train: Integers, most: int
) -> Encoded | str:
    seen = values.take(train)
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
    doubt = _counter_or_id(column.name, seen, train, distinct) if kind == "number" else ""
    return Encoded(feature, binning.number_bins(values, thresholds), doubt)


def _counter_or_id(name: str, seen: Floats, train: Integers, distinct: Floats) -> str:
    if len(distinct) < 5 or (distinct != np.rint(distinct)).any():
        return ""
    named = bool(_ID_NAME.search(name))
    # A counter goes up as the rows do, though it may start again now and then.
    with np.errstate(over="ignore"):
        counts = (np.diff(seen) == np.diff(train)).mean() >= 0.9
    if counts and (named or len(distinct) > _FEW_LEVELS):
        return "a row counter"
    return "an id" if named and len(distinct) >= 0.95 * len(train) else ""


def _text(cells: Cells, column: Column, train: Integers, numbers: Values) -> Encoded | str:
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
    doubt = _id_or_prose(column.name, counts)
    seen = numbers.values.take(train)
    if numbers.strays is not None and doubt and 2 * (~np.isnan(seen)).sum() > counts.total():
        word = words.cells[words.codes[train[numbers.strays.take(train).argmax()]]]
        doubt = (
            f'numbers mixed with words such as {quoted(word)}; list those in "missing" to use it'
        )
    return Encoded(feature, binning.level_bins(words, levels), doubt)


def _id_or_prose(name: str, counts: Counter[str]) -> str:
    distinct, cells = len(counts), counts.total()
    wordy = sum(key.count(" ") for key in counts) >= 3 * distinct
    if (distinct == cells >= 5) or (distinct > _FEW_LEVELS and 2 * distinct > cells):
        return "free text" if wordy else "an id"
    one_offs = sum(count == 1 for count in counts.values())
    is_prose = wordy and (_PROSE_NAME.search(name) or (one_offs >= 3 and 2 * one_offs >= distinct))
    return "free text" if is_prose else ""
