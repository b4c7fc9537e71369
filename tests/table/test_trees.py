"""A single tree's criterion, leaves and pruning, against scikit-learn's."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from trees_service import fit, predict
from trees_service.table.core.grower.inputs import GrowthRules, as_gradients, binned_table
from trees_service.table.core.learners import pruning
from trees_service.table.core.learners.bootstrap import grow_one

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(0, 30, (400, 3))
NUMBERS = np.sin(X[:, 0] / 4) + X[:, 1] / 20 + RANDOM.normal(0, 0.3, 400)
COLUMNS = dict(zip("abc", X.T))


def fitted(y, **model):
    return fit(COLUMNS | {"y": y}, "y", model={"kind": "tree", "minLeaf": 1} | model)


@pytest.mark.parametrize("leaves", [1, 2, 7, 30])
def test_max_leaves_keeps_the_best_splits_first(leaves):
    theirs = DecisionTreeRegressor(max_leaf_nodes=max(leaves, 2)).fit(X, NUMBERS).predict(X)
    ours = predict(fitted(NUMBERS, maxLeaves=leaves), COLUMNS)["predictions"]
    assert ours == pytest.approx(theirs if leaves > 1 else [NUMBERS.mean()] * 400)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("bounds", [[0.7], [0.2, 0.7, 1.2]])
def test_criteria(criterion, bounds):
    y = np.digitize(NUMBERS, bounds)
    theirs = DecisionTreeClassifier(criterion=criterion, max_depth=3).fit(X, y).predict_proba(X)
    ours = predict(fitted(y, criterion=criterion, maxDepth=3), COLUMNS)["probabilities"]
    assert np.array(ours) == pytest.approx(theirs if len(bounds) > 1 else theirs[:, 1], abs=1e-6)


def test_the_pruning_path():
    table = binned_table((X.T + 1).astype(np.uint16), np.full(3, 32), np.zeros(3, bool))
    tree = grow_one(table, as_gradients(NUMBERS, False), 1, GrowthRules(6, 3), np.arange(400))
    peer = DecisionTreeRegressor(max_depth=6, min_samples_leaf=3)
    theirs = peer.cost_complexity_pruning_path(X, NUMBERS).ccp_alphas
    assert np.unique(pruning.collapsing_alphas(tree)) == pytest.approx(theirs)


def splits(y, **model):
    return sum(fitted(y, **model)["members"][0]["splits"])


def test_pruning_keeps_the_signal_and_drops_the_noise():
    noise = np.random.default_rng(1).normal(size=400)
    assert splits(noise) == 0
    assert splits(noise + 5 * (X[:, 0] > 10) + 3 * (X[:, 1] > 20)) == 3


@pytest.mark.parametrize("size", [{"maxDepth": 6}, {"maxLeaves": 25}, {"prune": False}])
def test_a_tree_of_a_given_size_is_pruned_only_if_asked(size):
    noise = np.random.default_rng(1).normal(size=400)
    assert splits(noise, **size) > 20 > splits(noise, **size | {"prune": True})
