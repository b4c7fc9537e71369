"""The four reference operations. Each imports only what it needs, to keep the start short."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trees_service.exact import inputs
from trees_service.exact.contract.requests import TreeRequest
from trees_service.exact.engine.tree import Tree, criterion_for, grow
from trees_service.exact.views.requested import add_views
from trees_service.exact.views.trace import Tracer, prediction
from trees_service.protocol.call import Call
from trees_service.protocol.errors import ServiceError

if TYPE_CHECKING:
    from trees_service.exact.contract import replies


def tree(call: Call) -> replies.TreeReply:
    try:
        request = inputs.read(TreeRequest, call)
    except ServiceError as error:
        if error.path.removeprefix("/").partition("/")[0] in ("probe", "alpha"):
            # The reference looks at these two after training, so an overflow comes first.
            tree(Call({k: call.body[k] for k in ("rows", "options") if k in call.body}))
        raise
    rows, targets = inputs.rows_of(request)
    settings = inputs.settings_for(request, call)
    criterion = criterion_for(settings.criterion_name, [targets])
    grown = Tree(rows, settings, criterion, seed=request.options.seed)
    grow([grown])

    root, search, full = grown.root, grown.root_search(), request.trace == "full"
    tracer = Tracer(rows.ids, full)
    reply: replies.TreeReply = {
        "tree": tracer.node(grown, root),
        "candidates": tracer.candidates(grown, search) if full else [],
        "best": tracer.best(grown, search),
        "predictions": [prediction(root.leaf_for(point)) for point in rows.points],
    }
    if not full:
        del reply["candidates"]
    if request.probe is not None:
        reply["probe"] = prediction(root.leaf_for(request.probe))
    if request.alpha is not None:
        reply["pruned"] = _pruned(request, grown, tracer, request.alpha)
    if request.pruning_path or request.prune_to:
        from trees_service.exact.engine.pruning import pruning_path

        path = pruning_path(grown)
        if request.prune_to:
            alpha = next(step["alpha"] for step in path if step["leaves"] <= request.prune_to)
            reply["pruned"] = _pruned(request, grown, tracer, alpha)
            reply["pruned"]["alpha"] = alpha
        if request.pruning_path:
            reply["pruningPath"] = path
    add_views(reply, request, settings, [("tree", grown, root)])
    return reply


def _pruned(request: TreeRequest, grown: Tree, tracer: Tracer, alpha: float) -> replies.PrunedTree:
    from trees_service.exact.engine.pruning import leaf_risks, prune

    root, size = grown.root, len(request.rows)
    leaves, risk, objective = 1, None, None
    if size:
        root, leaves, risk, objective, _ = prune(root, alpha, leaf_risks(grown))
    record: replies.PrunedTree = {
        "tree": tracer.node(grown, root),
        "leaves": leaves,
        "risk": risk,
        "objective": objective,
        "reason": None
        if size
        else "Empty training data: normalized pruning objective is undefined.",
    }
    add_views(record, request, grown.settings, [("tree", grown, root)])
    return record


def bootstrap(call: Call) -> replies.BootstrapReply:
    from trees_service.exact.contract.ensemble_requests import BootstrapRequest
    from trees_service.exact.ensembles.sampling import check_echo, draw_sample

    request = inputs.read(BootstrapRequest, call)
    rows = inputs.records_of(request, call)
    sample = draw_sample(rows, request.seed, len(rows) if request.draws is None else request.draws)
    check_echo(rows, [sample])
    return sample


def bagging(call: Call) -> replies.BaggingReply:
    from trees_service.exact.contract.ensemble_requests import BaggingRequest
    from trees_service.exact.ensembles.bagging import Bagging
    from trees_service.exact.ensembles.sampling import check_echo

    request = inputs.read(BaggingRequest, call)
    rows = inputs.records_of(request, call)
    settings = inputs.settings_for(request, call)
    model = Bagging(rows, settings, request.seed, request.count)
    reply = model.reply(request.trace == "full")
    check_echo(rows, model.samples)
    trees = [(name, member, member.root) for name, member in zip(model.ids, model.trees)]
    add_views(reply, request, settings, trees, bagged=True)
    if request.explain:
        reply["explanation"]["oobScores"] = model.oob_scores()
    return reply


def boosting(call: Call) -> replies.BoostingReply:
    from trees_service.exact.contract.ensemble_requests import BoostingRequest
    from trees_service.exact.ensembles.boosting import boost

    request = inputs.read(BoostingRequest, call)
    rows, targets = inputs.rows_of(request)
    settings = inputs.settings_for(request, call)
    full = request.trace == "full"
    reply, stages = boost(rows, targets, settings, request.rate, request.stages, full)
    trees = [(f"stage{number}", stage, stage.root) for number, stage in enumerate(stages, 1)]
    add_views(reply, request, settings, trees, boosted=(reply["baseline"], request.rate))
    return reply
