"""Refusing, before any work, a question by columns that would take long or overfill a frame.

Both figures are worked out for the largest trees that the settings allow.
"""

from collections.abc import Iterator

import orjson

from trees_service.exact.contract.question import Question
from trees_service.protocol import limits
from trees_service.protocol.errors import LimitExceeded

# Work is counted in steps. One is a sum of one statistic over one side of a cut, or a row's share
# of such sums, and takes about a fifth of a microsecond.
_STEPS_PER_RECORD = 40  # of a side that is measured and written
_STATS_BYTES, _FIGURE_BYTES, _RECORD_BYTES, _ROW_BYTES = 200, 25, 300, 250


def check_budget(operation: str, question: Question) -> None:
    request, settings, rows = question.request, question.settings, len(question.ids)
    trees = getattr(request, "count" if operation == "bagging" else "stages", 1)
    trees = int(trees) if operation not in ("tree", "split") else 1
    statistics = max(question.classes, 2) + (settings.criterion in ("entropy", "gainRatio"))
    ids = ["draw500"] * rows if operation == "bagging" else question.ids
    id_bytes = len(orjson.dumps(ids))
    stats_bytes = _STATS_BYTES + question.classes * (_FIGURE_BYTES if question.weights else 3)
    features = [
        (
            levels,
            len({point[feature] for point in question.points}),
            _level_bytes(question, feature),
        )
        for feature, levels in enumerate(question.level_counts)
    ]
    work = size = 0.0
    for nodes in _searched_nodes(question, 1 if operation == "split" else settings.max_depth):
        costs = []
        for levels, distinct, level_bytes in features:
            cuts, sides = _cuts_and_sides(nodes, rows, levels, distinct, settings.multiway)
            shown = cuts if settings.keeps_every_cut else min(cuts, nodes)
            shown_sides, ways = sides * shown / max(cuts, 1), levels if settings.multiway else 0
            steps = statistics * (sides + rows) + _STEPS_PER_RECORD * shown_sides
            record = _RECORD_BYTES + level_bytes + stats_bytes * (1 + max(ways, 2))
            # The nodes of one depth share out the rows, but one of them may have nearly all.
            most_at_node = _cuts_and_sides(1, rows, levels, distinct, settings.multiway)[0]
            listed = id_bytes * (most_at_node if settings.keeps_every_cut else 1)
            costs.append((steps, shown * record + listed, nodes * record))
        searched = sorted(costs)[-settings.drawn_features :]
        work += sum(steps for steps, _, _ in searched)
        if request.trace == "full":
            size += sum(sorted(cost[1] for cost in costs)[-settings.drawn_features :])
        # Each split is written once more, with its children and every row's ids.
        size += 3 * max(cost[2] for cost in costs) + 3 * len(orjson.dumps(question.ids))
    copies = 3 if operation == "tree" else trees  # the root's candidates; a pruned tree
    probes = 0 if request.probes is None else len(request.probes)
    work = trees * (work + probes * min(settings.max_depth, rows) / 5)
    size = copies * size + trees * (
        rows * _ROW_BYTES + len(orjson.dumps(question.records())) + 4 * id_bytes
    )
    if work > limits.NAMED_WORK:
        problem = f"This could take {work / limits.NAMED_WORK:.1f} times the most work allowed."
        fewer = ", fewer trees" * (trees > 1)
        advice = f"Give a smaller {{maxDepth}}{fewer}, or fewer {{features}}."
        raise LimitExceeded(problem, advice=advice)
    if size > limits.FRAME_BYTES and operation != "split":
        problem = (
            f"The reply could take {size / limits.MIB:,.0f} MiB, and a frame holds "
            f"{limits.FRAME_BYTES // limits.MIB} MiB."
        )
        brief = 'Set {trace} to "compact", or give' if request.trace == "full" else "Give"
        raise LimitExceeded(
            problem, advice=f"{brief} a smaller {{maxDepth}} or fewer {{features}}."
        )


def _level_bytes(question: Question, feature: int) -> int:
    return (
        len(orjson.dumps((question.naming.levels or [])[feature]))
        + 2 * question.level_counts[feature]
    )


def _searched_nodes(question: Question, depth: int) -> Iterator[float]:
    """At each depth, the most that there can be. A whole tree has fewer splits than rows."""
    settings, rows = question.settings, len(question.ids)
    ways = max(2, *question.level_counts) if settings.multiway else 2
    if settings.multiway and all(question.level_counts):
        depth = min(depth, len(question.level_counts) + 1)
    left: float = max(rows // settings.min_leaf - 1, 1)
    for level in range(max(min(depth, int(left)), 1)):
        # Spread evenly, they reach the greatest depth, which costs most.
        nodes = min(ways**level, left / max(depth - level, 1)) if level else 1
        left -= nodes
        yield max(nodes, 1)


def _cuts_and_sides(
    nodes: float, rows: int, levels: int, distinct: int, multiway: bool
) -> tuple[float, float]:
    """The most that one feature offers in so many nodes, which share out the rows."""
    if not levels:
        cuts = min(rows - 1, nodes * (distinct - 1))
    elif multiway:
        return nodes, min(nodes * levels, rows)
    else:
        cuts = min(nodes, rows / levels) * (2 ** (levels - 1) - 1)
    return cuts, 2 * cuts
