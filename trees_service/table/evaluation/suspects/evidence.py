"""A sample of a table's rows, and the one test of whether pairs of rows are alike."""

from collections.abc import Callable
from math import isqrt
from typing import Literal, NamedTuple

import numpy as np

from trees_service.table.arrays import Flags, Floats, Integers
from trees_service.table.core.statistics import uncommon_rows
from trees_service.table.draws import shuffled
from trees_service.table.ingest.binned import BinnedSplit
from trees_service.table.ingest.dataset import Dataset

_FEWEST_SAMPLED, _MOST_SAMPLED = 4_000, 100_000
_UNCOMMON_SAMPLED = 100  # rows outside the commonest class
_FEWEST_PAIRS = 15
_STANDARD_ERRORS = 3.5  # many columns have a try, and pairs share rows


class Suspect(NamedTuple):
    kind: Literal["group", "time", "copies", "leak"]
    columns: list[str]  # none for copies, or for the table's own order
    likeness: float = 0.0  # of the targets of the rows that it ties together; see `likeness`
    keys: Callable[[], Integers] | None = None  # for each row of the table, as a split needs them


class Evidence:
    """`binned` is the dataset's first split."""

    def __init__(self, data: Dataset, binned: BinnedSplit) -> None:
        rows, self.data, self.features = (
            np.concatenate(data.splits[0]),
            data,
            binned.encoder.columns,
        )
        # The root keeps some hundred pairs in the sample, even if each group has only two rows.
        size = max(_FEWEST_SAMPLED, 20 * isqrt(len(rows)))
        if data.classes:
            uncommon = uncommon_rows(binned.observed.targets)
            size = max(size, _UNCOMMON_SAMPLED * len(rows) // max(uncommon, 1))
        picks = shuffled(len(rows), 0)[: min(size, _MOST_SAMPLED)]
        self.sample = rows.take(picks)  # shuffled, so that the table's own order shows nothing
        self.bins = binned.rows.bins[: len(self.features)].take(picks, axis=1)
        self._ascending = np.sort(data.observed.take(self.sample).as_rates().targets)
        self.targets = self.targets_of(self.sample)

    def targets_of(self, rows: Integers) -> Floats:
        """Classes; or numbers as ranks, so that one wild value hides nothing."""
        values = self.data.observed.take(rows).as_rates().targets
        if self.data.classes:
            return values
        return self._ascending.searchsorted(values).astype(np.float64)

    def gaps(self, ours: Floats, theirs: Floats) -> Floats:
        """Between pairs of targets."""
        gaps: Floats = (ours != theirs) * 1.0 if self.data.classes else abs(ours - theirs)
        return gaps

    def target_likeness(self, ours: Floats, theirs: Floats) -> float:
        """Of these pairs of targets, beside those of `ours` with any rows'."""
        by_chance = np.resize(self.targets[::-1], len(ours))
        return float(likeness(self.gaps(ours, theirs), self.gaps(ours, by_chance)))


def likeness(close: Floats, others: Floats) -> Floats:
    """How much smaller the gaps within `close` pairs are than those within as many `others`.

    It is 1 if they are none, and 0 unless they are smaller beyond chance. Pairs run along the
    last axis.
    """
    if (pairs := close.shape[-1]) < _FEWEST_PAIRS:
        return np.zeros(close.shape[:-1])
    savings = others - close
    saved = savings.mean(axis=-1)
    is_sure: Flags = saved > _STANDARD_ERRORS * savings.std(axis=-1) / pairs**0.5
    return np.where(is_sure, saved / others.mean(axis=-1).clip(1e-300), 0)
