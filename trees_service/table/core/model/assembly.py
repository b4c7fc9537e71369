"""Trees from stored arrays. Kernels check no bounds, so nothing gets past here unchecked."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.errors import InvalidRequest
from trees_service.table.arrays import Flags, Integers
from trees_service.table.contract.stored import LARGEST
from trees_service.table.core.encoder import Encoder
from trees_service.table.core.model.trees import (
    FIRST_LEVEL_SET,
    NODE,
    SHARED_SIDES,
    Trees,
    number_rule,
)

Path = Callable[[str, int], str]  # from a stored key and a node's place, a JSON Pointer


class NodeArrays(NamedTuple):
    """See `format3.StoredNodes`."""

    left: Any
    feature: Any
    cut: Any
    missing_left: Any
    weight: Any  # `rows` or `weights`
    gain: Any
    value: Any  # shape (nodes, outputs)
    level_sets: Any


def refuse(faulty: Flags, path: Path, key: str, problem: str) -> None:
    if faulty.any():
        raise InvalidRequest(f"The model is damaged: {problem}.", path(key, int(faulty.argmax())))


def check_features(features: Integers, count: int, path: Path) -> None:
    outside = (features < 0) | (features >= count)
    refuse(outside, path, "feature", "a feature's index is out of range")


def assembled(
    sizes: Integers, given: NodeArrays, encoder: Encoder, are_shares: bool, path: Path
) -> Trees:
    starts = np.append(0, sizes.cumsum())
    nodes = np.empty(starts[-1], NODE)
    nodes["left"], nodes["depth"] = _links(given.left.astype(np.int64), starts, path)
    nodes["rule"] = _rules(given, encoder, path)
    nodes["feature"], nodes["weight"], nodes["gain"] = given.feature, given.weight, given.gain
    with np.errstate(invalid="ignore"):
        values = given.value.astype(np.float64)
        refuse(~np.isfinite(given.gain), path, "gain", "a gain is not a number")
        is_weight = np.isfinite(given.weight) & (given.weight >= 0)
    refuse(~is_weight, path, "weights", "a weight is not a number, or is negative")
    problem = "a value is not a number, or far too large"
    refuse(~(abs(values) <= LARGEST).ravel(), path, "value", problem)
    if are_shares:
        faulty = ((values < 0) | (values > 1)).any(axis=1)
        faulty |= (abs(values.sum(axis=1) - 1) > 1e-3) & (values.shape[1] > 1)
        refuse(faulty, path, "value", "a node's values are not class shares")
    return Trees(nodes, values, np.concatenate([SHARED_SIDES, given.level_sets]), starts)


def _links(left: Integers, starts: Integers, path: Path) -> tuple[Integers, Integers]:
    """Each node's `left` and depth."""
    sizes, places, is_split = np.diff(starts), np.arange(len(left)), left >= 0
    roots = starts[:-1].repeat(sizes)
    refuse(left + 1 >= sizes.repeat(sizes), path, "left", "a child's index is outside its tree")
    children = np.where(is_split, left + roots, places)
    problem = "a child precedes its parent, which makes a cycle"
    refuse(is_split & (children <= places), path, "left", problem)
    lefts = children[is_split]
    parents = np.bincount(np.concatenate([starts[:-1], lefts, lefts + 1]), minlength=len(left))
    refuse(parents != 1, path, "left", "a node does not have exactly one parent")
    depths, level, depth = np.zeros(len(left), np.int64), starts[:-1], 0
    while depth <= limits.TABLE_DEPTH and len(level := children[level[is_split[level]]]):
        level, depth = np.concatenate([level, level + 1]), depth + 1
        depths[level] = depth
    refuse(depths > limits.TABLE_DEPTH, path, "left", f"a tree is deeper than {limits.TABLE_DEPTH}")
    return children - roots, depths


def _rules(given: NodeArrays, encoder: Encoder, path: Path) -> Integers:
    check_features(given.feature, len(encoder.features), path)
    cuts, is_split = given.cut.astype(np.int64), given.left >= 0
    bins, is_text = encoder.bin_counts[given.feature], encoder.is_text[given.feature]
    outside = np.where(
        is_text,
        (cuts < 0) | (cuts + bins > len(given.level_sets)),
        (cuts < -1) | (cuts + 1 >= bins),
    )
    refuse(is_split & outside, path, "cut", "a cut's index is out of range")
    problem = "missingLeft must be 0 or 1"
    refuse((given.missing_left < 0) | (given.missing_left > 1), path, "missingLeft", problem)
    rules: Integers = np.where(
        is_text, FIRST_LEVEL_SET + cuts, number_rule(cuts + 1, given.missing_left)
    )
    rules *= is_split
    return rules
