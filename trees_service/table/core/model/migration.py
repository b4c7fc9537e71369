"""Older formats rewritten as the current one. Their outputs stay the same."""

from functools import partial
from itertools import chain
from sys import float_info
from typing import Any, cast

import numpy as np

from trees_service.protocol.call import Json
from trees_service.protocol.errors import pointer
from trees_service.table.arrays import Integers
from trees_service.table.contract.format1 import Format1Member, Format1Model
from trees_service.table.contract.format3 import FittedModel
from trees_service.table.contract.formats import AnyFormat, parsed_model
from trees_service.table.contract.stored import StoredFeature
from trees_service.table.core.links import IDENTITY, plain_link
from trees_service.table.core.model import node_arrays
from trees_service.table.core.model.assembly import NodeArrays, Path, check_features, refuse


def migrated(record: AnyFormat) -> tuple[FittedModel, dict[int, Path]]:
    """Also, for each member whose nodes have moved, where a node lies in `record`."""
    if isinstance(record, FittedModel):
        return record, {}
    paths: dict[int, Path] = {}
    if isinstance(record, Format1Model):
        paths = {
            n: partial(_path_in_format_1, n, member) for n, member in enumerate(record.members)
        }
        data = _from_1_to_2(record, paths)
    else:
        data = record.model_dump(by_alias=True, exclude_none=True)
    return cast(FittedModel, parsed_model(_from_2_to_3(data))), paths


def _from_2_to_3(data: Json) -> Json:
    """Format 2 left its links to be inferred from the labels."""
    link = plain_link(len(data["labels"]))
    for member in data["members"]:
        member["link"] = (link if member["kind"] == "boosting" else IDENTITY).name
    if "layer" in data:
        data["layer"]["link"] = link.name
    return data | {"format": 3}


def _from_1_to_2(record: Format1Model, paths: dict[int, Path]) -> Json:
    data = record.model_dump(by_alias=True, exclude_none=True, exclude={"members"})
    for feature in data["features"]:
        # Its thresholds were themselves training values: all but the lowest.
        if len(cuts := feature["thresholds"]) > 1:
            feature.setdefault("range", [max(2 * cuts[0] - cuts[1], -float_info.max), cuts[-1]])
    if layer := record.layer:
        data["layer"] = {"weights": layer.weights, "bias": [layer.bias], "inputs": "outputs"}
    members = [
        _member(member, record.features, paths[n]) for n, member in enumerate(record.members)
    ]
    return data | {"members": members}


def _path_in_format_1(number: int, member: Format1Member, key: str, node: int) -> str:
    roots = np.cumsum([0, *(len(tree.left) for tree in member.trees)])
    tree = int(roots.searchsorted(node, "right")) - 1
    return pointer("model", "members", number, "trees", tree, key, node - roots[tree])


def _member(record: Format1Member, known: list[StoredFeature], path: Path) -> Json:
    """Format 1 has no rows or gains, so those are 0."""

    def joined(name: str, kind: type = np.int64) -> Any:
        return np.fromiter(chain.from_iterable(getattr(t, name) for t in record.trees), kind)

    left, features, cuts, missing_left = map(joined, ("left", "feature", "cut", "missing_left"))
    check_features(features, len(known), path)
    is_text = np.array([feature.kind == "text" for feature in known])
    bins: Integers = 2 + np.array(
        [len(f.levels if f.kind == "text" else f.thresholds) for f in known]
    )
    refuse(cuts + 1 >= bins[features], path, "cut", "a cut's index is out of range")
    on_text = (is_text[features] & (left >= 0)).nonzero()[0]
    # Each rule sends one level left, and missing cells where they went.
    widths = bins[features[on_text]]
    starts, level_sets = widths.cumsum() - widths, np.ones(widths.sum(), np.uint8)
    level_sets[starts + cuts[on_text] + 1] = 0
    level_sets[starts] = missing_left[on_text] == 0
    cuts[on_text] = starts
    unknown, values = np.zeros(len(left)), joined("value", np.float64)[:, None]
    sides = missing_left.clip(-1, 2)  # a damaged one must still look so in one byte
    arrays = NodeArrays(left, features, cuts, sides, unknown, unknown, values, level_sets)
    return {
        "kind": record.kind,
        "start": [record.start],
        "trees": [len(tree.left) for tree in record.trees],
        "nodes": node_arrays.written(arrays, is_weighted=False),
    }
