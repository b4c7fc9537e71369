"""Any tree with its words and numbers settled, so that both engines and both formats agree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from typing import NamedTuple

from trees_service.exact.contract.naming import level_test
from trees_service.protocol.call import Json
from trees_service.render.wording import counted, shortened

MOST_LEAVES = 64  # of a tree that is drawn


class Edge(NamedTuple):
    """What sends a row down one branch, without the feature's name."""

    op: str  # such as "<=" or "in"; empty if the cells that are not missing all go one way
    operands: Sequence[str] = ()  # a threshold, or levels
    takes_missing: bool = False

    def plain(self, most_levels: int = 32) -> str:
        """For the cells that are not missing."""
        if self.op != "in":
            return " ".join([self.op, *self.operands])
        more = len(self.operands) - most_levels
        return level_test([*self.operands[:most_levels], *[f"and {more:,} more"] * (more > 0)])

    def text(self, most_levels: int = 32) -> str:
        if self.op:
            return self.plain(most_levels) + " or missing" * self.takes_missing
        return "is missing" if self.takes_missing else "is not missing"


class Fork(NamedTuple):
    name: str  # of the feature
    edges: Sequence[Edge]
    gain: float
    weighted: float  # the branches' impurity

    def levels(self) -> list[str]:
        return [level for edge in self.edges if edge.op in ("in", "=") for level in edge.operands]

    def tests(self, most_levels: int = 4, width: int = 32) -> list[str]:
        """Each edge in brief. Levels that differ still do."""
        brief = dict(zip(self.levels(), shortened(self.levels(), width)))
        return [
            edge._replace(operands=[brief.get(one, one) for one in edge.operands]).text(most_levels)
            for edge in self.edges
        ]


@dataclass(frozen=True)
class Branch:
    id: str  # root, then L, R or a dot and a number for each step down
    rows: int
    counts: Sequence[float] | None  # each class's rows, or their weight
    spread: tuple[float, float] | None  # of numeric targets: their mean and standard deviation
    impurity: float
    value: str
    label: int | None  # the place of the class that it predicts
    fork: Fork | None
    children: tuple[Branch, ...]
    node: Json  # as the reply has it
    stop: str = ""  # why a leaf is one
    drawn: Sequence[str] = ()  # the features that it searched, if it drew only some
    probed: bool = False  # whether the request's probe passes through
    hidden: int = 0  # the leaves below it, if its split is not shown
    weight: float | None = None  # of its rows, if they do not count alike

    @property
    def size(self) -> float:
        """What it counts for beside other nodes."""
        return self.rows if self.weight is None else self.weight

    def walk(self) -> Iterator[Branch]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list[Branch]:
        return [branch for branch in self.walk() if not branch.children]

    def leaf_count(self) -> int:
        return sum(leaf.hidden or 1 for leaf in self.leaves())

    def depth(self) -> int:
        return max((1 + child.depth() for child in self.children), default=0)

    def share(self) -> float | None:
        """Of the class that it predicts."""
        if not (self.rows and self.counts and self.label is not None):
            return None
        return self.counts[self.label] / sum(self.counts)

    def ending(self) -> str:
        return f"{counted(self.hidden, 'leaf', 'leaves')} below" if self.hidden else self.stop


def trimmed(root: Branch, most_leaves: int = MOST_LEAVES) -> Branch:
    """Of a large tree, the probe's path and the splits that gain most."""
    opened, leaves, waiting = set[str](), 1, [(0.0, root.id, root)]
    while waiting:
        branch = heappop(waiting)[2]
        if branch.probed or leaves + len(branch.children) - 1 <= most_leaves:
            opened.add(branch.id)
            leaves += len(branch.children) - 1
            for child in branch.children:
                if child.fork:
                    heappush(waiting, (-child.size * child.fork.gain, child.id, child))

    def kept(branch: Branch) -> Branch:
        if branch.fork and branch.id not in opened:
            return replace(branch, fork=None, children=(), hidden=branch.leaf_count())
        return replace(branch, children=tuple(map(kept, branch.children)))

    return kept(root)


class Subtree(NamedTuple):
    """The top of a subtree, narrow enough for a page."""

    root: Branch
    opened: set[str]  # the ids of the splits whose children are drawn
    columns: int  # more than fit only if the root alone has that many branches


def subtrees(root: Branch, most_columns: int) -> Iterator[Subtree]:
    """Each part opens the splits nearest its top; those that it leaves shut start later parts."""
    opened, shut, columns, reached = set[str](), set[str](), 1, [root]
    for branch in reached:
        if not branch.children:
            continue
        if branch is root or columns + len(branch.children) - 1 <= most_columns:
            opened.add(branch.id)
            columns += len(branch.children) - 1
            reached += branch.children
        else:
            shut.add(branch.id)
    yield Subtree(root, opened, columns)
    for branch in root.walk():
        if branch.id in shut:
            yield from subtrees(branch, most_columns)
