"""Why a model looks as it does: its rules, its close calls, and which features mattered."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from trees_service.exact.contract.naming import Naming, level_test
from trees_service.exact.engine.criterion import weight_of
from trees_service.exact.views.trace import place_of
from trees_service.protocol.digits import digits_to_tell_apart, separating_all, short

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Condition, Decision, Explanation, Rule
    from trees_service.exact.contract.split import SplitRule
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.rows import Point
    from trees_service.exact.engine.search import Search


def explain(
    trees: Sequence[tuple[str, Node]], naming: Naming, points: Sequence[Point]
) -> Explanation:
    """Explain trees, each given with its id and the root to read it from (grown or pruned).

    All `points`, in a tree's bag or not, follow the rules as they are written.
    """
    names = naming.features
    gains = [0.0] * len(names)
    for _, root in trees:
        for node in root.walk():
            if node.split and node.search:
                weight = weight_of(node.stats) / weight_of(root.stats) / len(trees)
                fall = node.search.criterion.fall(node.stats, *node.taken())
                gains[node.split.feature] += weight * max(fall, 0)
    total = sum(gains)
    return {
        "trees": [
            {
                "id": name,
                "rules": list(_rules(root, {}, naming, _digits(root), points)),
                "splits": [
                    _decision(node, node.search, naming)
                    for node in root.walk()
                    if node.split and node.search
                ],
            }
            for name, root in trees
        ],
        "importance": [
            {"feature": index, "name": name, "gain": gain, "share": gain / total if total else 0.0}
            for index, (name, gain) in enumerate(zip(names, gains))
        ],
    }


def _digits(root: Node) -> int:
    return digits_to_tell_apart(leaf.stats["value"] or 0 for leaf in root.leaves())


# For each feature and operator, the tightest condition so far, and that in words.
_Conditions = dict[tuple[int, str], "tuple[Condition, str]"]


def _rules(
    node: Node, conditions: _Conditions, naming: Naming, digits: int, points: Sequence[Point]
) -> Iterator[Rule]:
    if split := node.split:
        parts: list[list[Point]] = [[] for _ in node.children]
        for point in points:
            parts[split.branch(point)].append(point)
        for child, part, test in zip(node.children, parts, _tests(split, naming, points)):
            tighter = conditions | {(split.feature, test[0]["op"]): test}
            yield from _rules(child, tighter, naming, digits, part)
        return
    prediction, tests = node.stats["value"], " and ".join(text for _, text in conditions.values())
    outcome = "no prediction" if prediction is None else naming.outcome(short(prediction, digits))
    yield {
        "leaf": node.id,
        "conditions": [condition for condition, _ in conditions.values()],
        "value": prediction,
        "n": node.stats["n"],
        "text": f"if {tests} then {outcome}" if tests else f"always {outcome}",
    }


def _tests(
    split: SplitRule, naming: Naming, points: Sequence[Point]
) -> Iterator[tuple[Condition, str]]:
    feature, threshold = split.feature, split.threshold
    for own in split.levels:
        levels = naming.level_names(feature, own)
        text = f"{naming.features[feature]} {level_test(levels)}"
        yield {"feature": feature, "op": "in", "threshold": None, "levels": levels}, text
    if threshold is not None:
        shown = separating_all(threshold, (point[feature] for point in points))
        for above in (False, True):
            text = naming.condition(feature, above, shown)
            yield {"feature": feature, "op": ">" if above else "<=", "threshold": threshold}, text


def _decision(node: Node, search: Search, naming: Naming) -> Decision:
    ranking, chosen = search.ranking(), search.best[0]
    tied = dict.fromkeys(ranking.ties_with(chosen))
    others = [place for place in range(len(search.gains)) if place not in tied]
    decision: Decision = {
        "node": node.id,
        **place_of(search, chosen, naming),
        "ties": [place_of(search, place, naming) for place in tied if place != chosen],
        "runnerUp": None,
    }
    if others:
        second = place_of(search, ranking.best(others)[0], naming)
        decision["runnerUp"] = {**second, "margin": decision["gain"] - second["gain"]}
    return decision
