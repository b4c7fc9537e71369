"""Why a model looks as it does: its rules, its close calls, and which features mattered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from trees_service.exact.contract.naming import Naming
from trees_service.exact.engine.rows import threshold
from trees_service.protocol.digits import digits_to_tell_apart, separating_all, short

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Condition, Decision, Explanation, Place, Rule
    from trees_service.exact.engine.search import Search
    from trees_service.exact.engine.tree import Node, Tree


def explain(
    trees: Sequence[tuple[str, Tree, Node]], naming: Naming, points: list[list[float]]
) -> Explanation:
    """Explain trees, each given with its id and the root to read it from (grown or pruned).

    All `points`, in a tree's bag or not, follow the rules as they are written.
    """
    names = naming.features
    gains = [0.0] * len(names)
    for _, _, root in trees:
        for node in root.walk():
            if node.children and node.search and node.search.best is not None:
                weight = node.stats["n"] / root.stats["n"] / len(trees)
                gains[node.feature] += weight * max(node.search.gains[node.search.best], 0)
    total = sum(gains)
    return {
        "trees": [
            {
                "id": name,
                "rules": list(_rules(root, {}, naming, _digits(root), points)),
                "splits": [
                    _decision(tree, node, node.search)
                    for node in root.walk()
                    if node.children and node.search
                ],
            }
            for name, tree, root in trees
        ],
        "importance": [
            {"feature": index, "name": name, "gain": gain, "share": gain / total if total else 0.0}
            for index, (name, gain) in enumerate(zip(names, gains))
        ],
    }


def _digits(root: Node) -> int:
    return digits_to_tell_apart(n.stats["value"] or 0 for n in root.walk() if not n.children)


# The tightest bound so far for each (feature, operator): its threshold, and that as text.
_Bounds = dict[tuple[int, bool], tuple[float, str]]


def _rules(
    node: Node, bounds: _Bounds, naming: Naming, digits: int, points: list[list[float]]
) -> Iterator[Rule]:
    search = node.search
    if node.children and search and search.best is not None:
        values = [point[node.feature] for point in points]
        bound = node.threshold, separating_all(node.threshold, values)
        for child, above in zip(node.children, (False, True)):
            own = [point for point in points if (point[node.feature] > node.threshold) == above]
            yield from _rules(child, bounds | {(node.feature, above): bound}, naming, digits, own)
        return
    conditions: list[Condition] = []
    tests = []
    for (feature, above), (value, shown) in bounds.items():
        conditions.append({"feature": feature, "op": ">" if above else "<=", "threshold": value})
        tests.append(naming.condition(feature, above, shown))
    prediction = node.stats["value"]
    outcome = "no prediction" if prediction is None else naming.outcome(short(prediction, digits))
    yield {
        "leaf": node.id,
        "conditions": conditions,
        "value": prediction,
        "n": node.stats["n"],
        "text": f"if {' and '.join(tests)} then {outcome}" if tests else f"always {outcome}",
    }


def _decision(tree: Tree, node: Node, search: Search) -> Decision:
    merits, _ = search.exact_merits(tree.exact_gains())
    chosen = search.best or 0
    tied = [i for i, merit in enumerate(merits) if merit == merits[chosen] and i != chosen]
    others = [i for i, merit in enumerate(merits) if merit != merits[chosen]]
    decision: Decision = {
        "node": node.id,
        **place(search, chosen),
        "ties": [place(search, position) for position in tied],
        "runnerUp": None,
    }
    if others:
        second = place(search, max(others, key=merits.__getitem__))
        decision["runnerUp"] = {**second, "margin": decision["gain"] - second["gain"]}
    return decision


def place(search: Search, position: int) -> Place:
    """One of a search's legal cuts, in brief."""
    _, feature, lower, upper = search.cuts[position]
    return {
        "feature": feature,
        "threshold": threshold(lower, upper),
        "gain": search.gains[position],
    }
