"""The batched grower against one that takes a node, a feature and a cut at a time."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trees_service.protocol import lcg
from trees_service.table import binning
from trees_service.table.learning import draws, grower, histograms
from trees_service.table.learning.binned import Binned
from trees_service.table.learning.grower import Batch, Grower, GrowthLimits
from trees_service.table.learning.histograms import Samples
from trees_service.table.learning.sums import Packing


def naive(bins, is_text, rows, g, h, shape, features_at, path=1):
    """A function from a row's bins to its leaf's value. `rows` may repeat."""

    def score(side):
        return sum(g[side]) ** 2 / (sum(h[side]) + shape.l2)

    def goes_left(cells, feature, cut, missing_left):
        return np.where(
            cells == 0, missing_left, cells == cut if is_text[feature] else cells <= cut
        )

    best, top = None, 1e-9
    for feature in features_at(path) if path < 2**shape.max_depth else ():
        cells = bins[feature, rows]
        for cut in sorted(set(cells.tolist())):
            for missing_left in [True] if not cut else [not is_text[feature], is_text[feature]]:
                left = goes_left(cells, feature, cut, missing_left)
                if min(left.sum(), (~left).sum()) >= shape.min_leaf:
                    gain = score(rows[left]) + score(rows[~left]) - score(rows)
                    if gain > top:
                        crowd = 2 * left.sum() >= len(rows)
                        best, top = (feature, cut, missing_left if 0 in cells else crowd), gain
    if best is None:
        return lambda row: sum(g[rows]) / (sum(h[rows]) + shape.l2)
    left = goes_left(bins[best[0], rows], *best)
    sides = [
        naive(bins, is_text, rows[side], g, h, shape, features_at, 2 * path + right)
        for right, side in enumerate([left, ~left])
    ]
    return lambda row: sides[not goes_left(row[best[0]], *best)](row)


@given(
    seed=st.integers(0, 2**32),
    rows=st.integers(1, 70),
    width=st.sampled_from([2, 3, 6, 40]),
    shape=st.builds(
        GrowthLimits, st.integers(0, 7), st.integers(1, 4), st.sampled_from([0.0, 1.0]), st.just(0)
    ),
    drawing=st.sampled_from(["all", "tree", "node"]),
    newton=st.booleans(),
    riding=st.booleans(),
    sparse=st.sampled_from([0, 1, 8]),
    most_cells=st.sampled_from([30, 1 << 20]),
    block=st.sampled_from([16, 1 << 15]),
)
def test_trees_match(seed, rows, width, shape, drawing, newton, riding, sparse, most_cells, block):
    random, count = np.random.default_rng(seed), 3
    bins = random.integers(random.integers(2), width, (4, rows + 20)).astype(np.uint8)
    table, packing = Binned(bins, random.random(4) < 0.4, width), Packing(rows)
    # Eighths add up exactly, so that both growers see the same ties.
    g = random.integers(-3, 4, rows) / 8
    h = random.integers(1, 4, rows) / 8 if newton else np.ones(rows)
    weights = packing.pack(g, h if newton else None)
    bags = random.integers(0, rows, (count, rows))
    subsets = np.sort(random.random((7, 4)).argsort(axis=1)[:, :2], axis=1)
    features = {
        "all": np.arange(4)[None],
        "tree": subsets[:count],
        "node": lambda trees, paths: subsets[(trees + paths) % 7],
    }[drawing]

    samples = Samples(bags.ravel(), np.arange(count).repeat(rows), weights.lanes[:, bags.ravel()])
    totals = weights.lanes[:, bags].sum(axis=2)
    batch = Batch(samples, totals, np.full(count, weights.unit), features)
    with (
        patch.multiple(grower, _SPARSE=sparse, _MOST_CELLS=most_cells, BLOCK=block),
        patch.multiple(histograms, BLOCK=block, _PAIRING=seed % 2),
    ):
        trees, leaves = Grower(table, packing, shape, batch).grow(samples[:2] if riding else None)
    ((_, _, values),) = trees.predict(np.arange(table.rows), [shape.max_depth])

    for tree, bag in enumerate(bags):

        def features_at(path, tree=tree):
            return features(tree, path) if callable(features) else features[tree % len(features)]

        predict = naive(bins, table.is_text, bag, g, h, shape, features_at)
        assert values[tree].tolist() == pytest.approx([predict(row) for row in bins.T])
    if riding:
        assert trees.value[leaves].tolist() == values[samples.nodes, samples.rows].tolist()


@given(st.lists(st.floats(-9, 9) | st.just(np.nan)), st.sets(st.integers(-9, 9)))
def test_bins_count_the_thresholds_at_or_below(values, thresholds):
    expected = [0 if np.isnan(x) else 1 + sum(t <= x for t in thresholds) for x in values]
    assert binning.number_bins(np.array(values), sorted(thresholds)).tolist() == expected


@given(st.integers(0, 2**32 - 1), st.integers(1, 9))
def test_draws_in_bulk_are_the_draws_one_by_one(seed, count):
    stream = draws.Stream(seed)
    states = np.concatenate([stream.take(count), stream.take(3)])
    assert [lcg.step(state) for state in states[:-1].tolist()] == states[1:].tolist()
    pool = list(range(12))
    picked = [pool.pop(lcg.below(state, len(pool))) for state in states.tolist()]
    assert draws.feature_subsets(states[None], 12).tolist() == [sorted(picked)]
