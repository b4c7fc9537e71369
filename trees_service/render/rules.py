"""A tree's leaves as rules."""

from collections.abc import Iterator, Sequence

from trees_service.render.blocks import MOST_ROWS, Row, Table
from trees_service.render.branches import Branch, Edge
from trees_service.render.wording import clipped, percent

_Path = tuple[tuple[str, Edge], ...]  # each step's feature, and the edge that it took


def rules_table(trees: Sequence[tuple[str, Branch]], target: str) -> Table:
    """Each tree comes with its name, which a lone tree leaves empty."""
    has_classes = any(root.counts for _, root in trees)
    rows: list[Row] = [
        [
            f"{name} {leaf.id}".strip(),
            rule,
            leaf.value,
            f"{leaf.rows:,}",
            *[percent(leaf.share())] * has_classes,
        ]
        for name, root in trees
        for leaf, rule in rules(root)
    ]
    head = ["node", "if", clipped(target, 24), "rows", *["share"] * has_classes]
    return Table(head, rows, (0, 1, 2), text_rows=MOST_ROWS)


def rules(branch: Branch, path: _Path = ()) -> Iterator[tuple[Branch, str]]:
    """Each leaf, and the conditions that lead to it."""
    if fork := branch.fork:
        for child, edge in zip(branch.children, fork.edges):
            yield from rules(child, (*path, (fork.name, edge)))
        return
    by_feature: dict[str, list[Edge]] = {}
    for name, edge in path:
        by_feature.setdefault(name, []).append(edge)
    yield branch, " and ".join(map(_condition, by_feature, by_feature.values())) or "always"


def _condition(name: str, edges: list[Edge]) -> str:
    """On one feature. A later test on the same side, or of levels, implies the earlier one."""
    last = edges[-1]
    if last.takes_missing and not last.op:
        return f"{name} is missing"
    bounds = {edge.op[0]: edge.plain() for edge in edges if edge.op}
    tests = sorted(bounds.values(), reverse=True) or ["is not missing"]
    text = " and ".join(f"{name} {test}" for test in tests)
    return f"({text}, or is missing)" if last.takes_missing else text
