"""The one way from settings and a training set to models, for `fit` and for `compare` alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from trees_service.table.contract.specs import Size, Spec, StackSpec
from trees_service.table.core.learners import stacking
from trees_service.table.core.learners.calibration import calibrated
from trees_service.table.core.learners.families import INNER_FOLDS, Family, families, train_family
from trees_service.table.core.learners.lineup import Lineup
from trees_service.table.core.learners.outcomes import Measures, Outcome, outcomes
from trees_service.table.core.learners.trained import PruningPath, TrainedModel
from trees_service.table.core.learners.trend import trending_columns
from trees_service.table.core.model.interval import PredictionInterval
from trees_service.table.core.model.models import Layer, Model, Stack
from trees_service.table.core.observations import Observations
from trees_service.table.core.training_set import TrainingSet


class TrainingPlan(NamedTuple):
    lineup: Lineup
    families: list[Family]
    out_of_fold: bool  # whether each training row needs outputs from models that never saw it
    keeps_models: bool

    @classmethod
    def of(
        cls,
        data: TrainingSet,
        specs: Mapping[str, Spec],
        size: Size,
        out_of_fold: bool = False,
        keeps_models: bool = False,
    ) -> Self:
        """`specs` are keyed by their paths, for errors. Their defaults go by `size`."""
        lineup = Lineup(size, list(specs.values()), list(specs))
        folds = [count or (INNER_FOLDS if out_of_fold else 0) for count in lineup.folds()]
        return cls(
            lineup, families(data, lineup.bases, folds, keeps_models), out_of_fold, keeps_models
        )

    @property
    def layer_steps(self) -> int:
        return self.lineup.layer_steps * (1 + stacking.LAYER_FOLDS * self.out_of_fold)


class Training(NamedTuple):
    kept: Sequence[TrainedModel]  # each of the lineup's bases, if the plan keeps them
    bases: Sequence[Outcome]
    models: Mapping[str, Outcome]  # by name, in the lineup's order
    layers: Mapping[str, Layer]  # of the stacks
    warnings: Sequence[str]


def train_all(
    data: TrainingSet,
    plan: TrainingPlan,
    measures: Measures | None,
    validation: Observations | None = None,
) -> Training:
    """Without `measures` there are no outcomes, and so can be no stack."""
    lineup, kept, found, warnings = plan.lineup, [], dict[int, Outcome](), list[str]()
    for family in plan.families:
        trained = train_family(data, family)
        warnings += trained.warnings
        if measures:
            found.update(outcomes(data, trained, family, measures))
        if plan.keeps_models:
            kept.append(trained._replace(held_out=()))
        del trained  # or two large models would be held at once
    bases, models, layers = [found[index] for index in sorted(found)], {}, {}
    for spec in lineup.specs if measures else ():
        if isinstance(spec, StackSpec):
            places = lineup.members[spec.name]
            members = [bases[index] for index in places]
            is_mean = stacking.is_weighted_mean(spec, [lineup.bases[n] for n in places], data)
            layer = layers[spec.name] = stacking.layer_for(spec, members, data, validation, is_mean)
            models[spec.name] = stacking.stack_outcome(
                spec, members, layer, data, plan.out_of_fold, is_mean
            )
        else:
            models[spec.name] = bases[lineup.named[spec.name]]
    return Training(kept, bases, models, layers, list(dict.fromkeys(warnings)))


class Fit(NamedTuple):
    model: Model
    interval: PredictionInterval | None
    pruning_path: Callable[[], PruningPath] | None
    warnings: Sequence[str]
    trending: Sequence[str]  # see `trending_columns`


def plan_one(
    data: TrainingSet, spec: Spec, size: Size, interval: float | None = None
) -> TrainingPlan:
    return TrainingPlan.of(data, {"/model": spec}, size, interval is not None, keeps_models=True)


def train_one(data: TrainingSet, plan: TrainingPlan, interval: float | None = None) -> Fit:
    """`plan` is from `plan_one`, with the same `interval`."""
    needs_outputs = plan.out_of_fold or plan.lineup.stacks
    training = train_all(data, plan, Measures(data.encoded) if needs_outputs else None)
    name, first = plan.lineup.specs[0].name, training.kept[0]
    model: Model = first.model
    if name in training.layers:
        model = Stack([trained.model for trained in training.kept], training.layers[name])
    ends = None
    if interval and (unseen := training.models[name].out_of_fold) is not None:
        ends = calibrated(data, unseen[0], interval)
    return Fit(model, ends, first.pruning_path, training.warnings, trending_columns(data))
