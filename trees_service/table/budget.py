"""What a request may cost, checked before any tree is grown; and progress through that work."""

from collections.abc import Iterable

from trees_service.protocol import limits
from trees_service.protocol.call import Progress
from trees_service.protocol.errors import LimitExceeded
from trees_service.table.learning.binned import Binned
from trees_service.table.specs import BaseSpec, BoostingSpec, ForestSpec

# A level of a boosted tree takes as long as this many entries, however few rows it has.
_LEVEL_OVERHEAD = 30_000
_ROUTING = 3  # moving a row down a level takes as long as searching this many features


def tree_count(spec: BaseSpec) -> int:
    if isinstance(spec, BoostingSpec):
        return spec.rounds
    return spec.trees if isinstance(spec, ForestSpec) else 1


def check_work(table: Binned, specs: Iterable[BaseSpec]) -> None:
    """Refuse to fit all these models if it is too much work."""
    work = 0
    for spec in specs:
        searched = (
            min(spec.features, table.features) if isinstance(spec, ForestSpec) else table.features
        )
        entries = table.rows * (searched + _ROUTING)
        overhead = 100 if isinstance(spec, ForestSpec) else _LEVEL_OVERHEAD
        work += tree_count(spec) * max(spec.max_depth, 1) * (entries + overhead)
    refuse_over(work, limits.TABLE_WORK, "steps of work (about rows × features × depth × trees)")


def check_nodes(rows: int, specs: Iterable[BaseSpec]) -> None:
    """Refuse to keep these models' trees if they might not fit in memory."""
    leaves = sum(tree_count(s) * max(1, min(2**s.max_depth, rows // s.min_leaf)) for s in specs)
    refuse_over(2 * leaves, limits.TABLE_NODES, "nodes in the fitted model")


def refuse_over(amount: int, limit: int, things: str) -> None:
    if amount > limit:
        raise LimitExceeded(
            f"This could take {amount:,} {things}; the limit is {limit:,}. "
            "Ask for fewer or smaller trees, or use fewer rows."
        )


class Steps:
    """Counts finished steps, and reports at most a hundred times."""

    def __init__(self, report: Progress | None, total: int) -> None:
        self._report, self._total, self._done = report, total, 0

    def advance(self, count: int = 1) -> None:
        before, self._done = self._done, self._done + count
        if self._report and self._done * 100 // self._total > before * 100 // self._total:
            self._report(self._done, self._total)
