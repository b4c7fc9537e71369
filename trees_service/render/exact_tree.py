"""A small model's tree as branches."""

from collections.abc import Iterator

from trees_service.exact.contract import reasons
from trees_service.protocol.call import Json
from trees_service.render.branches import Branch, Fork
from trees_service.render.dataset import ExactDataset, Point
from trees_service.render.wording import distinctly

_STOPS = {
    reasons.SPLIT: "",
    reasons.PURE: "pure",
    reasons.CONSTANT: "pure",
    reasons.DEPTH: "depth limit",
    reasons.TOO_FEW_ROWS: "too few rows",
    reasons.NO_GAIN: "no split gains",
    reasons.COLLAPSED: "pruned",
    reasons.EMPTY: "no rows",
    reasons.EMPTY_BRANCH: "no rows: as its parent",
    reasons.LEAF_LIMIT: "leaf limit",
    reasons.SMALL_GAIN: "gain below minGain",
}


def branches_of(record: Json) -> list[Json]:
    """The children of a node, or the statistics of a split's branches."""
    return record.get("children") or [record[side] for side in ("left", "right") if record[side]]


def _nodes(node: Json) -> Iterator[Json]:
    yield node
    for child in branches_of(node):
        yield from _nodes(child)


def root_branch(root: Json, dataset: ExactDataset, probe_leaf: str = "") -> Branch:
    value = distinctly(node["stats"]["value"] for node in _nodes(root) if not node["split"])

    def branch(node: Json) -> Branch:
        split, stats, fork = node["split"], node["stats"], None
        children = tuple(map(branch, branches_of(node)))
        if split:
            name = dataset.names[split["feature"]]
            fork = Fork(name, dataset.edges(split), split["gain"], after_split(split))
        is_drawn = bool(dataset.question.settings.drawn_features)
        reason: str = node["reason"]
        stop = _STOPS.get(reason, reason)
        return Branch(
            node["id"],
            stats["n"],
            stats["counts"],
            None if stats["mean"] is None else (stats["mean"], stats["impurity"] ** 0.5),
            impurity_of(stats),
            dataset.label(stats["value"], value),
            stats["value"] if stats["counts"] else None,
            fork,
            children,
            node,
            "no drawn feature gains" if is_drawn and reason == reasons.NO_GAIN else stop,
            [dataset.names[feature] for feature in node["features"] if is_drawn],
            node["id"] == probe_leaf or any(child.probed for child in children),
        )

    return branch(root)


def impurity_of(stats: Json) -> float:
    """What a split's gain is worked out from. For Newton's gain that is the similarity."""
    figure: float = stats["similarity" if "similarity" in stats else "impurity"]
    return figure


def after_split(split: Json) -> float:
    """The same figure, over a split's branches."""
    if "similarity" in split["parent"]:
        return sum(map(impurity_of, branches_of(split)))
    weighted: float = split["weighted"]
    return weighted


def weight_of(stats: Json) -> float:
    weight: float = stats["weight" if "weight" in stats else "n"]
    return weight


def points_at(branch: Branch, dataset: ExactDataset) -> list[Point]:
    own = set(branch.node["rowIds"])
    return [point for point in dataset.points if point.id in own]
