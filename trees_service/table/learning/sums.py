"""Gradients and curvatures as integers, so that their sums are exact in any order.

Exact sums make a tie a tie, let a node's histogram be its parent's minus its sibling's with no
error, and keep a tree the same whichever trees are grown beside it.

A row's weight has one or two lanes. Lane 0 holds its gradient in the high bits and a count of 1
in the low bits, so one addition carries both. Lane 1 holds the curvature; without it, the
curvature is the count. A gradient keeps 42 bits at 1,000 rows and 22 at 1,000,000.
"""

from math import frexp, ldexp
from typing import NamedTuple

import numpy as np

from trees_service.table.arrays import Floats, Integers

_BITS = 62  # an int64's, less the sign and one for rounding


class Weights(NamedTuple):
    lanes: Integers  # shape (lanes, rows)
    unit: float  # the gradient that the integer 1 stands for


class Packing:
    """The layout of sums over at most `rows` rows."""

    def __init__(self, rows: int) -> None:
        self.count_bits = rows.bit_length()
        self.count_mask = (1 << self.count_bits) - 1
        self.curvature_unit = ldexp(1, self.count_bits - _BITS)  # a curvature is at most 1

    def pack(self, gradients: Floats, curvatures: Floats | None = None) -> Weights:
        largest = max(gradients.max(), -gradients.min(), 1e-200)
        # A power of two, so that scaling changes no bit of a label, or of a gain made of labels.
        unit = ldexp(1, frexp(largest)[1] + 2 * self.count_bits - _BITS)
        lanes = np.empty((1 if curvatures is None else 2, len(gradients)), np.int64)
        lanes[0] = np.rint(gradients * (1 / unit))
        lanes[0] <<= self.count_bits
        lanes[0] += 1
        if curvatures is not None:
            lanes[1] = curvatures * (1 / self.curvature_unit)
        return Weights(lanes, unit)

    def counts(self, sums: Integers) -> Integers:
        counts: Integers = sums[0] & self.count_mask
        return counts

    def gradients(self, sums: Integers) -> Floats:
        """In units."""
        gradients: Floats = (sums[0] >> self.count_bits).astype(np.float64)
        return gradients

    def curvatures(self, sums: Integers, counts: Integers, l2: float) -> Floats:
        """Plus `l2`, and never zero, so that an empty side scores 0 and not NaN."""
        curvatures = counts if len(sums) == 1 else sums[1] * self.curvature_unit
        return np.add(curvatures, l2 or 1e-300, dtype=np.float64)
