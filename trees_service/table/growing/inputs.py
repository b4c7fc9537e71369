"""What a tree is grown from."""

from math import frexp, ldexp
from typing import Annotated, NamedTuple

import numpy as np

from trees_service.table.arrays import Bins, Bytes, Flags, Floats, Integers, Records
from trees_service.table.compiled import helper, kernel

_BITS = 62  # an int64's, less the sign and one for rounding
GROUP = 64  # so many features' cells can be numbered in 16 bits

# A weight is a curvature in the high bits and a count of rows in the low ones.
PAIR = np.dtype([("gradient", np.int64), ("weight", np.int64)])
Pairs = Annotated[Records, 1, PAIR]


class BinnedTable(NamedTuple):
    """A histogram has a cell for each bin of each feature, the features one after another."""

    by_feature: Bins
    # Shape (rows, features): each bin's cell, counted from the first of its group of features.
    by_row: Bins
    offsets: Integers  # each feature's first cell, and then the number of cells
    bin_counts: Integers
    is_text: Flags


def binned_table(bins: Bins, bin_counts: Integers, is_text: Flags) -> BinnedTable:
    offsets, features = np.append(0, bin_counts.cumsum()), np.arange(len(bins))
    in_group = (offsets[:-1] - offsets[features - features % GROUP]).astype(np.uint16)
    by_row = np.empty(bins.shape[::-1], np.uint16)
    for start in range(0, len(by_row), 4096):  # in blocks, which stay in the cache
        np.add(bins[:, start : start + 4096].T, in_group, out=by_row[start : start + 4096])
    return BinnedTable(np.ascontiguousarray(bins), by_row, offsets, bin_counts, is_text)


class GrowthRules(NamedTuple):
    max_depth: int
    min_leaf: int
    l2: float = 0.0
    node_features: int = 0  # how many features a node draws; 0 for all of its tree's
    tried_cuts: int = 0  # how many of a number's cuts a node tries, evenly spread; 0 for all
    middle_cuts: bool = True  # cut in the middle of a run of empty bins, not at its start
    labels: bool = False  # whether each gradient is 0 or 1, for being of the output's class
    entropy: bool = False  # for labels, in place of squared error, which is Gini
    centred: bool = False  # measure from each node's mean, which keeps small gaps in large numbers


class Gradients(NamedTuple):
    """Gradients and curvatures as integers, so that their sums are exact in any order.

    Exact sums make a tie a tie, and let a node's histogram be its parent's less its sibling's.

    With `classes`, there is an output for each class but one pair for each row: its gradient goes
    to its class's output, and its curvature to output 0, which holds it for all.
    """

    pairs: Annotated[Records, 2, PAIR]  # shape (outputs, rows)
    classes: Bytes  # for each row, or empty
    gradient_unit: float
    curvature_unit: float
    count_bits: int


@helper
def scaled_for(pairs: Pairs, classes: Bytes, largest: float) -> Gradients:
    """Units in which no sum can overflow, for curvatures up to 1 and gradients up to `largest`.

    They are powers of two, so that scaling changes no bit of a label or of a gain made of labels.
    """
    count_bits = 1 + frexp(pairs.shape[1] / 2)[1]  # the bit length of the number of rows
    gradient_unit = ldexp(1.0, frexp(max(largest, 1e-140))[1] + count_bits - _BITS)
    curvature_unit = ldexp(1.0, 2 * count_bits - _BITS)
    return Gradients(pairs, classes, gradient_unit, curvature_unit, count_bits)


@helper
def set_pair(pair: Pairs, gradient: float, curvature: float, scale: Gradients) -> None:
    """For one row."""
    pair["gradient"] = np.rint(gradient * (1 / scale.gradient_unit))
    pair["weight"] = int(curvature * (1 / scale.curvature_unit)) << scale.count_bits | 1


@helper
def count_of(scale: Gradients, weight: int) -> int:
    return weight & ((1 << scale.count_bits) - 1)


@helper
def curvature_of(scale: Gradients, weight: int) -> float:
    return (weight >> scale.count_bits) * scale.curvature_unit


@helper
def curvature_output(gradients: Gradients, output: int) -> int:
    return 0 if len(gradients.classes) else output


@kernel
def _set_pairs(scale: Gradients, targets: Floats) -> None:
    for row in range(len(targets)):
        set_pair(scale.pairs[0, row], targets[row], 1.0, scale)


def as_gradients(targets: Floats, by_class: bool) -> Gradients:
    """For a tree that is fitted to the targets themselves: as numbers, or as one class each."""
    classes = (targets if by_class else targets[:0]).astype(np.uint8)
    targets = np.ones(len(targets)) if by_class else targets
    pairs = np.empty((1, len(targets)), PAIR)
    gradients = scaled_for(pairs, classes, float(abs(targets).max()))
    _set_pairs(gradients, targets)
    return gradients
