"""Refusing, before any work, a question by columns that would take long or overfill a frame.

Both figures are worked out for the largest trees that the settings allow.
"""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from trees_service.exact.contract.question import Question
from trees_service.protocol import limits
from trees_service.protocol.errors import LimitExceeded

# Work is counted in steps. A step sums one statistic over one side of a cut, or adds one row to
# such sums.
_STEPS_PER_RECORD = 40  # for a side that is measured and written
_PROBES_PER_STEP = 5  # at each depth of each tree
# The sizes of a reply's parts in bytes, without ids and levels.
_FIGURE, _STATS, _SPLIT, _NODE, _ROW = 22, 70, 250, 200, 250
_ENVELOPE = 4096


class Offer(NamedTuple):
    """The most that one feature offers to the nodes of one depth."""

    cuts: float
    sides: float
    shown: float  # the cuts that become candidates


def check_budget(question: Question) -> None:
    trees = question.tree_count()
    if (share := trees * work_per_tree(question) / limits.NAMED_WORK) > 1:
        problem = f"This could take {share:.1f} times as much work as is allowed."
        fewer = ", fewer trees" * (trees > 1)
        raise LimitExceeded(
            problem, advice=f"Give a smaller {{maxDepth}}{fewer}, or fewer {{features}}."
        )
    if question.operation != "split" and (size := reply_bytes(question)) > limits.FRAME_BYTES:
        problem = (
            f"The reply could take {size / limits.MIB:,.0f} MiB, and a frame holds "
            f"{limits.FRAME_BYTES // limits.MIB} MiB."
        )
        brief = 'Set {trace} to "compact", or give' if question.request.trace == "full" else "Give"
        advice = f"{brief} a smaller {{maxDepth}} or fewer {{features}}."
        raise LimitExceeded(problem, advice=advice)


def work_per_tree(question: Question) -> float:
    settings, rows, probes = question.settings, len(question.ids), question.request.probes
    statistics = max(question.classes, 2) + (settings.criterion in ("entropy", "gainRatio"))
    work = 0.0
    for _, offers in _depths(question, 1 if question.operation == "split" else settings.max_depth):
        steps = [
            statistics * (sides + rows) + _STEPS_PER_RECORD * sides * shown / max(cuts, 1)
            for cuts, sides, shown in offers
        ]
        work += _most_searched(steps, question)
        work += 0 if probes is None else len(probes) / _PROBES_PER_STEP
    # Weights and residuals are long fractions, whose sums cost about twice as much.
    is_long = question.operation in ("boosting", "adaboost") or question.weights is not None
    return work * (1 + is_long)


def reply_bytes(question: Question) -> float:
    request, settings, rows = question.request, question.settings, len(question.ids)
    own_ids = _size(question.ids)
    ids = _size([f"draw{rows}"] * rows) if question.operation == "bagging" else own_ids
    # A record has four long figures. Boosting adds G, H and the similarity, with their long keys.
    figures = 9 if question.operation == "boosting" else 4
    figures += (1 + question.classes) * (
        question.operation == "adaboost" or question.weights is not None
    )
    stats = _STATS + _FIGURE * figures + 4 * question.classes
    empty = stats - _FIGURE * figures // 2
    levels = [_size(own) + 2 * len(own or ()) for own in question.naming.levels or ()]
    names = _size(question.naming.features) + (_FIGURE + 4) * len(levels)

    def written(feature: int, splits: float, sides: float) -> float:
        """So many split records with so many sides that have rows, but without their ids."""
        branches = splits * question.level_counts[feature] * settings.multiway
        return (
            splits * (_SPLIT + levels[feature] + stats)
            + sides * stats
            + max(branches - sides, 0) * empty
        )

    tree, candidates, ((_, at_one_node),) = 0.0, [], _depths(question, 1)
    for nodes, offers in _depths(question, settings.max_depth):
        # The nodes of a depth share out the rows, and each candidate lists its node's.
        sizes = [
            written(feature, shown, sides * shown / max(cuts, 1)) + ids * alone.shown
            for feature, ((cuts, sides, shown), alone) in enumerate(zip(offers, at_one_node))
        ]
        candidates.append(_most_searched(sizes, question) * (request.trace == "full"))
        ways = max(2, *question.level_counts) if settings.multiway else 2
        taken = max(
            written(feature, nodes, min(nodes * ways, rows)) for feature in range(len(offers))
        )
        tree += (
            candidates[-1] + taken + nodes * (ways * (_NODE + stats) + names) + 2 * ids + own_ids
        )
        if request.explain:  # a rule for each leaf, and each tie
            conditions = min(settings.max_depth, 2 * len(levels)) * (_NODE + 2 * max(levels))
            tree += nodes * (ways - 1) * conditions
            tree += sum(offer.shown * (3 * _FIGURE + own) for offer, own in zip(offers, levels))
    tree += rows * _ROW + ids + own_ids
    if question.operation == "bagging":
        tree += _size(question.records()) + 3 * own_ids
    copies = question.tree_count()
    if question.operation == "tree":
        copies += request.alpha is not None or request.prune_to is not None
        tree += candidates[0] * len(levels) / (settings.drawn_features or len(levels))
    return _ENVELOPE + copies * tree + rows * _ROW + 2 * own_ids + sum(levels) + names


def _size(value: object) -> int:
    return len(orjson.dumps(value))


def _most_searched(costs: list[float], question: Question) -> float:
    """The total for the costliest features that a node could draw."""
    return sum(sorted(costs)[-question.settings.drawn_features :])


def _depths(question: Question, depth: int) -> Iterator[tuple[float, list[Offer]]]:
    """For each depth, the most nodes that can be searched there, and what each feature offers."""
    settings, rows, level_counts = question.settings, len(question.ids), question.level_counts
    distinct = [len(set(column)) for column in zip(*question.points)]
    ways = max(2, *level_counts) if settings.multiway else 2
    if settings.multiway and all(level_counts):
        depth = min(depth, len(level_counts) + 1)
    left: float = max(rows // settings.min_leaf - 1, 1)  # a tree has fewer splits than leaves
    for level in range(depth := max(min(depth, int(left)), 1)):
        # Spread evenly, the splits reach the greatest depth, which costs most.
        nodes = max(min(ways**level, left / (depth - level)), 1)
        left -= nodes
        offers = []
        for levels, values in zip(level_counts, distinct):
            if not levels:
                sides = 2 * (cuts := min(rows - 1, nodes * (values - 1)))
            elif settings.multiway:
                cuts, sides = nodes, min(nodes * levels, rows)
            else:
                sides = 2 * (cuts := min(nodes, rows / levels) * (2 ** (levels - 1) - 1))
            offers.append(
                Offer(cuts, sides, cuts if settings.keeps_every_cut else min(cuts, nodes))
            )
        yield nodes, offers
