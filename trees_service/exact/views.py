"""The parts of a reply that front ends opt into: probes, a surface and an explanation."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trees_service.exact.extras import Extras
    from trees_service.exact.replies import Views
    from trees_service.exact.tree import Node, Settings, Tree


def add_views(
    reply: Views,
    request: Extras,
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
        from trees_service.exact import regions  # loads NumPy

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
        if request.surface is not None:
            at = request.surface.at or [0.0] * settings.dimensions
            reply["surface"] = predictor.surface(request.surface.features, at)
    if request.explain:
        from trees_service.exact.explanation import explain

        names = request.feature_names or [f"x{index}" for index in range(settings.dimensions)]
        reply["explanation"] = explain(trees, names)
