"""Rows that were copied, perhaps with one cell changed.

Rows also match by chance, if their columns have few values. But then still more rows nearly
match. A copy stands alone: it has a twin, and no other row comes close.
"""

from collections.abc import Sequence

import numpy as np

from trees_service.table.arrays import Integers
from trees_service.table.evaluation.suspects.evidence import Evidence, Suspect
from trees_service.table.ingest.reading.words import Words

_LEAST_SHARE = 0.1  # of the rows, that have a twin; chance gives a few per cent at most
_LEAST_LIKENESS = 0.5
# Where each distinct row occurs more often than this, new rows will have twins too; unless there
# are many distinct rows, and their targets were copied with them.
_MOST_ROWS_FOR_EACH, _FEW_KINDS, _NEARLY_EQUAL = 5, 50, 0.95
_CLEARANCE = 2  # cells more than a twin differs in; changing a one-hot category changes two
_TRIED_ROWS, _BLOCK_CELLS = 200, 1 << 22
_MIXER = np.int64(0x5851F42D4C957F2D)


def suspected_copies(evidence: Evidence) -> list[Suspect]:
    data = evidence.data
    cells: list[Integers] = [
        one.cells.codes if isinstance(one.cells, Words) else one.cells.view(np.int64)
        for one in data.columns
    ]
    # A twin that differs in one cell still matches in one of these halves.
    halves = [_hashed(cells, range(first, len(cells), 2)).take(data.rows) for first in (0, 1)]
    if len(cells) < 2 or sum(map(_repeats, halves)) < _LEAST_SHARE / 2 * len(data.rows):
        return []
    tried = data.rows.searchsorted(evidence.sample[:_TRIED_ROWS])
    rows, twins, differences = _lone_twins([one.take(data.rows) for one in cells], tried)
    if len(rows) < _LEAST_SHARE * len(tried):
        return []
    alike = evidence.target_likeness(*(evidence.targets_of(data.rows[n]) for n in (rows, twins)))
    if alike < _LEAST_LIKENESS:
        return []
    families = _families(cells, may_differ=bool(differences.any()))
    kinds = len(np.unique(families.take(data.rows)))
    if len(data.rows) > _MOST_ROWS_FOR_EACH * kinds and (
        kinds < _FEW_KINDS or alike < _NEARLY_EQUAL
    ):
        return []
    return [Suspect("copies", [], alike, families.copy)]


def _lone_twins(columns: Sequence[Integers], tried: Integers) -> tuple[Integers, ...]:
    """The tried rows that have a twin and no other row close; those twins; and how they differ."""
    # Small integers compare quickly, and a missing cell then equals another.
    codes = [_hashed([cells], [0]).astype(np.int32) for cells in columns]
    found, step = [], max(_BLOCK_CELLS // len(columns[0]), 1)
    for start in range(0, len(tried), step):
        rows = tried[start : start + step]
        apart = np.zeros((len(rows), len(columns[0])), np.uint16)
        for cells in codes:
            apart += cells[rows, None] != cells
        apart[np.arange(len(rows)), rows] = len(codes)
        nearest = apart.min(axis=1)
        for most in range(min(2, len(codes) - 1)):
            is_close = (apart > most) & (apart <= min(most + _CLEARANCE, len(codes) - 1))
            lone = np.flatnonzero((nearest <= most) & ~is_close.any(axis=1))
            found.append([rows[lone], apart[lone].argmin(axis=1), np.full(len(lone), most)])
            nearest[lone] = len(codes)  # so that it counts once
    return tuple(np.concatenate(found, axis=1))


def _families(columns: Sequence[Integers], may_differ: bool) -> Integers:
    """For each row, a number that it shares with its twins, and with theirs."""
    whole = _hashed(columns, range(len(columns)))
    ways = [whole - _hashed(columns, [n]) for n in range(len(columns))] if may_differ else [whole]
    matches = [np.unique(hashes, return_inverse=True)[1] for hashes in ways]
    families, before = np.arange(len(whole)), np.arange(0)
    while not np.array_equal(families, before):
        before = families
        for match in matches:
            least = np.full(match.max() + 1, len(whole))
            np.minimum.at(least, match, families)
            families = least.take(match)
        families = families.take(families)
    numbered: Integers = np.unique(families, return_inverse=True)[1]
    return numbered


def _hashed(columns: Sequence[Integers], numbers: Sequence[int]) -> Integers:
    """For each row, a sum over these columns, so that one can be taken out again."""
    total = np.zeros(len(columns[0]), np.int64)
    for number in numbers:
        bits = columns[number]
        bits = ((bits ^ bits >> 32) + number) * _MIXER
        total += (bits ^ bits >> 29) * (_MIXER + 2 * number)
    return total


def _repeats(hashes: Integers) -> int:
    """The rows that repeat an earlier one."""
    return int(np.count_nonzero(np.diff(np.sort(hashes)) == 0))
