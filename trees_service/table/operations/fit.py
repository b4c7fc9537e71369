"""The `fit` operation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from trees_service.protocol import codec, limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, LimitExceeded
from trees_service.protocol.validation import parse
from trees_service.table.arrays import Floats
from trees_service.table.contract.requests import FitRequest
from trees_service.table.contract.specs import BaseSpec, StackSpec, TreeSpec, needs_numbers
from trees_service.table.core.encoder import Encoder
from trees_service.table.core.learners.training import plan_one, train_one
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.models import Member
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.model.storing import stored
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.evaluation.suspects.search import suspect_warnings
from trees_service.table.explaining.spelling import spelled_levels
from trees_service.table.explaining.thresholds import with_printable_thresholds
from trees_service.table.explaining.tree import TreeShower
from trees_service.table.ingest.binned import BinnedSplit, for_encoder
from trees_service.table.ingest.dataset import Dataset
from trees_service.table.ingest.preparing import read_dataset
from trees_service.table.ingest.reading.source import give_back_memory
from trees_service.table.ingest.reading.words import Words
from trees_service.table.operations import budget
from trees_service.table.operations.settings import metric_of, named_losses, settings_of
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import FitReply, MemberSummary


def fit(call: Call) -> FitReply:
    request = parse(FitRequest, call.body)
    if isinstance(request.model, StackSpec) and request.model.fit_on == "validation":
        message = 'fit trains on all rows, so it has none for validation. Use "outOfFold".'
        raise InvalidRequest(message, "/model/fitOn")
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = read_dataset(request, workers, named_losses([request.model]), cells=call.cells)
        metric_of(request, data, [request.model])  # which refuses one that does not suit
        binned = BinnedSplit(data, data.splits[0], workers, needs_numbers([request.model]))
        summary = data.summary(binned.encoder, suspect_warnings(data, binned))
        training = binned.training
        shown = _cells_to_show(data, binned.encoder) if isinstance(request.model, TreeSpec) else []
        levels = _spelled_levels(data, binned.encoder) if request.model.kind == "linear" else None
        if shown:
            numbers = [None if isinstance(cells, list) else cells for cells in shown]
            training = replace(training, encoder=with_printable_thresholds(binned.encoder, numbers))
        data.columns.clear()  # a large table's numbers take more memory than its bins
        give_back_memory(request)
        plan = plan_one(training, request.model, binned.size, request.interval)
        workers.expect(budget.planned_steps(training, plan.families, 1, plan.layer_steps))
        budget.check_memory(training, plan.lineup.bases)
        if call.framed:
            _check_frame(_expected_bytes(training, plan.lineup.bases), "could take")
        found = train_one(training, plan, request.interval)
        workers.finish()

    labels, spec = list(data.target.labels), plan.lineup.specs[0]
    predictor = Predictor(
        found.model,
        training.encoder,
        data.target.name,
        labels,
        data.target.reading(),
        request.missing,
        data.weights_name,
        data.exposure_reading,
        found.interval,
        spec.predicted_quantile,
        found.trending,
    )
    model: Any = stored(predictor)
    if call.framed:  # boosting that finds its own length may have outgrown the estimate
        _check_frame(len(codec.encode(model)), "takes")
    summary["warnings"] += found.warnings
    reply: FitReply = {
        "data": summary,
        "settings": settings_of(request, data, model=spec.settings()),
        "members": [_summary(member, training.encoder) for member in found.model.members],
        "model": model,
    }
    if isinstance(spec, TreeSpec):
        shower, path = TreeShower(training, spec, shown, labels), found.pruning_path
        reply["tree"] = shower.nested(predictor.ensembles[0].trees)
        reply["pruning"] = shower.pruning_table(path()) if path else []
    if levels is not None:
        reply["levels"] = levels
    return reply


def _spelled_levels(data: Dataset, encoder: Encoder) -> dict[str, list[str]]:
    return {
        feature.name: spelled_levels(feature, column.cells)
        for feature, column in zip(encoder.features, data.columns)
        if isinstance(column.cells, Words)
    }


def _cells_to_show(data: Dataset, encoder: Encoder) -> list[Floats | list[str]]:
    """Each feature's numbers in the training rows, or its levels as the table spells them."""
    levels, train = _spelled_levels(data, encoder), data.splits[0].train
    by_feature = encoder.cells(list(map(for_encoder, data.columns)))
    return [
        cells.take(train) if isinstance(cells, np.ndarray) else levels.get(one.name, one.levels)
        for one, cells in zip(encoder.features, by_feature)
    ]


def _expected_bytes(training: TrainingSet, bases: list[BaseSpec]) -> int:
    size = sum(
        len(codec.encode([f.name, f.levels, f.rare_levels])) + 25 * len(f.thresholds) + 200
        for f in training.encoder.features
    )
    share = limits.TABLE_REPLY_MODEL_BYTES // 2 // len(bases)
    return size + sum(budget.expected_bytes(training, spec, share, True) for spec in bases)


def _check_frame(size: int, verb: str) -> None:
    """A model that leaves in a frame must be able to come back in one."""
    if size > (limit := limits.TABLE_REPLY_MODEL_BYTES):
        raise LimitExceeded(
            f"The model {verb} {size // limits.MIB + 1} MiB, and one of over "
            f"{limit // limits.MIB} MiB could not be sent back to predict. Ask for fewer or "
            "smaller trees, or fit it from the command line or from Python.",
            "/model",
        )


def _summary(member: Member, encoder: Encoder) -> MemberSummary:
    if isinstance(member, LinearModel):
        splits = [0] * len(encoder.columns)
        return {"kind": member.kind, "trees": 0, "splits": splits, "l2": member.l2}
    assert isinstance(member, Ensemble)
    trees = member.trees
    uses = encoder.by_column(trees.split_counts(len(encoder.features)))
    summary: MemberSummary = {"kind": member.kind, "trees": trees.size, "splits": uses.tolist()}
    if member.kind == "boosting":
        summary["rounds"] = trees.size // member.trees_per_round
    return summary
