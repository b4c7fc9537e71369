"""Growing our trees along another program's choices, where rounding may have made those."""

from itertools import count
from typing import Any

from trees_service.exact.contract import reasons
from trees_service.exact.contract.question import Settings
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.exact.engine.criterion import Criterion
from trees_service.exact.engine.node import Node
from trees_service.exact.engine.rows import Rows
from trees_service.exact.engine.search import Search


class Follower:
    """Makes the choice rule of each tree in turn. The program's `reply` may be of any shape."""

    def __init__(self, reply: Any) -> None:
        self._reply, self._numbers = reply, count()

    def __call__(self, rows: Rows, settings: Settings, criterion: Criterion) -> ChoiceRule:
        number, reply = next(self._numbers), self._reply
        rule = _FollowingRule(rows, settings, criterion)
        rule.reply = reply
        rule.root = (
            _at(reply, "trees", number, "tree")
            or _at(reply, "stages", number, "tree")
            or _at(reply, "tree")
        )
        return rule


class _FollowingRule(ChoiceRule):
    reply: Any
    root: Any  # of the program's tree

    def _theirs(self, node: Node, key: str) -> Any:
        sides = ("left" if turn == "L" else "right" for turn in node.id.removeprefix("root"))
        return _at(self.root, *sides, key)

    def reason_to_stop(self, node: Node) -> str:
        """Residuals that are truly equal may or may not be equal as floats."""
        truly = node.stats["n"] > 1 and self.criterion.why_pure(node.subset, node.stats, exact=True)
        if truly != reasons.CONSTANT:
            return super().reason_to_stop(node)
        is_seen = self._theirs(node, "reason") == reasons.CONSTANT
        return reasons.CONSTANT if is_seen else self.limit_reached(node)

    def choose(self, node: Node | None, search: Search) -> None:
        super().choose(node, search)
        if not search.best:
            return
        tied = search.ranking().best()
        gains = search.ranking().sign(tied[0]) > 0
        split = self._theirs(node, "split") if node else None
        if not gains:
            search.improves = split is not None
        if split is None and (node is None or (node.depth == 0 and "best" in self.reply)):
            split = _at(self.reply, "best")
        feature, at = _at(split, "feature"), _at(split, "threshold")
        entries = search.cuts[0].entries
        for place in tied if isinstance(at, int | float) else ():
            own, _, lower, upper, _, _ = entries[place]
            if own == feature and lower <= at < upper:
                search.best = [place]
                search.improves |= gains


def _at(value: Any, *steps: str | int) -> Any:
    try:
        for step in steps:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
