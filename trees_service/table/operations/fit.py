"""The `fit` operation."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from trees_service.protocol import codec, limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, LimitExceeded
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import FitRequest
from trees_service.table.contract.specs import BoostingSpec, StackSpec, TreeSpec
from trees_service.table.data.binned import BinnedSplit
from trees_service.table.data.dataset import Dataset
from trees_service.table.data.encoder import Encoder
from trees_service.table.data.leaks import leak_warnings
from trees_service.table.explaining.thresholds import printable_thresholds
from trees_service.table.explaining.tree import TreeShower
from trees_service.table.explaining.words import spelled_levels
from trees_service.table.learners import sizing, training
from trees_service.table.learners.problem import Problem
from trees_service.table.learners.results import results
from trees_service.table.learners.roster import Roster
from trees_service.table.learners.stacking import layer_for
from trees_service.table.model import storage
from trees_service.table.model.models import Ensemble, Model, Stack
from trees_service.table.reading.source import give_back_memory
from trees_service.table.reading.words import Words
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import FitReply, MemberSummary


def fit(call: Call) -> FitReply:
    request = parse(FitRequest, call.body)
    if isinstance(request.model, StackSpec) and request.model.fit_on == "validation":
        message = 'fit trains on all rows, so it has none for validation. Use "outOfFold".'
        raise InvalidRequest(message, "/model/fitOn")
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = Dataset.read(request, workers, cells=call.cells)
        binned = BinnedSplit(data, data.splits[0], workers)
        summary = data.summary(binned.encoder, leak_warnings(binned))
        shown = [
            spelled_levels(feature, cells)
            if isinstance(cells, Words)
            else cells.take(data.splits[0].train)
            for feature, cells in zip(binned.encoder.features, (c.cells for c in data.columns))
            if isinstance(request.model, TreeSpec)
        ]
        for feature, column in zip(binned.encoder.features, shown):
            if not isinstance(column, list):
                feature.thresholds = printable_thresholds(feature, column)
        data.columns.clear()  # a large table's numbers take more memory than its bins
        give_back_memory(request)
        problem = Problem.of(binned, workers)
        roster = Roster(problem.size, [request.model], ["/model"])
        # Every base is stored whole, so none is read off another.
        families = [
            training.families(problem, [spec], [count])[0]
            for spec, count in zip(roster.bases, roster.folds())
        ]
        workers.expect(training.planned_steps(problem, families, 1, roster.layer_steps))
        sizing.check_memory(problem, roster.bases)
        if call.framed:
            problem = replace(problem, frame_room=_frame_room(binned.encoder, problem, roster))
        members, outcomes = [], []
        for family in families:
            trained = training.train_family(problem, family)
            members.append(trained.model)
            if roster.stacks:
                outcomes.append(next(results(problem, trained, family, binned.bins))[1])
        model: Model = members[0]
        for stack in roster.stacks:
            model = Stack(data.classes, members, layer_for(stack, outcomes, problem, binned))
        workers.finish()

    summary["warnings"] += dict.fromkeys(problem.warnings)
    stored: Any = storage.stored(
        model,
        binned.encoder,
        task=data.task,
        target=data.target.name,
        targetReading=data.target.reading(),
        labels=list(data.target.labels),
        missing=deepcopy(request.missing),
    )
    reply: FitReply = {
        "data": summary,
        "settings": data.settings(model=roster.specs[0].settings()),
        "members": [_summary(member, problem.features) for member in members],
        "model": stored,
    }
    if isinstance(spec := roster.specs[0], TreeSpec):
        shower = TreeShower(problem, spec, binned.encoder, shown, list(data.target.labels))
        path = trained.pruning_path
        reply["tree"] = shower.nested(members[0].trees)
        reply["pruning"] = shower.pruning_table(path()) if path else []
    return reply


def _frame_room(encoder: Encoder, problem: Problem, roster: Roster) -> int:
    """A model that leaves in a frame must be able to come back in one.

    Returns the bytes that are left for each member that finds its own length.
    """
    limit = limits.TABLE_REPLY_MODEL_BYTES
    size = sum(
        len(codec.encode([f.name, f.levels, f.rare_levels])) + 25 * len(f.thresholds) + 200
        for f in encoder.features
    )
    share = limit // 2 // len(roster.bases)
    size += sum(sizing.expected_bytes(problem, spec, share, True) for spec in roster.bases)
    if size > limit:
        raise LimitExceeded(
            f"The model could take {size // limits.MIB + 1} MiB, and one of over "
            f"{limit // limits.MIB} MiB could not be sent back to predict. Ask for fewer or "
            "smaller trees, or fit it from the command line or from Python.",
            "/model",
        )
    growing = sum(isinstance(s, BoostingSpec) and s.rounds is None for s in roster.bases)
    return (limit - size) // max(growing, 1) + 1


def _summary(member: Ensemble, features: int) -> MemberSummary:
    trees = member.trees
    uses = trees.split_counts(features)
    summary: MemberSummary = {"kind": member.kind, "trees": trees.size, "splits": uses.tolist()}
    if member.kind == "boosting":
        summary["rounds"] = trees.size // member.trees_per_round
    return summary
