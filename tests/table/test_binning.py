"""Where thresholds go."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trees_service.table.core import binning

RANDOM = np.random.default_rng(0)


def thresholds(values, most=255):
    return binning.thresholds_by_rows(np.sort(np.array(values, float)), most)


@given(st.lists(st.floats(-300, 300) | st.just(np.nan)), st.sets(st.integers(-127, 127)))
def test_bins_count_the_thresholds_at_or_below(values, marks):
    bins = np.empty(len(values), np.uint16)
    binning.put_in_bins(np.array(values), np.array(sorted(marks), float), bins)
    assert bins.tolist() == [0 if np.isnan(x) else 1 + sum(t <= x for t in marks) for x in values]


def test_the_last_of_the_most_thresholds_counts():
    bins = np.empty(300, np.uint16)
    binning.put_in_bins(np.arange(300.0), np.arange(255.0), bins)
    assert bins.tolist() == [min(n + 2, 256) for n in range(300)]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.integers(1, 9))
def test_each_threshold_has_a_gap_of_its_own(values, most):
    found, distinct = thresholds(values, most), np.unique(values)
    gaps = distinct.searchsorted(found).tolist()
    assert gaps == sorted(set(gaps)) and all(0 < gap < len(distinct) for gap in gaps)
    assert len(found) == len(distinct) - 1 if len(distinct) <= most + 1 else 0 < len(found) <= most


def test_thresholds_lie_midway():
    assert thresholds([1, 2, 2, 6]).tolist() == [1.5, 4]


def test_even_values_get_even_bins():
    sizes = np.diff(thresholds(np.arange(25_600)))
    assert len(sizes) == 254 and sizes.min() > 95 and sizes.max() < 105


@pytest.mark.parametrize("share", [0.01, 0.5])
def test_a_common_value_gets_a_bin_of_its_own(share):
    values = np.where(RANDOM.random(20_000) < share, 0.25, RANDOM.normal(size=20_000))
    found = thresholds(values)
    bins = found.searchsorted(values)
    assert set(values[bins == found.searchsorted(0.25)]) == {0.25}
    assert len(found) > 250


def test_a_wide_gap_gets_a_threshold():
    values = np.append(RANDOM.random(30_011), 1.2 + RANDOM.random(777))
    assert ((thresholds(values) > 1) & (thresholds(values) < 1.2)).sum() == 1


def test_an_outlier_takes_one_threshold():
    found = thresholds(np.append(RANDOM.random(10_000), 1e300))
    assert ((found < 1).sum(), len(found)) == (254, 255)
