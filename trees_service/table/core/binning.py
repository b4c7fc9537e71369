"""Where a number column's thresholds go, and the bins that they make."""

from math import sqrt

import numpy as np

from trees_service.table.arrays import BinColumn, Floats, Integers
from trees_service.table.compiled import helper, kernel, unsigned

_RUN = 16  # so many runs of so many thresholds are one more than the limit


def thresholds_by_steps(ascending: Floats, most: int, _weights: Floats | None = None) -> Floats:
    """Every distinct value but the first, or `most` of them at even steps through those."""
    distinct: Floats = ascending[np.append(True, ascending[1:] != ascending[:-1])]
    if len(distinct) <= most:
        return distinct[1:]
    return distinct.take(np.arange(1, most + 1) * len(distinct) // (most + 1))


def thresholds_by_rows(ascending: Floats, most: int, weights: Floats | None = None) -> Floats:
    """Midway in each gap between values; or in `most` gaps, spread by their claims."""
    ends, claims = np.empty(len(ascending), np.int64), np.empty(len(ascending))
    running = np.empty(0) if weights is None else weights.cumsum()
    ends = ends[: _choose_gaps(ascending, running, most, ends, claims)]
    lower, upper = ascending[ends - 1], ascending[ends]
    middle = lower / 2 + upper / 2
    return np.where(middle > lower, middle, upper)


@helper
def _rows_before(place: int, running: Floats) -> float:
    return running[place - 1] if len(running) else float(place)


@kernel
def _choose_gaps(values: Floats, running: Floats, most: int, ends: Integers, claims: Floats) -> int:
    """Put the place just after each chosen gap in `ends`, and return their number.

    `running` is the running total of the rows' weights, or empty if they count alike.

    A gap's claim has three parts. The rows on its fuller side spread thresholds evenly by rows,
    and give a common value a bin of its own. The root of its width keeps enough in a long tail.
    Its width itself puts one in every wide gap.
    """
    gaps = 0
    for place in range(1, len(values)):
        ends[unsigned(gaps)] = place
        gaps += values[place] != values[place - 1]
    if gaps <= most:
        return gaps
    ends[gaps] = len(values)
    span, roots = values[-1] / 2 - values[0] / 2, 0.0
    for gap in range(gaps):
        end = unsigned(ends[gap])
        claims[gap] = sqrt((values[end] / 2 - values[end - unsigned(1)] / 2) / max(span, 1e-300))
        roots += claims[gap]
    per_row, per_root = 1 / _rows_before(len(values), running), 0.4 / max(roots, 1e-300)
    before, total = 0.0, 0.0
    for gap in range(gaps):
        here, after = _rows_before(ends[gap], running), _rows_before(ends[gap + 1], running)
        rows, root = max(here - before, after - here), claims[gap]
        claims[gap], before = rows * per_row + root * per_root + 0.3 * root * root, here
        total += claims[gap]

    # A gap takes one threshold however heavy it is, and the others share out the rest.
    share, heavy = total / most, 0
    while True:
        count, light = 0, 0.0
        for gap in range(gaps):
            count += claims[gap] >= share
            light += claims[gap] * (claims[gap] < share)
        if count <= heavy or count >= most:
            break
        share, heavy = light / (most - count), count
    chosen, load = 0, 0.0
    spare = most - count
    for gap in range(gaps):
        if claims[gap] < share:
            load += claims[gap]
            if load < share / 2 or spare <= 0:
                continue
            load, spare = load - share, spare - 1
        if chosen < most:
            ends[chosen] = ends[gap]
            chosen += 1
    return chosen


def put_in_bins(values: Floats, thresholds: Floats, bins: BinColumn) -> None:
    values = np.asarray(values, np.float64)
    _search(values if values.flags.carray else values.copy(), thresholds, np.empty(_RUN**2), bins)


@kernel
def _search(values: Floats, given: Floats, thresholds: Floats, bins: BinColumn) -> None:
    """Find each value's run of thresholds, and then halve it. Each step is vectorised over rows."""
    for place in range(len(thresholds)):
        thresholds[place] = given[place] if place < len(given) else np.inf
    for first in range(0, len(values), 512):
        block, below = values[first : first + 512], bins[first : first + 512]
        for row in range(len(block)):
            runs = 0
            for last in range(_RUN - 1, _RUN * _RUN - 1, _RUN):
                runs += thresholds[last] <= block[row]
            below[row] = runs * _RUN
        for half in (8, 4, 2, 1):
            middles = thresholds[half - 1 :]
            for row in range(len(block)):
                below[row] += half * (middles[below[row]] <= block[row])
        for row in range(len(block)):
            below[row] += block[row] == block[row]  # NaN stays in bin 0
