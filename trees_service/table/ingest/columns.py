"""Deciding what each column is, and from the training rows alone whether it can help."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trees_service.protocol.columns import ID_NAME
from trees_service.table.arrays import Floats, Integers
from trees_service.table.core.statistics import level_totals
from trees_service.table.ingest.reading.cells import Cells, Values, has_many
from trees_service.table.ingest.reading.table import Column, Kind, listed
from trees_service.table.ingest.reading.words import Words

ROW_COUNTER = "a row counter"
_STRAY_SHARE, _STRAY_FORMS = 0.05, 3
_STEPS_SEEN = 20_000  # between neighbouring rows, in looking for a counter
_FEW_LEVELS = 20  # up to here no column is an id for its count alone
_BY_HAND = 32  # a table this short is often typed in the order of a real feature
_PROSE_NAME = re.compile(r"comment|note|remark|description|review|message", re.IGNORECASE)
_DIGITS = re.compile(r"[\d.,]*\d")
_MEND = "Correct that, or list it in {missing}"
_STRAY_ADVICE = _MEND + '; or make the column "text" in {types}, or put it in {ignore}.'


class FeatureColumn(NamedTuple):
    """A column as it was read, for every row of the table. `doubt` is a reason to leave it out."""

    name: str
    kind: Kind
    cells: Floats | Words
    spelling: str | None = None
    unit: str = ""
    doubt: str = ""
    offsets: Floats | None = None  # of dates that have a zone, whose cells are then in UTC


def read_column(cells: Cells, column: Column) -> FeatureColumn:
    """Numbers or dates, if it is declared so or they are evidently meant; else text."""
    declared = cells.declared(column)
    if declared != "text" and (declared or not cells.is_plain_text(column)):
        readers: dict[Kind, Callable[[], Values]] = {
            "number": lambda: cells.numbers(column, meant=declared is not None),
            "date": lambda: cells.dates(column),
        }
        for kind in [declared] if declared else readers:
            read = readers[kind]()
            if read.are_codes and not cells.is_typed_by_request(column):
                break
            if declared or read.strays is None or is_meant(cells, column, read):
                refuse_strays(cells, column, read, f"among {kind}s", _STRAY_ADVICE)
                return FeatureColumn(
                    column.name, kind, read.values, read.spelling, read.unit, offsets=read.offsets
                )
    return FeatureColumn(column.name, "text", cells.words(column))


def is_meant(cells: Cells, column: Column, read: Values, share: float = _STRAY_SHARE) -> bool:
    """Whether these are many distinct numbers, among words that are few or all much alike."""
    if read.strays is None or not has_many(read.values):
        return False
    known = read.values[~np.isnan(read.values)]
    is_id = ID_NAME.search(column.name) and (known == np.rint(known)).all()
    if is_id and 2 * len(np.unique(known)) > len(known):
        return False
    strays = read.strays.nonzero()[0]
    if len(strays) < share * (len(strays) + len(known)):
        return True
    some = np.zeros_like(read.strays)
    some[strays[:: 1 + len(strays) // 1000]] = True
    forms = {_DIGITS.sub("1", text.lower()) for text in cells.texts_at(column, some)}
    return len(forms) <= _STRAY_FORMS


def refuse_strays(
    cells: Cells, column: Column, read: Values, problem: str, advice: str = _MEND + "."
) -> None:
    if read.strays is not None:
        row, problem = int(read.strays.argmax()), problem + f" in {read.unit}" * bool(read.unit)
        if (count := int(read.strays.sum())) > 1:
            words = list(cells.texts_at(column, read.strays & (read.strays.cumsum() <= 10_000)))
            problem += f" ({count:,} such cells: {listed(words, 4)})"
        raise cells.fault(column, row, problem, advice)


def as_feature(read: FeatureColumn, train: Integers) -> FeatureColumn | str:
    """With any doubt; or why it cannot be a feature. `train` is ascending."""
    if isinstance(read.cells, Words):
        return _text(read, read.cells, train)
    seen = read.cells if len(train) == len(read.cells) else read.cells.take(train)
    lowest, highest = seen.min(), seen.max()  # NaN if any cell is missing
    if lowest == highest:
        return "constant"
    if np.isnan(lowest) and np.isnan(seen).all():
        return "empty"
    return read._replace(doubt=_counter_or_id(read, seen, train)) if read.kind == "number" else read


def _counter_or_id(read: FeatureColumn, seen: Floats, train: Integers) -> str:
    if (abs(seen[:8] - np.rint(seen[:8])) > 0).any():  # a glance rules out most measurements
        return ""
    named = bool(ID_NAME.search(read.name))
    with np.errstate(all="ignore"):  # the gap between huge values can overflow
        rows = len(seen)
        at = np.arange(0, rows - 1, 1 + rows // _STEPS_SEEN)
        steps = seen[at + 1] - seen[at]
        counts = rows > 1 and (steps == train[at + 1] - train[at]).mean() >= 0.9
        # An old row number has gaps. Sorted measurements as close together would have ties too.
        is_dense = rows**2 >= 10 * abs(seen[-1] - seen[0])
        counts |= is_dense and ((steps > 0).all() or (steps < 0).all()) and _is_uneven(read.cells)
    distinct = np.unique(seen[~np.isnan(seen)]) if named or counts else seen[:0]
    if len(distinct) < 5 or (distinct != np.rint(distinct)).any():
        return ""
    unique = len(distinct) / len(train)
    # One that is named as a counter may start again now and then; an hour or a week does so often.
    if counts and (unique >= 0.3 if named else unique >= 0.95 and len(distinct) > _BY_HAND):
        return ROW_COUNTER
    return "an id" if named and unique >= 0.95 else ""


def _is_uneven(values: Floats | Words) -> bool:
    """Even steps, such as every fifth year, were chosen."""
    return bool(np.ptp(np.diff(np.asarray(values))))


def _text(read: FeatureColumn, words: Words, train: Integers) -> FeatureColumn | str:
    if sample := words.seldom_repeated(train):
        return read._replace(doubt=_id_or_prose(read.name, Counter(sample)))
    counts = level_totals(words.codes.take(train), words.keys)
    if not counts:
        return "empty"
    if len(counts) == 1 and counts.total() == len(train):
        return "constant"
    return read._replace(doubt=_id_or_prose(read.name, counts))


def _id_or_prose(name: str, counts: Counter[str]) -> str:
    distinct, cells = len(counts), counts.total()
    wordy = "".join(counts).count(" ") >= 3 * distinct
    if (distinct == cells >= 5) or (distinct > _FEW_LEVELS and 2 * distinct > cells):
        return "free text" if wordy else "an id, or text that seldom repeats"
    one_offs = list(counts.values()).count(1)
    is_prose = wordy and (_PROSE_NAME.search(name) or (one_offs >= 3 and 2 * one_offs >= distinct))
    return "free text" if is_prose else ""
