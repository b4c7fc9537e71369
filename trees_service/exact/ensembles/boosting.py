"""Gradient and Newton boosting: each tree is fitted to what the trees before it left over."""

from __future__ import annotations

from math import exp
from typing import TYPE_CHECKING, Any

from trees_service.exact.engine.setup import rows_of
from trees_service.exact.ensembles.stages import staged
from trees_service.exact.views.trace import Tracer

if TYPE_CHECKING:
    from trees_service.exact.contract import replies
    from trees_service.exact.contract.question import Question
    from trees_service.exact.engine.setup import RuleMaker
    from trees_service.exact.engine.tree import Tree
    from trees_service.exact.ensembles.boosting_stage import BoostingStage
    from trees_service.exact.ensembles.reference_stage import ReferenceStage


def boost(question: Question, make_rule: RuleMaker) -> tuple[replies.BoostingReply, list[Tree]]:
    """The reply, and the trees of its stages."""
    if not question.ids:
        reason = "Empty data: squared-error loss and baseline are undefined."
        loss: Any = {"value": None, "reason": reason}
        return {"baseline": None, "predictions": [], "stages": [], "loss": loss}, []

    request, rows, settings = question.request, rows_of(question), question.settings
    first = last = _first_stage(question)
    tracer, trees, records = Tracer(question, rows.ids), [], list["replies.Stage"]()
    for before, tree, last in staged(first, request.stages, rows, settings, make_rule):
        trees.append(tree)
        records.append(
            {
                "stage": len(trees),
                "before": before.predictions,
                "residuals": before.residuals,
                "tree": tracer.tree(tree),
                "fitted": tree.fitted(),
                "after": last.predictions,
                "lossBefore": before.loss,
                "lossAfter": last.loss,
            }
        )
        if request.loss == "log":
            records[-1]["probabilities"] = list(map(probability, last.predictions))
    reply: replies.BoostingReply = {
        "baseline": first.predictions[0],
        "predictions": last.predictions,
        "stages": records,
        "loss": {"value": last.loss, "reason": None},
    }
    if request.loss == "log":
        reply["probabilities"] = list(map(probability, last.predictions))
    return reply, trees


def _first_stage(question: Question) -> BoostingStage | ReferenceStage:
    if question.settings.as_reference:
        from trees_service.exact.ensembles.reference_stage import ReferenceStage  # loads NumPy

        return ReferenceStage.first(question)
    from trees_service.exact.ensembles.boosting_stage import BoostingStage

    return BoostingStage.first(question)


def probability(score: float) -> float:
    return 1 / (1 + exp(-score)) if score > 0 else exp(score) / (1 + exp(score))
