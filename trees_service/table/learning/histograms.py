"""Adding up the rows' weights by node, feature and bin.

A cell is numbered `(node × slots + slot) × width + bin`, where a slot is one of the features
that a node searches. Only occupied cells are passed on: a cut at an empty bin repeats the cut
before it, which wins the tie.
"""

from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import BLOCK, Bins, Integers
from trees_service.table.learning.binned import Binned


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
    slots, width = features.shape[1], table.width
    sums = np.zeros((len(samples.lanes), nodes * slots * width), np.int64)
    for start in range(0, len(samples.rows), BLOCK):
        rows, places, lanes = (part[..., start : start + BLOCK] for part in samples)
        # With few samples, several slots share a call.
        together = min(BLOCK // len(rows), slots)
        bases = places * (slots * width) + np.arange(0, together * width, width)[:, None]
        if together > 1:
            lanes = lanes[:, None].repeat(together, axis=1).reshape(len(lanes), -1)
        for slot in range(0, slots, together):
            bins = _bins(table, features.T[slot : slot + together], rows, places)
            cells = (bases[: len(bins)] + bins).ravel()
            for total, lane in zip(sums, lanes):
                np.add.at(total[slot * width :], cells, lane[: len(cells)])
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


def _bins(table: Binned, features: Integers, rows: Integers, nodes: Integers) -> Bins:
    """Each sample's bin in each slot. `features` is (slots, nodes), or (slots, 1) for all alike."""
    if features.shape[1] == 1 and features[-1, 0] - features[0, 0] == len(features) - 1:
        neighbours = slice(features[0, 0], features[-1, 0] + 1)
        bins: Bins = table.bins[neighbours].take(rows, axis=1, mode="wrap")
        return bins
    columns = features * table.rows
    if columns.shape[1] > 1:
        columns = columns.take(nodes, axis=1, mode="wrap")
    return table.flat.take(columns + rows, mode="wrap")
