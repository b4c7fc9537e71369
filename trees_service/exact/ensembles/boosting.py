"""Squared-error boosting: each stage fits a tree to what the stages before it left over."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from trees_service.exact.contract.numbers import finite
from trees_service.exact.engine import arithmetic
from trees_service.exact.engine.rows import Rows, members
from trees_service.exact.engine.squared_error import SquaredError, half_mean_squared_error
from trees_service.exact.engine.tree import Settings, Tree, grow
from trees_service.exact.views.trace import Tracer

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import BoostingReply, Stage


def boost(
    rows: Rows, targets: list[float], settings: Settings, rate: float, stages: int, full: bool
) -> tuple[BoostingReply, list[Tree]]:
    """The reply, and the trees of its stages."""
    if not targets:
        reason = "Empty data: squared-error loss and baseline are undefined."
        loss: Any = {"value": None, "reason": reason}
        return {"baseline": None, "predictions": [], "stages": [], "loss": loss}, []

    baseline: Any = SquaredError([targets]).stats_of(rows.everything)["mean"]
    before = [baseline] * len(targets)
    tracer = Tracer(rows.ids, full)
    trees: list[Tree] = []
    records: list[Stage] = []
    for stage in range(1, stages + 1):
        residuals = [y - guess for y, guess in zip(targets, before)]
        _check(residuals, "Negative per-example gradient")
        tree = Tree(rows, settings, SquaredError([residuals]))
        tree.exact_targets = _exact_residuals(targets, trees[-1] if trees else None, rate)
        grow([tree])
        fitted: list[Any] = [tree.root.leaf_for(point).stats["value"] for point in rows.points]
        after = [guess + rate * step for guess, step in zip(before, fitted)]
        _check(after, "Boosted prediction")
        records.append(
            {
                "stage": stage,
                "before": before,
                "residuals": residuals,
                "tree": tracer.node(tree, tree.root),
                "fitted": fitted,
                "after": after,
                "lossBefore": half_mean_squared_error(before, targets),
                "lossAfter": half_mean_squared_error(after, targets),
            }
        )
        trees.append(tree)
        before = after
    loss = {"value": half_mean_squared_error(before, targets), "reason": None}
    return {"baseline": baseline, "predictions": before, "stages": records, "loss": loss}, trees


def _exact_residuals(
    targets: list[float], previous: Tree | None, rate: float
) -> Callable[[], list[int]]:
    """A function for the residuals that a hand calculation would have, up to scale and shift."""

    def compute() -> list[int]:
        if previous is None:
            return arithmetic.whole_numbers(targets)
        leaves = [members(node.subset) for node in previous.root.walk() if not node.children]
        return arithmetic.boosted_residuals(previous.exact_gains().targets, leaves, rate)

    return compute


def _check(values: list[float], name: str) -> None:
    finite(max(map(abs, values)), name)
