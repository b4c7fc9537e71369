"""A node's sums by output, feature and bin.

A large node counts all the features at once, and keeps the histogram for its children to subtract
from. A small one, or one that draws few features, counts and searches them one at a time.
"""

from trees_service.table.arrays import BinColumn, Indices, Integers
from trees_service.table.compiled import helper, signed, unsigned
from trees_service.table.core.grower.inputs import GROUP, BinnedTable, Gradients, Pairs
from trees_service.table.core.grower.instructions import add_pair, lowest_bit, prefetch

_AHEAD = 16  # rows, which is about as long as memory takes to answer
_UNROLLED = 4


@helper
def count_features(
    histogram: Pairs, table: BinnedTable, gradients: Gradients, rows: Indices, low: int, high: int
) -> None:
    """Add the rows to the cells of features `low` to `high`."""
    width = table.by_row.shape[1]
    for output in range(len(histogram)):
        pairs = gradients.pairs[output]
        for group in range(low - low % GROUP, high, GROUP):
            cells = histogram[output, table.offsets[group] :]
            start, stop = max(low, group), min(high, group + GROUP)
            rest = start + (stop - start) % _UNROLLED
            for place in range(len(rows)):
                later = signed(rows[unsigned(min(place + _AHEAD, len(rows) - 1))])
                prefetch(pairs, later)
                for feature in (start, (start + stop) >> 1, stop - 1):
                    prefetch(table.by_row, later * width + feature)
                row = rows[place]
                gradient, packed = pairs[row]["gradient"], pairs[row]["packed"]
                own = table.by_row[row]
                feature = start
                while feature < rest:
                    add_pair(cells, own[unsigned(feature)], gradient, packed)
                    feature += 1
                while feature < stop:
                    for step in range(_UNROLLED):
                        add_pair(cells, own[unsigned(feature + step)], gradient, packed)
                    feature += _UNROLLED


@helper
def count_column(
    histogram: Pairs,
    column: BinColumn,
    gradients: Gradients,
    rows: Indices,
    marks: Integers,
    marking: bool,
) -> None:
    """Add the rows to the first cells, one for each bin; and if `marking`, note those in use."""
    for output in range(len(gradients.pairs)):
        cells, pairs = histogram[output], gradients.pairs[output]
        for row in rows:
            bin_, gradient = signed(column[row]), pairs[row]["gradient"]
            if len(gradients.classes):
                add_pair(histogram[gradients.classes[row]], bin_, gradient, 0)
                gradient = 0
            add_pair(cells, bin_, gradient, pairs[row]["packed"])
            if marking:
                marks[unsigned(bin_ >> 6)] |= 1 << (bin_ & 63)


@helper
def subtract(histogram: Pairs, part: Pairs, stretch: tuple[int, int]) -> None:
    start, stop = stretch
    for output in range(len(histogram)):
        cells, less = histogram[output, start:stop], part[output, start:stop]
        for cell in range(len(cells)):
            cells[cell]["gradient"] -= less[cell]["gradient"]
            cells[cell]["packed"] -= less[cell]["packed"]


@helper
def clear(histogram: Pairs, stretch: tuple[int, int]) -> None:
    start, stop = stretch
    for output in range(len(histogram)):
        cells = histogram[output, start:stop]
        for cell in range(len(cells)):
            cells[cell]["gradient"] = cells[cell]["packed"] = 0


@helper
def list_occupied(order: Indices, cells: Pairs) -> int:
    """Put one feature's occupied bins in `order`, ascending. Returns their number."""
    count = 0
    for bin_ in range(len(cells)):
        order[unsigned(count)] = bin_
        count += cells[bin_]["packed"] != 0
    return count


@helper
def list_marked(order: Indices, marks: Integers, bins: int) -> int:
    """The same from `marks`, which are cleared. It is quicker where few bins are occupied."""
    count = 0
    for word in range((bins + 63) >> 6):
        bits, marks[word] = marks[word], 0
        while bits:
            order[unsigned(count)] = 64 * word + lowest_bit(bits)
            count += 1
            bits &= bits - 1
    return count


@helper
def clear_listed(histogram: Pairs, order: Indices, outputs: Indices) -> None:
    for output in outputs:
        for bin_ in order:
            cell = histogram[output, bin_]
            cell["gradient"] = cell["packed"] = 0
