"""What a tree is grown from."""

from math import frexp, ldexp
from typing import Annotated, NamedTuple

import numpy as np

from trees_service.table.arrays import Bins, Bytes, Flags, Floats, Integers, Records
from trees_service.table.compiled import helper, kernel

_BITS = 62  # an int64's, less the sign and one for rounding
GROUP = 64  # so many features' cells can be numbered in 16 bits
_MOST_DRAWS = 64  # of one row by a bootstrap; the chance of more is below 1e-89
FEW_UNITS = 1 << 20  # a gradient of fewer units has lost digits that a split may need

# `packed` holds a curvature in its high bits and a count of rows in its low ones.
PAIR = np.dtype([("gradient", np.int64), ("packed", np.int64)])
Pairs = Annotated[Records, 1, PAIR]


class BinnedTable(NamedTuple):
    """A histogram has a cell for each bin of each feature, the features one after another."""

    by_feature: Bins
    # Shape (rows, features): each bin's cell, counted from the first of its group of features.
    by_row: Bins
    offsets: Integers  # each feature's first cell, and then the number of cells
    bin_counts: Integers
    is_text: Flags
    directions: Integers  # 1 or -1 where the output may only rise or only fall; else 0


def binned_table(
    bins: Bins, bin_counts: Integers, is_text: Flags, directions: Integers | None = None
) -> BinnedTable:
    directions = np.zeros(len(bins), np.int64) if directions is None else directions
    offsets, features = np.append(0, bin_counts.cumsum()), np.arange(len(bins))
    in_group = (offsets[:-1] - offsets[features - features % GROUP]).astype(np.uint16)
    by_row = np.empty(bins.shape[::-1], np.uint16)
    for start in range(0, len(by_row), 4096):  # in blocks, which stay in the cache
        np.add(bins[:, start : start + 4096].T, in_group, out=by_row[start : start + 4096])
    return BinnedTable(np.ascontiguousarray(bins), by_row, offsets, bin_counts, is_text, directions)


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
    keeps_leaf_rows: bool = False  # note each leaf's rows in the workspace, for the caller


class RowWeights(NamedTuple):
    values: Floats  # empty if every row counts alike
    most: float  # that the rows of a tree can weigh together
    are_repeats: bool  # whether a row of weight 3 stands for three independent observations


def row_weights(weights: Floats | None, rows: int, are_repeats: bool = False) -> RowWeights:
    if weights is None:
        return RowWeights(np.empty(0), float(rows), False)
    most = min(weights.max() * rows, weights.sum() * _MOST_DRAWS)
    return RowWeights(weights, float(most), are_repeats)


class Gradients(NamedTuple):
    """Gradients and curvatures as integers, so that their sums are exact in any order.

    Exact sums make a tie a tie, and let a node's histogram be its parent's less its sibling's.

    With `classes`, there is an output for each class but one pair for each row: its gradient goes
    to its class's output, and its curvature to output 0, which holds it for all.
    """

    pairs: Annotated[Records, 2, PAIR]  # shape (outputs, rows)
    classes: Bytes  # for each row, or empty
    weights: RowWeights  # the pairs have already been multiplied by them
    gradient_unit: float
    curvature_unit: float
    count_bits: int
    # Each row's gradient before rounding, if huge ones leave others few units; or else empty.
    # With it, growing a tree overwrites the pairs: see `rescaling`.
    unrounded: Floats


@helper
def scaled_for(
    pairs: Pairs, classes: Bytes, weights: RowWeights, gradient: float, curvature: float
) -> Gradients:
    """Units in which no sum can overflow, given a row's largest gradient and curvature.

    They are powers of two, so that scaling changes no bit of a label or of a gain made of labels.
    """
    count_bits = 1 + frexp(pairs.shape[1] / 2)[1]  # the bit length of the number of rows
    gradient_bits = frexp(max(gradient, 1e-140))[1] + frexp(weights.most)[1]
    curvature_bits = frexp(max(curvature, 1e-140) * weights.most)[1] + count_bits
    units = ldexp(1.0, gradient_bits - _BITS), ldexp(1.0, curvature_bits - _BITS)
    return Gradients(pairs, classes, weights, units[0], units[1], count_bits, weights.values[:0])


@helper
def set_pair(pair: Pairs, gradient: float, curvature: float, scale: Gradients) -> None:
    """For one row. Its curvature is at least one unit, so that no leaf divides by zero."""
    pair["gradient"] = np.rint(gradient * (1 / scale.gradient_unit))
    pair["packed"] = max(int(curvature * (1 / scale.curvature_unit)), 1) << scale.count_bits | 1


@helper
def count_of(scale: Gradients, packed: int) -> int:
    return packed & ((1 << scale.count_bits) - 1)


@helper
def curvature_of(scale: Gradients, packed: int) -> float:
    return (packed >> scale.count_bits) * scale.curvature_unit


@helper
def curvature_output(gradients: Gradients, output: int) -> int:
    return 0 if len(gradients.classes) else output


@kernel
def _set_pairs(scale: Gradients, targets: Floats, weights: Floats) -> None:
    for row in range(len(targets)):
        set_pair(scale.pairs[0, row], targets[row] * weights[row], weights[row], scale)


def are_some_below(values: Floats, size: float) -> bool:
    """Zero is exact in any unit, and one value alone may be small by chance."""
    return bool(np.count_nonzero(values[abs(values) < size]) > 1)


def as_gradients(targets: Floats, by_class: bool, weights: RowWeights | None = None) -> Gradients:
    """For a tree that is fitted to the targets themselves: as numbers, or as one class each."""
    classes = (targets if by_class else targets[:0]).astype(np.uint8)
    ones, weights = np.ones(len(targets)), weights or row_weights(None, len(targets))
    targets, pairs = ones if by_class else targets, np.empty((1, len(targets)), PAIR)
    scale = scaled_for(pairs, classes, weights, float(abs(targets).max()), 1.0)
    # A leaf holds the true mean only if the gradients use the weights as the curvatures round them.
    rounded = np.floor(weights.values / scale.curvature_unit).clip(1) * scale.curvature_unit
    row_sizes = rounded if len(rounded) else ones
    _set_pairs(scale, targets, row_sizes)
    if not by_class and are_some_below(targets, FEW_UNITS * scale.gradient_unit):
        scale = scale._replace(unrounded=targets * row_sizes)
    return scale._replace(weights=weights._replace(values=rounded))
