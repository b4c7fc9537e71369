"""The parts of a reply that front ends opt into: probes, a surface and an explanation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trees_service.exact.contract.replies import Views
    from trees_service.exact.contract.requests import ModelRequest, Row
    from trees_service.exact.engine.tree import Node, Settings, Tree


def add_views(
    reply: Views,
    request: ModelRequest,
    settings: Settings,
    trees: list[tuple[str, Tree, Node]],
    *,
    bagged: bool = False,
    boosted: tuple[float | None, float] | None = None,
) -> None:
    """Add what `request` asks for. Each tree comes with its id and the root to read it from.

    A boosted model gives its baseline and rate.
    """
    if request.probes is not None or request.surface is not None:
        from trees_service.exact.views import regions  # loads NumPy

        combine: regions.Combine | None = None
        if bagged:
            combine = regions.running_vote if settings.classifies else regions.running_mean
        start, rate = boosted or (None, 0.0)
        if boosted:
            combine = regions.running_sum(0.0 if start is None else start, rate)
        roots = [root for _, _, root in trees]
        predictor = regions.Predictor(roots, settings.classifies, combine, start)
        if request.probes is not None:
            points: Any = request.probes  # validation has made it a matrix
            reply["probes"] = predictor.probes(points)
        if request.surface == "auto":
            features, at = _busiest_slice([tree for _, tree, _ in trees], request.rows, settings)
            reply["surface"] = predictor.surface(features, at)
            reply["surface"].update({"features": features, "at": at})
        elif request.surface is not None:
            at = request.surface.at or [0.0] * settings.dimensions
            reply["surface"] = predictor.surface(request.surface.features, at)
    if request.explain:
        from trees_service.exact.contract.naming import Naming
        from trees_service.exact.views.explanation import explain

        target = request.target_name
        target = f"{target} residual" if target and boosted else target
        naming = Naming(request.names(), request.level_names, target, request.class_names)
        reply["explanation"] = explain(trees, naming, [row.x for row in request.rows])


def _busiest_slice(
    trees: list[Tree], rows: list[Row], settings: Settings
) -> tuple[list[int], list[float]]:
    """The two features that sort most rows in the grown trees, and the rows' median point."""
    features = range(settings.dimensions)
    sorted_rows = [0 for _ in features]
    for tree in trees:
        for node in tree.root.walk():
            if node.children:
                sorted_rows[node.feature] += node.stats["n"]
    busiest = sorted(features, key=lambda feature: -sorted_rows[feature])[:2]
    columns = [sorted(row.x[feature] for row in rows) or [0.0] for feature in features]
    return sorted(busiest), [column[len(column) // 2] for column in columns]
