"""Choosing between two readings of a column: by its decimal mark, or by the order of its dates."""

from collections.abc import Mapping, Sequence

import numpy as np

from trees_service.table.arrays import Flags, Floats


def _misses(values: Floats, gaps: Flags) -> float:
    """The share of the cells that a reading makes no sense of."""
    blank = int(gaps.sum())
    return (int(np.isnan(values).sum()) - blank) / max(len(gaps) - blank, 1)


def best_reading(readings: Mapping[str, Floats], gaps: Flags) -> tuple[str, int | None]:
    """The one that makes sense of most cells; and if two do as well, a row that they differ on."""
    (name, best), *others = sorted(readings.items(), key=lambda item: _misses(item[1], gaps))
    for _, other in others:
        differing = (best < other) | (best > other)
        if _misses(other, gaps) == _misses(best, gaps) <= 0.5 and differing.any():
            return name, int(differing.argmax())
    return name, None


def shown(readings: Mapping[str, Floats], gaps: Flags) -> str | None:
    """The reading that makes sense of most cells, if the other makes sense of fewer."""
    misses = {name: _misses(values, gaps) for name, values in readings.items()}
    best = min(misses, key=misses.__getitem__)
    return best if misses[best] < max(misses.values()) and misses[best] <= 0.5 else None


def mark_in_range(readings: Mapping[str, Floats], ends: Sequence[float] | None) -> str | None:
    """The only one under which all values are about the size that a model was trained on."""
    if ends is None:
        return None
    most, least = 10 * max(map(abs, ends)), ends[0] / 10 if ends[0] > 0 else 0
    sizes = {mark: abs(values[~np.isnan(values)]) for mark, values in readings.items()}
    fitting = [mark for mark, size in sizes.items() if ((size >= least) & (size <= most)).all()]
    return fitting[0] if len(fitting) == 1 else None


def likely_mark(cell: str, delimiter: str, trained: str | None) -> str | None:
    """A comma between cells, or JSON, goes with decimal points; so does a tab, mostly."""
    likely = "." if delimiter in ("", ",") or (delimiter != ";" and "," not in cell) else None
    # A model's point does not turn the comma of a file with semicolons into thousands.
    if trained and (trained in cell or trained == likely or (trained, delimiter) == (",", ";")):
        return trained
    return likely


def in_thousandths(values: Floats) -> bool:
    """Whether each value could have been written as one to three digits, a mark and three more."""
    scaled = abs(values[abs(values) > 0]).clip(max=1e9) * 1000
    in_range = (scaled >= 1000) & (scaled < 1e6)
    return bool(in_range.all() and (abs(scaled - scaled.round()) < 1e-7).all())


def is_lopsided(values: Floats) -> bool:
    """Whether the whole numbers dwarf the fractions, as 950 does a misread 1.200."""
    sizes = abs(values[np.isfinite(values)])
    is_whole = sizes == sizes.round()
    return bool(0 < 10 * sizes[~is_whole].max(initial=0) < sizes[is_whole].max(initial=0))


def year_may_be_first(days: Floats, year_first: Floats | None, gaps: Flags) -> bool:
    """Whether dates like 24/01/15 all make sense, and lie far closer together, as 2024-01-15."""
    known = ~np.isnan(days)
    if year_first is None or known.sum() < 2 or _misses(days, gaps) > 0.5:
        return False
    return bool(3 * np.ptp(year_first[known]) < np.ptp(days[known]))
