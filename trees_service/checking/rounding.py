"""Whether a right program that computes in floats might split a node that truly gains nothing."""

from trees_service.exact import operations
from trees_service.exact.contract import reasons
from trees_service.exact.contract.question import Settings
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.criterion import Criterion
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.rows import Rows
from trees_service.exact.grading.key import TreeKey
from trees_service.protocol.call import Call, Json


def rounding_may_decide(request: Json) -> bool:
    """Under any tie-break. The request has whole targets, and draws no features."""
    rules: list[ChoiceRule] = []

    def kept(rows: Rows, settings: Settings, criterion: Criterion) -> ChoiceRule:
        rules.append(ChoiceRule(rows, settings, criterion))
        return rules[-1]

    body = {key: value for key, value in request.items() if key != "operation"}
    call = Call(body | {"ties": "exact", "trace": "compact"})
    call.choice_rule = kept
    getattr(operations, request["operation"])(call)
    keys = (TreeKey(rule, 0) for rule in rules)
    return any(_is_open(key, key.root, request["operation"] == "boosting") for key in keys)


def _is_open(key: TreeKey, node: Node, on_residuals: bool) -> bool:
    search, _ = key.search(node, 0)
    if search is None:
        # Residuals that are truly equal may differ as floats.
        is_constant = key.rule.reason_to_stop(node) == reasons.CONSTANT
        return on_residuals and is_constant and not key.rule.limit_reached(node)
    if search.best and not search.improves:
        return True
    partings = {frozenset(search.subsets(place)) for place in search.best}
    if on_residuals and len(partings) > 1:
        return True  # another tie-break leads to later stages that were not looked at
    below = (child for _, children in key.best_splits(node, search) for child in children)
    return any(_is_open(key, child, on_residuals) for child in below)
