"""Opening format 1. It has no rows or gains, so those are 0; its outputs stay the same."""

from itertools import chain
from typing import Any

import numpy as np

from trees_service.protocol.errors import pointer
from trees_service.table.contract.format1 import Format1Member, Format1Model
from trees_service.table.data.encoder import Encoder
from trees_service.table.model.assembly import NodeArrays, assembled, check_features, refuse
from trees_service.table.model.models import Ensemble, Layer


def from_format_1(record: Format1Model, encoder: Encoder) -> tuple[list[Ensemble], Layer | None]:
    classes, layer = len(record.labels), record.layer
    members = [_member(member, n, classes, encoder) for n, member in enumerate(record.members)]
    return members, Layer(np.array(layer.weights), np.array([layer.bias]), False) if layer else None


def _member(record: Format1Member, number: int, classes: int, encoder: Encoder) -> Ensemble:
    sizes = np.array([len(tree.left) for tree in record.trees])
    roots = sizes.cumsum() - sizes

    def joined(name: str, kind: type = np.int64) -> Any:
        return np.fromiter(chain.from_iterable(getattr(t, name) for t in record.trees), kind)

    def path(key: str, node: int) -> str:
        tree = int(roots.searchsorted(node, "right")) - 1
        return pointer("model", "members", number, "trees", tree, key, node - roots[tree])

    left, features, cuts, missing_left = map(joined, ("left", "feature", "cut", "missing_left"))
    check_features(features, encoder, path)
    refuse(cuts + 1 >= encoder.bin_counts[features], path, "cut", "a cut's index is out of range")
    on_text = (encoder.is_text[features] & (left >= 0)).nonzero()[0]
    # Each rule sends one level left, and missing cells where they went.
    widths = encoder.bin_counts[features[on_text]]
    starts, level_sets = widths.cumsum() - widths, np.ones(widths.sum(), np.uint8)
    level_sets[starts + cuts[on_text] + 1] = 0
    level_sets[starts] = missing_left[on_text] == 0
    cuts[on_text] = starts
    unknown, values = np.zeros(len(left)), joined("value", np.float64)[:, None]
    given = NodeArrays(left, features, cuts, missing_left, unknown, unknown, values, level_sets)
    trees = assembled(sizes, given, encoder, False, path)
    return Ensemble(record.kind, classes, trees, np.array([record.start]))
