"""What each spec of a family gives, read off the stages of its largest model."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.table.arrays import Outputs
from trees_service.table.contract.specs import BaseSpec, ForestSpec, TreesSpec
from trees_service.table.core.encoder import EncodedRows
from trees_service.table.core.learners.families import Family, nested_settings, train_family
from trees_service.table.core.learners.forest import bags_of
from trees_service.table.core.learners.trained import HeldOut, TrainedModel
from trees_service.table.core.model.ensemble import Ensemble, StageOutputs
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.shuffling import Shuffle
from trees_service.table.core.training_set import TrainingSet

_STAGED_OUTPUTS = 5_000_000  # held at once, over the depths that one walk serves


class Outcome(NamedTuple):
    """What a model gives on some rows, which start with the training rows."""

    outputs: Outputs
    # For the training rows, from models that never saw the row; NaN where there are none.
    out_of_fold: Outputs | None = None
    out_of_bag: Outputs | None = None
    cost: int = 0  # its splits, or its coefficients
    rounds: Sequence[dict[str, float]] = ()
    shuffled: Outputs | None = None  # see `Ensemble.shuffled`
    warnings: Sequence[str] = ()


class Measures(NamedTuple):
    """What to work out for each model."""

    rows: EncodedRows  # to give outputs for; the training rows come first
    score_round: Callable[[Outcome], dict[str, float]] | None = None  # for boosting
    shuffle: Shuffle | None = None


def trained_outcomes(
    data: TrainingSet, families: Sequence[Family], measures: Measures
) -> Iterator[tuple[int, Outcome]]:
    """Each spec's position and its outcome, in whatever order is quickest. No model is kept."""
    for family in families:
        yield from outcomes(data, train_family(data, family), family, measures)


def outcomes(
    data: TrainingSet, trained: TrainedModel, family: Family, measures: Measures
) -> Iterator[tuple[int, Outcome]]:
    model, workers, shuffle = trained.model, data.workers, measures.shuffle
    if isinstance(model, Ensemble):
        yield from _staged_outcomes(data, model, trained, family, measures)
        return
    assert isinstance(model, LinearModel)
    held = [one.model.predict(data.encoded.take(one.rows), workers) for one in trained.held_out]
    outcome = Outcome(
        model.predict(measures.rows, workers),
        _out_of_fold(data, trained.held_out, held) if held else None,
        cost=model.coefficients,
        shuffled=model.shuffled(shuffle, workers) if shuffle else None,
    )
    yield from ((index, outcome) for index in family.members)


def _staged_outcomes(
    data: TrainingSet, model: Ensemble, trained: TrainedModel, family: Family, measures: Measures
) -> Iterator[tuple[int, Outcome]]:
    wanted = dict[tuple[int, int], list[int]]()
    for index, spec in family.members.items():
        assert isinstance(spec, TreesSpec)
        count = getattr(spec, "trees", None) or getattr(spec, "rounds", None) or model.trees.size
        depth = spec.max_depth if "max_depth" in nested_settings(spec) else limits.TABLE_DEPTH
        wanted.setdefault((count, depth), []).append(index)
    counts, depths = (sorted(set(axis)) for axis in zip(*wanted))
    score, shuffle = measures.score_round if model.kind == "boosting" else None, measures.shuffle
    if score:
        counts = list(range(model.trees_per_round, model.trees.size + 1, model.trees_per_round))
    rounds = []
    together = max(_STAGED_OUTPUTS // (len(measures.rows) * data.outputs), 1)
    for first in range(0, len(depths), together):
        some = depths[first : first + together]
        stages = _stages(data, model, trained.held_out, family.largest, measures.rows, counts, some)
        for stage, unseen in stages:
            if score:
                rounds.append(score(Outcome(stage.outputs, unseen)))
            for index in wanted.get((stage.trees, stage.depth), ()):
                outcome = Outcome(
                    stage.outputs,
                    unseen if family.out_of_fold else None,
                    stage.out_of_bag,
                    model.cost(stage.trees, stage.depth),
                    [dict(scores) for scores in rounds],
                    model.shuffled(shuffle, data.workers, stage.trees, stage.depth)
                    if shuffle
                    else None,
                    trained.warnings,
                )
                yield index, outcome


def _stages(
    data: TrainingSet,
    model: Ensemble,
    held_out: Sequence[HeldOut],
    spec: BaseSpec,
    rows: EncodedRows,
    counts: list[int],
    depths: list[int],
) -> Iterator[tuple[StageOutputs, Outputs | None]]:
    """Each with its out-of-fold outputs, from the same stage of the held-out models."""
    left_out = bags_of(data, spec).left_out if isinstance(spec, ForestSpec) else None
    walks = [model.stages(rows, data.workers, counts, depths, left_out)]
    for other, held in held_out:
        assert isinstance(other, Ensemble)
        # A booster that found its own length may be the shorter.
        rounds = [min(count // model.trees_per_round, other.trees.size) for count in counts]
        walks.append(other.stages(data.encoded.take(held), data.workers, rounds, depths))
    for stage, *others in zip(*walks):
        outputs = [other.outputs for other in others]
        yield stage, _out_of_fold(data, held_out, outputs) if others else stage.out_of_bag


def _out_of_fold(data: TrainingSet, held_out: Sequence[HeldOut], outputs: list[Outputs]) -> Outputs:
    unseen = np.full((data.outputs, data.rows), np.nan)
    for one, own in zip(held_out, outputs):
        unseen[:, one.rows] = own
    return unseen
