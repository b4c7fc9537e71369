"""Growing our trees along another program's choices, where rounding may have made those."""

from typing import Any

from trees_service.exact.contract import reasons
from trees_service.exact.engine.rows import members
from trees_service.exact.engine.search import Search
from trees_service.exact.engine.tree import Node, Tree


class Follower:
    """A `Guide` through a reply, which may be of any shape."""

    def __init__(self, reply: Any) -> None:
        self._reply = reply
        self._stages: list[Tree] = []

    def _theirs(self, tree: Tree, node: Node) -> Any:
        if tree not in self._stages:
            self._stages.append(tree)
        record = (
            _at(self._reply, "trees", tree.number, "tree")
            or _at(self._reply, "stages", self._stages.index(tree), "tree")
            or _at(self._reply, "tree")
        )
        sides = ("left" if turn == "L" else "right" for turn in node.id.removeprefix("root"))
        return _at(record, *sides)

    def sees_constant(self, tree: Tree, node: Node) -> bool | None:
        targets = tree.exact_gains().targets
        if node.stats["n"] == 1 or len({targets[row] for row in members(node.subset)}) > 1:
            return None
        return bool(_at(self._theirs(tree, node), "reason") == reasons.CONSTANT)

    def choose(self, tree: Tree, node: Node | None, search: Search) -> None:
        """Without a `node`, it is the search of the root over all features."""
        if search.best is None:
            return
        merits, unsplit = search.exact_merits(tree.exact_gains())
        split = _at(self._theirs(tree, node), "split") if node else None
        if max(merits) == unsplit:
            search.improves = split is not None
        if split is None and (node is None or (node.depth == 0 and "best" in self._reply)):
            split = _at(self._reply, "best")
        feature, at = _at(split, "feature"), _at(split, "threshold")
        for place, (_, own, lower, upper) in enumerate(search.cuts):
            is_theirs = own == feature and isinstance(at, int | float) and lower <= at < upper
            if is_theirs and merits[place] == max(merits):
                search.best = place
                search.improves |= max(merits) > unsplit


def _at(value: Any, *steps: str | int) -> Any:
    try:
        for step in steps:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
