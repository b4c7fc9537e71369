"""The `split` operation: score any split, and say whether it is among the best."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, sqrt
from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.given import split_of
from trees_service.exact.contract.grading_requests import SplitRequest
from trees_service.exact.contract.numbers import finite
from trees_service.exact.contract.reading import read_question
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.criterion import weight_of
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.search import Search, measure_all
from trees_service.exact.engine.setup import criterion_of, rows_of
from trees_service.exact.views.trace import Tracer, levels_of, place_of

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question
    from trees_service.exact.contract.replies import SplitReply
    from trees_service.protocol.call import Call

_ILLEGAL = "Both children must meet the minimum leaf count; empty children are illegal."
_TWO_WAYS = "With multiway splits, each level has a branch of its own."


def split(call: Call) -> SplitReply:
    question = read_question(SplitRequest, call)
    rows, criterion = rows_of(question), criterion_of(question)
    rule = ChoiceRule(rows, question.settings._replace(exact=True), criterion)
    root = Node("root", 0, rows.everything, criterion.stats_of(rows.everything), {})
    asked = split_of(question, call.body, "")
    subsets = rows.parted(root.subset, asked)
    stats, is_legal = list(map(criterion.stats_of, subsets)), rule.allows(asked, subsets)

    weighted = gain = None
    terms: dict[str, Any] = {}
    if root.subset:
        total = finite(sum(side["risk"] for side in stats), "Weighted child impurity")
        weighted = total / weight_of(root.stats)
    if is_legal:
        weighted, gain, terms = criterion.score(root.stats, subsets)

    features = range(len(question.level_counts))
    criterion.check_range(rows, root.subset, features)
    best = _best(search := rule.search(root, features), question)
    tracer = Tracer(question, rows.ids)
    ids = tracer.ids_in(subsets)
    reply: Any = {
        "feature": asked.feature,
        "threshold": asked.threshold,
        "lower": None,
        "upper": None,
        "parent": root.stats,
        "left": stats[0],
        "right": stats[-1],
        "leftIds": ids[0],
        "rightIds": ids[-1],
        "weighted": weighted,
        "gain": gain,
        "legal": is_legal,
        "reason": None if is_legal else _TWO_WAYS if rule.needs_more_ways(asked) else _ILLEGAL,
        **terms,
        "optimal": any(search.is_same(place, asked, subsets) for place in best),
        "best": [place_of(search, place, question.naming) for place in best],
    }
    if asked.levels:
        reply["levels"] = levels_of(asked, question.naming)
    if asked.is_multiway:
        tracer.spread(reply, subsets, stats)
    scored: SplitReply = reply | (question.names() if question.by_columns else {})
    return scored


def _best(search: Search, question: Question) -> list[int]:
    """It also measures them."""
    slack = _rounding(question.targets, search.parent["impurity"])
    if not slack:
        search.keep(search.best)
    measure_all([search])
    least, tied = max(search.gains, default=0) - slack if slack else inf, set(search.best)
    return [place for place, gain in enumerate(search.gains) if place in tied or gain >= least]


def _rounding(targets: Sequence[float], impurity: float) -> float:
    """How far a gain may be off, if targets such as residuals were themselves rounded to floats."""
    if all(float(f"{target:.13g}") == target for target in targets):
        return 0
    return max(1e-10 * impurity, 1e-14 * max(map(abs, targets)) * sqrt(impurity))
