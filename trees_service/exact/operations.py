"""The operations that grow small models. Each imports only what it needs, for a short start."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trees_service.exact.contract import reasons
from trees_service.exact.contract.reading import read_question, read_rows, records_of
from trees_service.exact.contract.requests import TreeRequest
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.setup import criterion_of, rows_of
from trees_service.exact.engine.tree import Tree, grow
from trees_service.exact.views.requested import add_views
from trees_service.exact.views.trace import Tracer, predictions
from trees_service.protocol.call import Call
from trees_service.protocol.errors import ServiceError

if TYPE_CHECKING:
    from trees_service.exact.contract import replies
    from trees_service.exact.contract.question import Question
    from trees_service.exact.engine.node import Node


def tree(call: Call) -> replies.TreeReply:
    try:
        question = read_question(TreeRequest, call)
    except ServiceError as error:
        if error.bare and error.path.removeprefix("/").partition("/")[0] in ("probe", "alpha"):
            # The reference looks at these two after training, so an overflow comes first.
            tree(Call({k: call.body[k] for k in ("rows", "options") if k in call.body}))
        raise
    request, make_rule = question.request, call.choice_rule or ChoiceRule
    rule = make_rule(rows_of(question), question.settings, criterion_of(question))
    grown = Tree(rule, question.seed)
    grow([grown])

    root, search, tracer = grown.root, grown.root_search(), Tracer(question, question.ids)
    reply: replies.TreeReply = {
        "tree": tracer.tree(grown),
        "candidates": tracer.candidates(search) if tracer.is_full else [],
        "best": tracer.best(search),
        "predictions": predictions(root, question.points),
    }
    if not tracer.is_full:
        del reply["candidates"]
    if request.probe is not None:
        (reply["probe"],) = predictions(root, [request.probe])
    if request.alpha is not None:
        reply["pruned"] = _pruned(question, grown, tracer, request.alpha)
    if request.pruning_path or request.prune_to:
        from trees_service.exact.engine.pruning import pruning_path

        path = pruning_path(grown)
        if request.prune_to:
            alpha = next(step["alpha"] for step in path if step["leaves"] <= request.prune_to)
            reply["pruned"] = _pruned(question, grown, tracer, alpha)
            reply["pruned"]["alpha"] = alpha
        if request.pruning_path:
            reply["pruningPath"] = path
    add_views(reply, question, [("tree", root)])
    _add_names(reply, question)
    return reply


def _pruned(question: Question, grown: Tree, tracer: Tracer, alpha: float) -> replies.PrunedTree:
    from trees_service.exact.engine.pruning import leaf_risks, prune
    from trees_service.exact.engine.trimming import cut_back

    root, leaves, risk, objective = grown.root, 1, None, None
    if root.subset:
        collapsed, leaves, risk, objective, _ = prune(root, alpha, leaf_risks(grown))
        root = cut_back(root, set(collapsed), reasons.COLLAPSED)
    record: replies.PrunedTree = {
        "tree": tracer.tree(grown, root),
        "leaves": leaves,
        "risk": risk,
        "objective": objective,
        "reason": None
        if root.subset
        else "Empty training data: normalized pruning objective is undefined.",
    }
    add_views(record, question, [("tree", root)], grown=grown.root)
    return record


def bootstrap(call: Call) -> replies.BootstrapReply:
    from trees_service.exact.contract.ensemble_requests import BootstrapRequest
    from trees_service.exact.ensembles.sampling import check_echo, draw_sample

    request = read_rows(BootstrapRequest, call)
    rows = records_of(request, call)
    sample = draw_sample(rows, request.seed, len(rows) if request.draws is None else request.draws)
    check_echo(rows, [sample])
    return sample


def bagging(call: Call) -> replies.BaggingReply:
    from trees_service.exact.contract.ensemble_requests import BaggingRequest
    from trees_service.exact.ensembles.bagging import Bagging
    from trees_service.exact.ensembles.sampling import check_echo
    from trees_service.exact.views.combination import Combination

    question = read_question(BaggingRequest, call)
    rows = question.records() if question.by_columns else records_of(question.request, call)
    model = Bagging(question, rows, call.choice_rule or ChoiceRule)
    reply = model.reply()
    check_echo(rows, model.samples)
    trees = [(name, member.root) for name, member in zip(model.ids, model.trees)]
    add_views(reply, question, trees, Combination("majority" if question.classes else "mean"))
    if question.request.explain:
        reply["explanation"]["oobScores"] = model.oob_scores()
    _add_names(reply, question)
    return reply


def boosting(call: Call) -> replies.BoostingReply:
    from trees_service.exact.contract.boosting_request import BoostingRequest
    from trees_service.exact.ensembles.boosting import boost
    from trees_service.exact.views.combination import Combination

    question = read_question(BoostingRequest, call)
    reply, trees = boost(question, call.choice_rule or ChoiceRule)
    rates, is_log = [question.request.rate] * len(trees), question.request.loss == "log"
    total = Combination("logOdds" if is_log else "sum", rates, reply["baseline"])
    add_views(reply, question, _as_stages(trees), total)
    _add_names(reply, question)
    return reply


def adaboost(call: Call) -> replies.AdaboostReply:
    from trees_service.exact.contract.adaboost_request import AdaboostRequest
    from trees_service.exact.ensembles.adaboost import adaboost, says
    from trees_service.exact.views.combination import Combination

    question = read_question(AdaboostRequest, call)
    reply, trees = adaboost(question, call.choice_rule or ChoiceRule)
    alphas = [stage["alpha"] for stage in reply["stages"]]
    vote = Combination("weightedVote", says(alphas), 0, None not in alphas)
    add_views(reply, question, _as_stages(trees), vote)
    _add_names(reply, question)
    return reply


def _as_stages(trees: list[Tree]) -> list[tuple[str, Node]]:
    return [(f"stage{number}", stage.root) for number, stage in enumerate(trees, 1)]


def _add_names(reply: replies.Names, question: Question) -> None:
    if question.by_columns:
        reply.update(question.names())
