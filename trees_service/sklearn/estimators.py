"""The six estimators, each with its settings.

A setting of None takes the engine's default, which may depend on the table: see docs/models.md.
scikit-learn finds the settings in each `__init__`, so they are spelled out there.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from trees_service.sklearn.base import Classifier, Regressor
from trees_service.table.contract.specs import LossName

Monotone = Mapping[Any, int] | Sequence[int] | None
RandomState = int | np.random.RandomState | None


class TreeClassifier(Classifier):
    """One decision tree for classes.

    It is pruned by cross-validation, unless `max_depth` or `max_leaves` is given. It draws nothing
    at random, so `random_state` changes nothing.
    """

    _kind = "tree"

    def __init__(
        self,
        *,
        criterion: Literal["gini", "entropy"] = "gini",
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: int | None = None,
        prune: bool | None = None,
        monotone: Monotone = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.prune = prune
        self.monotone = monotone
        self.random_state = random_state
        self.n_jobs = n_jobs


class TreeRegressor(Regressor):
    """One decision tree for numbers.

    It is pruned by cross-validation, unless `max_depth` or `max_leaves` is given. It draws nothing
    at random, so `random_state` changes nothing.
    """

    _kind = "tree"

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: int | None = None,
        prune: bool | None = None,
        monotone: Monotone = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.prune = prune
        self.monotone = monotone
        self.random_state = random_state
        self.n_jobs = n_jobs


class ForestClassifier(Classifier):
    """Trees on bootstrap samples, whose class shares are averaged or which vote."""

    _kind = "forest"

    def __init__(
        self,
        *,
        trees: int = 100,
        features: int | None = None,
        features_per: Literal["node", "tree"] = "node",
        max_depth: int | None = None,
        min_leaf: int | None = None,
        vote: Literal["mean", "majority"] = "mean",
        monotone: Monotone = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.trees = trees
        self.features = features
        self.features_per = features_per
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.vote = vote
        self.monotone = monotone
        self.random_state = random_state
        self.n_jobs = n_jobs


class ForestRegressor(Regressor):
    """Trees on bootstrap samples, whose numbers are averaged."""

    _kind = "forest"

    def __init__(
        self,
        *,
        trees: int = 100,
        features: int | None = None,
        features_per: Literal["node", "tree"] = "node",
        max_depth: int | None = None,
        min_leaf: int | None = None,
        monotone: Monotone = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.trees = trees
        self.features = features
        self.features_per = features_per
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.monotone = monotone
        self.random_state = random_state
        self.n_jobs = n_jobs


class BoostingClassifier(Classifier):
    """Boosted trees for classes.

    With `rounds` it is one plain booster. Without, it finds its own length on held-out folds.
    """

    _kind = "boosting"

    def __init__(
        self,
        *,
        rounds: int | None = None,
        rate: float | None = None,
        folds: int | None = None,
        max_depth: int | None = None,
        min_leaf: int | None = None,
        l2: float | None = None,
        features: int | None = None,
        cuts: int | None = None,
        row_share: float | None = None,
        monotone: Monotone = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.rounds = rounds
        self.rate = rate
        self.folds = folds
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.l2 = l2
        self.features = features
        self.cuts = cuts
        self.row_share = row_share
        self.monotone = monotone
        self.random_state = random_state
        self.n_jobs = n_jobs


class BoostingRegressor(Regressor):
    """Boosted trees for numbers, by the squared loss unless `loss` or `quantile` is given.

    With `rounds` it is one plain booster. Without, it finds its own length on held-out folds.
    """

    _kind = "boosting"

    def __init__(
        self,
        *,
        loss: LossName | None = None,
        quantile: float | None = None,
        rounds: int | None = None,
        rate: float | None = None,
        folds: int | None = None,
        max_depth: int | None = None,
        min_leaf: int | None = None,
        l2: float | None = None,
        features: int | None = None,
        cuts: int | None = None,
        row_share: float | None = None,
        monotone: Monotone = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.loss = loss
        self.quantile = quantile
        self.rounds = rounds
        self.rate = rate
        self.folds = folds
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.l2 = l2
        self.features = features
        self.cuts = cuts
        self.row_share = row_share
        self.monotone = monotone
        self.random_state = random_state
        self.n_jobs = n_jobs
