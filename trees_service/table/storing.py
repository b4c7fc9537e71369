"""Trees to the lists of a stored model, and back again with every index checked."""

from itertools import chain
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest, pointer
from trees_service.table.arrays import Flags, Integers
from trees_service.table.learning.binned import Binned
from trees_service.table.learning.trees import GrownTrees, Trees
from trees_service.table.model_format import StoredMember


def stored_trees(trees: GrownTrees, whole_values: bool) -> list[dict[str, Any]]:
    """Each tree's lists, as arrays. With `whole_values`, votes are written as 0 and 1."""
    size, count = trees.size, len(trees.roots)
    owners = np.concatenate([trees.roots, *(level.trees.repeat(2) for level in trees.levels)])
    # A batch lies level by level; a stable sort keeps that order within each tree.
    order = owners.astype(np.uint16).argsort(kind="stable")
    bounds = np.append(0, np.bincount(owners, minlength=count).cumsum())
    numbers = np.empty(size, np.int64)
    numbers[order] = np.arange(size)
    numbers -= bounds.take(owners)

    indices = np.zeros((4, size), np.int32)
    left, feature, cut, missing_left = indices
    left -= 1
    values = trees.value.astype(np.int8 if whole_values else np.float64)
    for level in trees.levels:
        nodes = level.nodes
        left[nodes], values[nodes] = numbers.take(trees.left.take(nodes)), 0
        feature[nodes], cut[nodes], missing_left[nodes] = (
            level.features,
            level.cuts - 1,
            level.missing_left,
        )
    lists = [*indices.take(order, axis=1), values.take(order)]
    keys = ("left", "feature", "cut", "missingLeft", "value")
    return [
        {key: entries[start:stop] for key, entries in zip(keys, lists)}
        for start, stop in zip(bounds.tolist(), bounds[1:].tolist())
    ]


def loaded_trees(member: StoredMember, table: Binned, bin_counts: Integers, number: int) -> Trees:
    """The trees of the model's member at `number`, ready for `table`."""
    sizes = np.array([len(tree.left) for tree in member.trees])
    roots, total = sizes.cumsum() - sizes, int(sizes.sum())

    def joined(name: str, kind: type = np.int64) -> Any:
        return np.fromiter(chain.from_iterable(getattr(t, name) for t in member.trees), kind, total)

    def refuse(faulty: Flags, key: str, problem: str) -> None:
        if faulty.any():
            node = int(faulty.argmax())
            tree = int(roots.searchsorted(node, "right")) - 1
            path = pointer("model", "members", number, "trees", tree, key, node - roots[tree])
            raise InvalidRequest(f"The model is damaged: {problem}.", path)

    left, features, cuts, missing_left = map(joined, ("left", "feature", "cut", "missing_left"))
    is_split, nodes = left >= 0, np.arange(total)
    refuse(left + 1 >= sizes.repeat(sizes), "left", "a child's index is outside its tree")
    left = np.where(is_split, left + roots.repeat(sizes), nodes)
    refuse(is_split & (left <= nodes), "left", "a child precedes its parent, which makes a cycle")
    parents = np.bincount(
        np.concatenate([roots, left[is_split], left[is_split] + 1]), minlength=total
    )
    refuse(parents != 1, "left", "a node does not have exactly one parent")
    refuse(
        (features < 0) | (features >= table.features),
        "feature",
        "a feature's index is out of range",
    )
    refuse(cuts + 1 >= bin_counts.take(features), "cut", "a cut's index is out of range")
    refuse((missing_left < 0) | (missing_left > 1), "missingLeft", "missingLeft must be 0 or 1")

    trees = Trees(table, roots, 0)
    trees.left, trees.column, trees.value = left, features * table.rows, joined("value", np.float64)
    trees.rule = table.rules(features, cuts + 1, missing_left == 1) * is_split
    level = roots
    while len(level := left[level[is_split[level]]]):
        trees.depth += 1
        if trees.depth > limits.TABLE_DEPTH:
            refuse(nodes == level[0], "left", f"a tree is deeper than {limits.TABLE_DEPTH}")
        level = np.concatenate([level, level + 1])
    return trees
