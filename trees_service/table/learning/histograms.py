"""Adding up the rows' weights by node, feature and bin.

A cell is numbered `(node × slots + slot) × width + bin`, where a slot is one of the features
that a node searches. Only occupied cells are passed on: a cut at an empty bin repeats the cut
before it, which wins the tie.
"""

from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import BLOCK, Bins, Integers
from trees_service.table.learning.binned import Binned

_PAIRING = 1.0  # samples per cell of a two-feature grid, beyond which counting in pairs pays


class Samples(NamedTuple):
    """Rows on their way down. A row is here once for each tree that uses it."""

    rows: Integers
    nodes: Integers
    lanes: Integers  # shape (lanes, samples); see `sums`

    def only(self, kept: Integers) -> "Samples":
        return Samples._make([part.take(kept, axis=-1, mode="wrap") for part in self])


class Occupied(NamedTuple):
    cells: Integers  # ascending
    sums: Integers  # shape (lanes, cells)


def dense_histograms(table: Binned, samples: Samples, features: Integers, nodes: int) -> Integers:
    """Every cell's sums, shape (lanes, nodes, slots × width).

    `features` has shape (nodes, slots), or (1, slots) if all nodes search the same ones.
    """
    slots, width, lanes = features.shape[1], table.width, len(samples.lanes)
    if slots < 2 or len(samples.rows) <= _PAIRING * nodes * width**2:
        return _counted(table, samples, features, nodes, 1)
    # Large nodes count two features in one pass, on a grid whose margins are their histograms.
    paired = slots - slots % 2
    grids = _counted(table, samples, features[:, :paired], nodes, 2)
    grids = grids.reshape(lanes, nodes, -1, width, width)
    sums = np.empty((lanes, nodes, slots, width), np.int64)
    sums[:, :, 0:paired:2] = np.einsum("...ij->...i", grids)
    sums[:, :, 1:paired:2] = np.einsum("...ij->...j", grids)
    if paired < slots:
        sums[:, :, paired] = _counted(table, samples, features[:, paired:], nodes, 1)
    return sums.reshape(lanes, nodes, -1)


def _counted(
    table: Binned, samples: Samples, features: Integers, nodes: int, group: int
) -> Integers:
    """Sums by node, by group of one or two features, and by the group's bins."""
    groups, size = features.shape[1] // group, table.width**group
    sums = np.zeros((len(samples.lanes), nodes * groups * size), np.int64)
    for start in range(0, len(samples.rows), BLOCK):
        rows, places, lanes = (part[..., start : start + BLOCK] for part in samples)
        in_a_row = rows[-1] - rows[0] == len(rows) - 1 and bool((rows[1:] > rows[:-1]).all())
        # With few samples, several groups share a call.
        together = min(BLOCK // len(rows), groups)
        bases = places * (groups * size) + np.arange(0, together * size, size)[:, None]
        if together > 1:
            lanes = lanes[:, None].repeat(together, axis=1).reshape(len(lanes), -1)
        for first in range(0, groups, together):
            bins = _bins(
                table,
                features.T[first * group : (first + together) * group],
                rows,
                places,
                in_a_row,
            )
            if group == 2:
                bins = bins[::2] * np.min_scalar_type(size).type(table.width) + bins[1::2]
            cells = (bases[: len(bins)] + bins).ravel()
            for total, lane in zip(sums, lanes):
                np.add.at(total[first * size :], cells, lane[: len(cells)])
    return sums.reshape(len(sums), nodes, -1)


def occupied_cells(histograms: Integers) -> Occupied:
    flat = histograms.reshape(len(histograms), -1)
    cells = (flat[0] != 0).nonzero()[0]
    return Occupied(cells, flat.take(cells, axis=1, mode="wrap"))


def sorted_cells(table: Binned, samples: Samples, features: Integers) -> Occupied:
    """The occupied cells of nodes so small that dense histograms would be nearly empty."""
    slots, width, count = features.shape[1], table.width, len(samples.rows)
    keys = samples.nodes * (slots * width) + np.arange(0, slots * width, width)[:, None]
    keys += _bins(table, features.T, samples.rows, samples.nodes)
    # Sorting a key with its sample's number in the low bits is several times quicker than argsort.
    bits = count.bit_length()
    keys <<= bits
    keys += np.arange(count)
    keys = keys.ravel()
    keys.sort()
    running = samples.lanes.take(keys & ((1 << bits) - 1), axis=1, mode="wrap").cumsum(axis=1)
    keys >>= bits
    is_last = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_last[:-1])
    ends = is_last.nonzero()[0]
    running = running.take(ends, axis=1, mode="wrap")
    sums = running.copy()
    sums[:, 1:] -= running[:, :-1]  # exact even where the running sum has wrapped around
    return Occupied(keys.take(ends, mode="wrap"), sums)


def _bins(
    table: Binned, features: Integers, rows: Integers, nodes: Integers, in_a_row: bool = False
) -> Bins:
    """Each sample's bin in each slot. `features` is (slots, nodes), or (slots, 1) for all alike.

    Consecutive features, and rows that are `in_a_row`, are sliced and not gathered.
    """
    bins: Bins
    if features.shape[1] == 1 and features[-1, 0] - features[0, 0] == len(features) - 1:
        bins = table.bins[features[0, 0] : features[-1, 0] + 1]
        bins = bins[:, rows[0] : rows[-1] + 1] if in_a_row else bins.take(rows, 1, mode="wrap")
    else:
        columns = features * table.rows
        if columns.shape[1] > 1:
            columns = columns.take(nodes, axis=1, mode="wrap")
        bins = table.flat.take(columns + rows, mode="wrap")
    return bins
