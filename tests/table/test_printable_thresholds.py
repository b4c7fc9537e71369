"""A single tree's thresholds, rounded by arithmetic, against rounding through text."""

import numpy as np
import pytest

from trees_service.table.core.binning import thresholds_by_rows
from trees_service.table.explaining.thresholds import _all_rounded, _rounded


@pytest.mark.parametrize("scale", [1e-300, 1e-16, 1e-3, 1, 1e7, 1e8, 1e300])
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("decimals", [0, 2, 7, 15])  # with 7, many thresholds end in a tie
def test_both_ways_give_the_same_bits(scale, offset, decimals):
    values = np.unique(
        (np.random.default_rng(0).normal(0, 3, 250).round(decimals) + offset) * scale
    )
    gaps = thresholds_by_rows(values, 255), values[:-1], values[1:]
    assert _all_rounded(*gaps).tolist() == list(map(_rounded, *(one.tolist() for one in gaps)))
