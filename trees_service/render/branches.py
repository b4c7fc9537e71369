"""Any tree with its words and numbers settled, so that text and pictures agree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self


class Fork(NamedTuple):
    name: str  # of the feature
    tests: tuple[str, str]  # for each side, such as "<= 2.5"
    gain: float
    weighted: float  # the sides' impurity


@dataclass(frozen=True)
class Branch:
    id: str
    rows: int
    counts: list[int] | None
    impurity: float
    value: str
    label: int | None  # the place of the class that it predicts
    stop: str  # why a leaf is one
    fork: Fork | None
    children: tuple[Self, ...]
    probed: bool  # whether the request's probe passes through

    def walk(self) -> Iterator[Self]:
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self) -> list[Self]:
        return [branch for branch in self.walk() if not branch.children]

    def depth(self) -> int:
        return max((1 + child.depth() for child in self.children), default=0)


class Part(NamedTuple):
    """The top of a subtree, narrow enough for a page."""

    root: Branch
    opened: set[str]  # the ids of the splits whose children are drawn


def parts(root: Branch, most_columns: int) -> Iterator[Part]:
    """Each part opens the splits nearest its top; those that it leaves shut start later parts."""
    waiting, opened = [root], set[str]()
    while len(opened) + 1 < most_columns and (splits := [b for b in waiting if b.children]):
        opened.add(splits[0].id)
        waiting = [*splits[1:], *splits[0].children]
    yield Part(root, opened)
    for branch in root.walk():
        if branch.children and any(branch is other for other in waiting):
            yield from parts(branch, most_columns)
