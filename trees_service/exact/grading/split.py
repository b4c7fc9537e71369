"""The `split` operation: score any split, and say whether it is among the best."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trees_service.exact import inputs
from trees_service.exact.contract.grading_requests import SplitRequest
from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine.tree import Tree, criterion_for, grow
from trees_service.exact.views.explanation import place
from trees_service.exact.views.trace import Names

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import SplitReply
    from trees_service.protocol.call import Call

_ILLEGAL = "Both children must meet the minimum leaf count; empty children are illegal."


def split(call: Call) -> SplitReply:
    request = inputs.read(SplitRequest, call)
    rows, targets = inputs.rows_of(request)
    settings = inputs.settings_of(request, exact=True)
    settings.max_depth = 0
    criterion = criterion_for(settings.criterion_name, [targets])
    stump = Tree(rows, settings, criterion)
    grow([stump])

    below = sum(
        1 << row for row, x in enumerate(rows.points) if x[request.feature] <= request.threshold
    )
    above = rows.everything ^ below
    parent, left, right = stump.root.stats, criterion.stats_of(below), criterion.stats_of(above)
    legal = min(left["n"], right["n"]) >= settings.min_leaf
    weighted = None
    if targets:
        weighted = finite((left["risk"] + right["risk"]) / len(targets), "Weighted child impurity")

    search = stump.root_search()
    merits, _ = search.exact_merits(stump.exact_gains())
    top = max(merits, default=None)
    left_ids, right_ids = Names(rows.ids).of([below, above])
    return {
        "feature": request.feature,
        "threshold": request.threshold,
        "lower": None,
        "upper": None,
        "parent": parent,
        "left": left,
        "right": right,
        "leftIds": left_ids,
        "rightIds": right_ids,
        "weighted": weighted,
        "gain": parent["impurity"] - weighted if legal and weighted is not None else None,
        "legal": legal,
        "reason": None if legal else _ILLEGAL,
        "optimal": legal and stump.exact_gains().merits(rows.everything, [below]) == [top],
        "best": [place(search, index) for index, merit in enumerate(merits) if merit == top],
    }
