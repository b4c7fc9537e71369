"""The `split` operation: score any split, and say whether it is among the best."""

from __future__ import annotations

from math import inf, sqrt
from typing import TYPE_CHECKING

from trees_service.exact import inputs
from trees_service.exact.contract.answers import feature_index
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

    feature = feature_index(request.feature, request.names(), "/feature")
    below = sum(1 << row for row, x in enumerate(rows.points) if x[feature] <= request.threshold)
    above = rows.everything ^ below
    parent, left, right = stump.root.stats, criterion.stats_of(below), criterion.stats_of(above)
    legal = min(left["n"], right["n"]) >= settings.min_leaf
    weighted = None
    if targets:
        weighted = finite((left["risk"] + right["risk"]) / len(targets), "Weighted child impurity")

    search = stump.root_search()
    merits, _ = search.exact_merits(stump.exact_gains())
    top, slack = max(merits, default=None), _rounding(targets, parent["impurity"])
    least = max(search.gains, default=0) - slack if slack else inf
    best = [n for n, merit in enumerate(merits) if merit == top or search.gains[n] >= least]
    left_ids, right_ids = Names(rows.ids).of([below, above])
    return {
        "feature": feature,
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
        "optimal": any(search.cuts[n][:2] == (below, feature) for n in best),
        "best": [place(search, index) for index in best],
    }


def _rounding(targets: list[float], impurity: float) -> float:
    """How far a gain may be off, if targets such as residuals were themselves rounded to floats."""
    if all(float(f"{target:.13g}") == target for target in targets):
        return 0
    return max(1e-10 * impurity, 1e-14 * max(map(abs, targets)) * sqrt(impurity))
