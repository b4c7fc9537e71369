"""The parts of a reply that front ends opt into: probes, a surface and an explanation."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any

from trees_service.protocol import limits
from trees_service.protocol.errors import LimitExceeded

if TYPE_CHECKING:
    from trees_service.exact.contract.question import Question
    from trees_service.exact.contract.replies import Views
    from trees_service.exact.engine.node import Node
    from trees_service.exact.views.combination import Combination
    from trees_service.exact.views.regions import FlatTrees


def add_views(
    reply: Views,
    question: Question,
    trees: Sequence[tuple[str, Node]],
    combination: Combination | None = None,
    grown: Node | None = None,
) -> None:
    """Add what the question asks for. Each tree comes with its id.

    A pruned tree gives the one that was `grown`, so that both get the same slice.
    """
    request, roots = question.request, [root for _, root in trees]
    if request.probes is not None or request.surface is not None:
        from trees_service.exact.views.regions import FlatTrees  # loads NumPy

        predictor = FlatTrees(question, roots, combination)
        if request.probes is not None:
            reply["probes"] = predictor.probes(request.probes)  # validation has made it a matrix
        if request.surface is not None:
            _add_surface(reply, question, predictor, [grown] if grown else roots)
    if request.explain:
        from trees_service.exact.views.explanation import explain

        naming = question.naming
        if combination and combination.kind in ("sum", "logOdds"):
            what = "residual" if combination.kind == "sum" else "log-odds step"
            naming = naming._replace(
                target=naming.target and f"{naming.target} {what}", classes=None
            )
        reply["explanation"] = explain(trees, naming, question.points)


def _add_surface(reply: Views, question: Question, predictor: FlatTrees, roots: list[Node]) -> None:
    asked = question.request.surface
    if asked == "auto":
        features, at = _busiest_slice(roots, question)
    else:
        features, at = asked.features, asked.at or [0.0] * len(question.level_counts)
    edges = predictor.edges(features, at)
    size = prod(len(own) + 1 for own in edges) * (len(roots) + 2)
    if size <= limits.SURFACE_VALUES:
        reply["surface"] = predictor.surface(features, at, edges)
        if asked == "auto":
            reply["surface"].update({"features": features, "at": question.cells_of(at)})
    elif asked != "auto":
        raise LimitExceeded(
            f"This surface would hold {size:,} values, and the limit is {limits.SURFACE_VALUES:,}. "
            'Ask for fewer or smaller trees, or for "probes" on a grid.',
            "/surface",
        )


def _busiest_slice(roots: list[Node], question: Question) -> tuple[list[int], list[Any]]:
    """The two features that sort most rows; and the median number, or commonest level, of each."""
    features = range(len(question.level_counts))
    sorted_rows = [0 for _ in features]
    for root in roots:
        for node in root.walk():
            if node.split:
                sorted_rows[node.split.feature] += node.stats["n"]
    busiest = sorted(features, key=lambda feature: -sorted_rows[feature])[:2]
    columns = [sorted(point[feature] for point in question.points) or [0.0] for feature in features]
    return sorted(busiest), [
        max(range(levels), key=column.count) if levels else column[len(column) // 2]
        for column, levels in zip(columns, question.level_counts)
    ]
