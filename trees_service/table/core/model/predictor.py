"""A fitted model with all that it needs to read a new table, and to answer in its words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from trees_service.table.arrays import Flags
from trees_service.table.contract.fields import MissingWords
from trees_service.table.contract.format3 import StoredExposure
from trees_service.table.contract.formats import CheckedModel
from trees_service.table.contract.stored import StoredTarget
from trees_service.table.core.encoder import Encoder
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.interval import PredictionInterval
from trees_service.table.core.model.models import Member, Model, Stack


@dataclass(frozen=True)
class Predictor(CheckedModel):
    model: Model
    encoder: Encoder
    target: str
    labels: list[Any]  # of two, the negative is first; empty for regression
    target_reading: StoredTarget | None = None
    missing: MissingWords = field(default_factory=list)
    weights: str | None = None  # the column that weighted the training rows
    exposure: StoredExposure | None = None
    interval: PredictionInterval | None = None
    quantile: float | None = None  # of the target, if it predicts that and not the mean
    trending: Sequence[str] = ()  # the columns of time with which the target kept moving

    @property
    def classes(self) -> int:
        return len(self.labels)

    @property
    def task(self) -> Literal["classification", "regression"]:
        return "classification" if self.labels else "regression"

    @cached_property
    def ensembles(self) -> list[Ensemble]:
        """Its members that have trees, an interval's included."""
        return [member for member in self._parts if isinstance(member, Ensemble)]

    @cached_property
    def steps_for_a_row(self) -> int:
        """Down all its trees, at most."""
        return sum(
            int(one.heights.sum()) + one.trees.size * len(one.start) for one in self.ensembles
        )

    @cached_property
    def needs_numbers(self) -> bool:
        return any(member.terms for member in self._parts)

    @cached_property
    def slope_shares(self) -> dict[int, float]:
        """For each feature that has a linear term: the share of the model that has one for it."""
        weights = abs(self.model.layer.weights) if isinstance(self.model, Stack) else np.ones(1)
        shares = dict[int, float]()
        for member, weight in zip(self.model.members, weights / (weights.sum() or 1)):
            for term in member.terms:
                shares[term.feature] = shares.get(term.feature, 0) + weight
        return shares

    @cached_property
    def used_columns(self) -> Flags:
        """Those that some split or term reads, whole or in part."""
        uses = np.zeros(len(self.encoder.features), np.int64)
        for member in self._parts:
            uses[[term.feature for term in member.terms]] += 1
            if isinstance(member, Ensemble):
                uses += member.trees.split_counts(len(uses))
        used: Flags = self.encoder.by_column(uses) > 0
        return used

    @property
    def _parts(self) -> list[Member]:
        return [*self.model.members, *([self.interval.spread] if self.interval else [])]
