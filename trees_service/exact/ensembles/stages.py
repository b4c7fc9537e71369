"""A stage of a boosted model: what its tree is fitted to, and the stage that follows that tree."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

from trees_service.exact.engine.tree import Tree, grow

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Settings
    from trees_service.exact.engine.criterion import Criterion
    from trees_service.exact.engine.node import Node
    from trees_service.exact.engine.rows import Rows
    from trees_service.exact.engine.setup import RuleMaker

Leaves = Sequence[tuple[int, Any]]  # each leaf's rows, and its class or its unrounded value


class EnsembleState(ABC):
    """It never changes, so the grader can follow several trees from one stage."""

    is_last = False  # whether no further tree can be fitted

    @cached_property
    def criterion(self) -> Criterion:
        """It holds the rows' targets and weights."""
        return self._criterion()

    @abstractmethod
    def _criterion(self) -> Criterion: ...

    @abstractmethod
    def after(self, leaves: Leaves) -> Self:
        """The next stage, if the tree has these leaves. They may be a student's."""

    def value_of(self, leaf: Node) -> Any:
        return leaf.stats["value"]

    def after_tree(self, root: Node) -> Self:
        leaves = (leaf for leaf in root.leaves() if leaf.subset)
        return self.after([(leaf.subset, self.value_of(leaf)) for leaf in leaves])


S = TypeVar("S", bound=EnsembleState)


def staged(
    stage: S, count: int, rows: Rows, settings: Settings, make_rule: RuleMaker
) -> Iterator[tuple[S, Tree, S]]:
    """Each stage, its tree, and the stage after it."""
    for _ in range(count):
        tree = Tree(make_rule(rows, settings, stage.criterion))
        grow([tree])
        yield stage, tree, (stage := stage.after_tree(tree.root))
        if stage.is_last:
            break
