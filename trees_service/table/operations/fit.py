"""The `fit` operation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from trees_service.protocol import codec, limits
from trees_service.protocol.call import Call
from trees_service.protocol.errors import InvalidRequest, LimitExceeded
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import FitRequest
from trees_service.table.contract.specs import BoostingSpec, StackSpec
from trees_service.table.data.dataset import Dataset
from trees_service.table.learners import sizing, training
from trees_service.table.learners.problem import Problem
from trees_service.table.learners.roster import Roster
from trees_service.table.model import storage
from trees_service.table.model.models import Ensemble, Model, Stack
from trees_service.table.workers import Workers

if TYPE_CHECKING:
    from trees_service.table.contract.replies import FitReply, MemberSummary


def fit(call: Call) -> FitReply:
    request = parse(FitRequest, call.body)
    if isinstance(request.model, StackSpec) and request.model.fit_on == "validation":
        message = 'fit trains on all rows, so it has none for validation. Use "outOfFold".'
        raise InvalidRequest(message, "/model/fitOn")
    with Workers(request.threads, call.progress if request.progress else None) as workers:
        data = Dataset(request, workers)
        problem = Problem.of(data, workers)
        roster = Roster(problem, [request.model], ["/model"])
        roster.plan(roster.bases)
        sizing.check_memory(problem, roster.bases, together=True)
        if call.framed:
            problem = replace(problem, frame_room=_frame_room(data, problem, roster))
        trained = [training.train(problem, spec) for spec in roster.bases]
        members = [entry.model for entry in trained]
        model: Model = members[0]
        for stack in roster.stacks:
            results = [
                next(training.results(problem, entry, [spec], data.bins))[1]
                for entry, spec in zip(trained, roster.bases)
            ]
            model = Stack(data.classes, members, roster.layer(stack, results, data))

    stored: Any = storage.stored(
        model,
        data.encoder,
        task=data.task,
        target=data.target.name,
        labels=list(data.target.labels),
        missing=list(request.missing),
    )
    return {
        "data": data.summary(problem.warnings),
        "settings": data.settings(model=roster.specs[0].settings()),
        "members": [_summary(member, problem.features) for member in members],
        "model": stored,
    }


def _frame_room(data: Dataset, problem: Problem, roster: Roster) -> int:
    """A model that leaves in a frame must be able to come back in one.

    Returns the bytes that are left for each member that finds its own length.
    """
    limit = limits.TABLE_REPLY_MODEL_BYTES
    size = sum(
        len(codec.encode([f.name, f.levels, f.rare_levels])) + 25 * len(f.thresholds) + 200
        for f in data.encoder.features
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
