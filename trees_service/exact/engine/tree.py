"""Growing trees: when a node stops, which features it may use, and where it splits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from trees_service.exact.contract import reasons
from trees_service.exact.engine.criterion import Criterion, LabelCriterion
from trees_service.exact.engine.rows import Rows, members, threshold
from trees_service.exact.engine.search import Search, measure_all
from trees_service.protocol import lcg
from trees_service.protocol.errors import NumericOverflow

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Stats
    from trees_service.exact.engine.arithmetic import ExactGains


class Guide(Protocol):
    """Overrules the choices that rounding could make either way."""

    def sees_constant(self, tree: Tree, node: Node) -> bool | None:
        """None if the node's targets truly vary."""

    def choose(self, tree: Tree, node: Node | None, search: Search) -> None: ...


class Settings:
    """The options that shape a tree."""

    def __init__(
        self,
        criterion_name: str,
        dimensions: int,
        max_depth: int,
        min_leaf: int,
        mtry: int,
        exact: bool,
    ) -> None:
        self.criterion_name = criterion_name
        self.classifies = criterion_name != "sse"
        self.dimensions = dimensions
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.drawn_features = mtry if mtry < dimensions else 0
        self.exact = exact  # whether gains are compared in exact arithmetic
        self.guide: Guide | None = None


class Node:
    """A subset of rows. It is a leaf unless it has `children`, left then right."""

    __slots__ = (
        "children",
        "depth",
        "feature",
        "id",
        "reason",
        "search",
        "stats",
        "subset",
        "threshold",
    )

    def __init__(self, node_id: str, depth: int, subset: int, stats: Stats) -> None:
        self.id = node_id
        self.depth = depth
        self.subset = subset
        self.stats = stats
        self.reason = ""
        self.search: Search | None = None
        self.children: tuple[Node, ...] = ()
        self.feature = 0
        self.threshold = 0.0

    def walk(self) -> Iterator[Node]:
        """This node and all below it, parents first and left before right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    def leaf_for(self, point: Sequence[float]) -> Node:
        node = self
        while node.children:
            node = node.children[point[node.feature] > node.threshold]
        return node


class Tree:
    """One tree and what it is grown from. `number` picks its targets in the criterion."""

    def __init__(
        self, rows: Rows, settings: Settings, criterion: Criterion, number: int = 0, seed: int = 0
    ) -> None:
        self.rows = rows
        self.settings = settings
        self.criterion = criterion
        self.number = number
        self.root: Node
        # Boosting's targets are rounded residuals; this gives them unrounded, as whole numbers.
        self.exact_targets: Callable[[], list[int]] | None = None
        self._state = seed
        self._exact_gains: ExactGains | None = None
        self._waiting: list[Node] = []
        self._overflows: list[tuple[str, NumericOverflow]] = []

    def exact_gains(self) -> ExactGains:
        """Exact arithmetic on this tree's targets."""
        if self._exact_gains is None:
            from trees_service.exact.engine.arithmetic import ExactGains, whole_numbers

            given = self.criterion.targets[self.number]
            targets = self.exact_targets() if self.exact_targets else whole_numbers(given)
            self._exact_gains = ExactGains(self.settings.criterion_name, targets)
        return self._exact_gains

    def root_search(self) -> Search:
        """The root's search over all features, even if the root drew fewer or never looked."""
        search, dimensions = self.root.search, self.settings.dimensions
        if search is None or len(search.features) < dimensions:
            search = Search(self.rows, self.root.subset, self.root.stats, range(dimensions))
            measure_all(self.criterion, [(self.number, search)])
            self._rank(None, search)
        return search

    def plant(self, summaries: list[float], risks: list[float]) -> None:
        """Start from the measurement of all the rows; there is none if there are no rows."""
        try:
            measured = self.criterion.stats([self.rows.everything], summaries, risks)
        except NumericOverflow as error:
            self._overflows.append(("root", error))
        else:
            self.root = Node(
                "root", 0, self.rows.everything, (measured or [self.criterion.stats_of(0)])[0]
            )
            self._waiting = [self.root]

    def next_searches(self) -> list[Node]:
        """The waiting nodes that can be searched now, each with its search set up.

        Features are drawn depth first, so a tree that draws them offers one node at a time.
        """
        ready: list[Node] = []
        while self._waiting and not (ready and self.settings.drawn_features):
            node = self._waiting.pop()
            node.reason = self._reason_to_stop(node)
            if not node.reason:
                features, self._state = draw_features(self.settings, self._state)
                node.search = Search(self.rows, node.subset, node.stats, features)
                ready.append(node)
        return ready

    def settle(self, node: Node, search: Search) -> None:
        """Split a node whose search has been measured, or make it a leaf."""
        try:
            self._rank(node, search)
        except NumericOverflow as error:
            self._overflows.append((node.id, error))
            return
        if search.best is None or not search.improves:
            node.reason = reasons.NO_GAIN
            return
        subset, node.feature, lower, upper = search.cuts[search.best]
        node.threshold = threshold(lower, upper)
        node.reason = reasons.SPLIT
        left, right = search.side_stats(self.criterion, search.best, search.best + 1)
        node.children = (
            Node(node.id + "L", node.depth + 1, subset, left),
            Node(node.id + "R", node.depth + 1, node.subset ^ subset, right),
        )
        self._waiting += node.children[::-1]

    def raise_first_overflow(self) -> None:
        """Report the overflow that depth-first growth would have met first: ids sort that way."""
        if self._overflows:
            raise min(self._overflows, key=lambda overflow: overflow[0])[1]

    def _rank(self, node: Node | None, search: Search) -> None:
        exact_gains = self.exact_gains() if self.settings.exact else None
        search.rank(self.criterion, self.settings.min_leaf, exact_gains)
        if self.settings.guide:
            self.settings.guide.choose(self, node, search)

    def _reason_to_stop(self, node: Node) -> str:
        settings, size = self.settings, node.stats["n"]
        if not size:
            return reasons.EMPTY
        if settings.classifies:
            if not node.stats["risk"]:
                return reasons.PURE
        elif (
            settings.guide and (is_constant := settings.guide.sees_constant(self, node)) is not None
        ):
            if is_constant:
                return reasons.CONSTANT
        elif settings.exact or not node.stats["risk"]:
            targets = (
                self.exact_gains().targets
                if settings.exact
                else self.criterion.targets[self.number]
            )
            if size == 1 or len({targets[row] for row in members(node.subset)}) == 1:
                return reasons.CONSTANT
            if not settings.exact:
                return reasons.UNDERFLOW
        if node.depth >= settings.max_depth:
            return reasons.DEPTH
        return reasons.TOO_FEW_ROWS if size < 2 * settings.min_leaf else ""


def draw_features(settings: Settings, state: int) -> tuple[Sequence[int], int]:
    """All features, or the first few of a Fisher–Yates shuffle; and the next state."""
    pool = list(range(settings.dimensions))
    for place in range(settings.drawn_features):
        state = lcg.step(state)
        pick = place + lcg.below(state, len(pool) - place)
        pool[place], pool[pick] = pool[pick], pool[place]
    return sorted(pool[: settings.drawn_features]) or pool, state


def criterion_for(name: str, targets: list[list[float]]) -> Criterion:
    if name != "sse":
        return LabelCriterion(name, targets)
    from trees_service.exact.engine.squared_error import SquaredError  # loads NumPy

    return SquaredError(targets)


def grow(trees: Sequence[Tree]) -> None:
    """Grow trees that share a criterion and a row count, measuring each round's cuts at once."""
    criterion = trees[0].criterion
    everything = trees[0].rows.everything
    jobs = [(tree.number, [everything]) for tree in trees]
    summaries, risks = criterion.measure(jobs) if everything else ([], [])
    for index, tree in enumerate(trees):
        tree.plant(summaries[index : index + 1], risks[index : index + 1])
    while batch := [
        (tree, node, node.search) for tree in trees for node in tree.next_searches() if node.search
    ]:
        measure_all(criterion, [(tree.number, search) for tree, _, search in batch])
        for tree, node, search in batch:
            tree.settle(node, search)
    for tree in trees:
        tree.raise_first_overflow()
