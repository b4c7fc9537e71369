"""What a request may cost, checked before any tree is grown."""

from collections.abc import Iterable
from typing import NamedTuple

from trees_service.protocol import limits
from trees_service.protocol.errors import LimitExceeded
from trees_service.table.contract.specs import BaseSpec, BoostingSpec, ForestSpec, Size, TreeSpec

PRUNING_FOLDS = 5

_ROUTING = 3  # moving a row down a level takes as long as searching this many features
_SEARCH = 500  # searching a level's bins takes as long as counting this many rows
_LAYER_STEP = 10  # for each row, output and member
_FEWEST_ROUNDS = 100
_WORK = "steps of work (about rows × features × classes × depth × trees)"


def tree_work(spec: BaseSpec, size: Size) -> int:
    """Of growing one tree, in steps of about a nanosecond."""
    searched = size.features if isinstance(spec, TreeSpec) else min(spec.features, size.features)
    return max(spec.max_depth, 1) * (size.rows + _SEARCH) * (searched * size.outputs + _ROUTING)


def most_rounds(spec: BoostingSpec, size: Size) -> int:
    """Boosting that finds its own length keeps to a tenth of the work limit, if it can."""
    if spec.rounds is not None:
        return spec.rounds
    affordable = limits.TABLE_WORK // 10 // (spec.folds * tree_work(spec, size))
    return max(min(affordable, limits.TABLE_TREES), _FEWEST_ROUNDS)


def trees_grown(spec: BaseSpec, size: Size) -> int:
    """At most."""
    if isinstance(spec, BoostingSpec):
        return most_rounds(spec, size) * (spec.folds or 1)
    return spec.trees if isinstance(spec, ForestSpec) else 1 + PRUNING_FOLDS * spec.prune


def check_work(
    specs: Iterable[BaseSpec], size: Size, layer_steps: int = 0, repeats: int = 1
) -> None:
    """Refuse to fit all these models if it is too much work. Layer steps count for each member."""
    work = sum(trees_grown(spec, size) * tree_work(spec, size) for spec in specs)
    work += layer_steps * size.rows * size.outputs * _LAYER_STEP
    refuse_over(work * repeats, limits.TABLE_WORK, _WORK)


class Footprint(NamedTuple):
    """Of some trees."""

    nodes: int
    level_bins: int  # in all their sets of levels

    def bytes(self, size: Size, stored: bool) -> int:
        """When `stored`; or else in memory, which is a little more."""
        if stored:
            return self.nodes * size.node_bytes + self.level_bins // 6 + 1
        return self.nodes * (34 + 8 * size.outputs) + self.level_bins


def refuse_over(amount: int, limit: int, things: str) -> None:
    if amount > limit:
        raise LimitExceeded(
            f"This could take {amount:,} {things}; the limit is {limit:,}. "
            "Ask for fewer or smaller trees, or use fewer rows."
        )
