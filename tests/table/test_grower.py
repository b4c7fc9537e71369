"""The compiled grower, under trees, forests and boosting, against a naive one."""

from itertools import combinations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.table.naive import Naive
from trees_service.protocol import lcg
from trees_service.table.core.encoder import EncodedRows, Encoder, Feature
from trees_service.table.core.folds import Fold
from trees_service.table.core.grower.inputs import GrowthRules, as_gradients, binned_table
from trees_service.table.core.learners.booster import Booster
from trees_service.table.core.learners.bootstrap import Bags, grow_bagged, grow_one
from trees_service.table.core.losses import loss_for
from trees_service.table.core.model.trees import joined
from trees_service.table.core.model.walking import leaves_of
from trees_service.table.core.observations import Observations, ideal_outputs
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.draws import scrambled
from trees_service.table.workers import Workers

with patch("trees_service.table.workers.usable_cores", lambda: 3):
    WORKERS = Workers(3)
SEEDS = st.integers(0, 2**32 - 1)
ROWS = st.integers(1, 90)
RULES = st.tuples(st.integers(0, 5), st.integers(1, 4)).map(lambda sizes: GrowthRules(*sizes))


def random_table(random, rows, features=4):
    """Few bins make nodes subtract histograms, and many make them count a column at a time."""
    is_text = random.random(features) < 0.4
    counts = np.where(is_text, random.integers(2, 10), random.choice([2, 3, 6, 40, 257]))
    bins = random.integers(random.integers(2), counts[:, None], (features, rows), np.uint16)
    return binned_table(bins, counts, is_text)


def targets_for(random, rows, classes):
    return random.integers(0, classes, rows) * 1.0 if classes else random.normal(size=rows)


def naive_for(table, targets, by_class, draws, rules, features=range(4)):
    g = np.arange(by_class)[:, None] == targets if by_class else targets[None]
    return Naive(table.by_feature, table.is_text, g * 1.0, np.ones(g.shape), draws, rules, features)


@given(SEEDS, ROWS, RULES, st.sampled_from([0, 2, 3, 7]), st.booleans())
def test_a_tree(seed, rows, rules, classes, entropy):
    random, entropy = np.random.default_rng(seed), entropy and classes > 0
    table, targets = random_table(random, rows), targets_for(random, rows, classes)
    by_class = classes * (classes > 2 or entropy)
    rules = rules._replace(labels=classes > 0, centred=not classes, entropy=entropy)
    gradients = as_gradients(targets, by_class > 0)
    tree = grow_one(table, gradients, by_class or 1, rules, np.arange(rows))
    naive_for(table, targets, by_class, np.ones(rows, int), rules).check(tree)


@given(SEEDS, ROWS, RULES, st.sampled_from([0, 2, 4]), st.integers(1, 4))
def test_a_forests_trees_on_their_own_rows_and_features(seed, rows, rules, classes, drawn):
    random, by_class = np.random.default_rng(seed), classes * (classes > 2)
    table, targets = random_table(random, rows), targets_for(random, rows, classes)
    rules, bags = rules._replace(labels=classes > 0, centred=not classes), Bags(seed, rows, drawn)
    gradients = as_gradients(targets, by_class > 0)
    batches = [range(1), range(1, 3)]
    trees = joined([grow_bagged(table, gradients, by_class or 1, rules, bags, b) for b in batches])
    state = scrambled(seed)
    for number in range(3):
        picks = [lcg.below(state := lcg.step(state), rows) for _ in range(rows)]
        pool, draws = list(range(4)), np.bincount(picks, minlength=rows)
        features = [pool.pop(lcg.below(state := lcg.step(state), len(pool))) for _ in range(drawn)]
        naive = naive_for(table, targets, by_class, draws, rules, features)
        naive.check(trees.span(number, number + 1))
        assert bags.left_out(range(3))[number].tolist() == (draws == 0).tolist()


def booster_for(table, targets, classes, rules, row_share=1.0):
    features = [
        Feature("", "text", levels=[""] * (bins - 2))
        if is_text
        else Feature("", "number", thresholds=np.zeros(bins - 2))
        for bins, is_text in zip(table.bin_counts, table.is_text)
    ]
    data = TrainingSet(
        Encoder(features), EncodedRows(table.by_feature), Observations(targets), classes, WORKERS
    )
    every = Fold(np.arange(len(targets)), np.arange(0))
    return Booster(data, loss_for(classes), data.row_weights(True), rules, 0.5, row_share, 0, every)


@settings(max_examples=60)
@given(SEEDS, ROWS, RULES, st.sampled_from([0, 2, 3]), st.sampled_from([0.1, 2.0]))
def test_boosted_trees(seed, rows, rules, classes, l2):
    random, loss, rules = np.random.default_rng(seed), loss_for(classes), rules._replace(l2=l2)
    table, targets = random_table(random, rows), targets_for(random, rows, classes)
    # Equal means would leave the order of levels to rounding.
    table = table._replace(is_text=table.is_text & (not classes))
    booster = booster_for(table, targets, classes, rules)
    booster.advance(3)
    margins = booster.base.start[:, None].repeat(rows, axis=1)
    for number in range(3):
        tree, p = booster.batches[0].span(number, number + 1), loss.link.outputs(margins)
        h = np.maximum(p * (1 - p), 1e-6) if classes else np.ones(p.shape)
        g, draws = ideal_outputs(targets, classes) - p, np.ones(rows, int)
        Naive(table.by_feature, table.is_text, g, h, draws, rules, range(4)).check(tree, 0.5)
        margins = margins + tree.values[leaves_of(tree, table.by_feature)].T


@settings(max_examples=25)
@given(SEEDS, st.sampled_from([0, 2, 3]), st.sampled_from([3, 70]), st.integers(0, 2))
def test_a_team_grows_the_trees_that_one_thread_does(seed, classes, features, drawn):
    random = np.random.default_rng(seed)
    table, targets = random_table(random, 400, features), targets_for(random, 400, classes)
    rules, found = GrowthRules(3, 2, 1.0, drawn * (features // 3), drawn), []
    for members in (1, 2, 3):
        booster = booster_for(table, targets, classes, rules, 0.8)
        booster.advance(2, members)
        found.append([array.tobytes() for array in booster.batches[0]])
    assert found[0] == found[1] == found[2]


def test_more_features_than_a_group_and_more_levels_than_a_byte():
    random, rows = np.random.default_rng(0), 1500
    counts, is_text = np.array([3] * 66 + [400]), np.arange(67) == 66
    bins = random.integers(0, counts[:, None], (67, rows), np.uint16)
    targets = np.sin(bins[66] * 1.0) + bins[65] + random.normal(0, 0.1, rows)
    table, rules = binned_table(bins, counts, is_text), GrowthRules(2, 1, centred=True)
    tree = grow_one(table, as_gradients(targets, False), 1, rules, np.arange(rows))
    assert {65, 66} <= set(tree.nodes["feature"].tolist())
    naive_for(table, targets, 0, np.ones(rows, int), rules, [65, 66]).check(tree)


@pytest.mark.parametrize("seed", range(5))
def test_no_set_of_levels_gains_more(seed):
    random, rules = np.random.default_rng(seed), GrowthRules(1, 1)
    bins = random.integers(0, 7, (1, 200), np.uint16)
    targets = random.normal(size=7)[bins[0]] + random.normal(0, 0.3, 200)
    table, rows = binned_table(bins, np.array([7]), np.array([True])), np.arange(200)
    tree = grow_one(table, as_gradients(targets, False), 1, rules, rows)
    naive = naive_for(table, targets, 0, np.ones(200, int), rules)
    sets = [chosen for size in (1, 2, 3) for chosen in combinations(range(7), size)]
    best = max(naive.gain(rows, np.isin(bins[0], chosen)) for chosen in sets)
    assert tree.nodes[0]["gain"] == pytest.approx(best)


def test_a_node_whose_drawn_features_cannot_split_draws_more():
    bins = np.ones((9, 40), np.uint16)
    bins[4] += np.arange(40, dtype=np.uint16) % 2
    table, rules = binned_table(bins, np.full(9, 3), np.zeros(9, bool)), GrowthRules(1, 1, 0.0, 1)
    trees = grow_bagged(
        table, as_gradients(bins[4] * 1.0, False), 1, rules, Bags(0, 40, 0), range(9)
    )
    assert trees.nodes["feature"][trees.starts[:-1]].tolist() == [4] * 9
