"""A member's nodes as the stored format writes them: each field an array in base64."""

import binascii
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest
from trees_service.table.contract.format3 import StoredNodes
from trees_service.table.contract.refusing import refuse_over
from trees_service.table.core.model.assembly import NodeArrays, Path
from trees_service.table.core.model.trees import FIRST_LEVEL_SET, LEAF, Trees, cut_and_missing_left


def _types(outputs: int, is_weighted: bool) -> dict[str, str]:
    """By stored key, in the order of `NodeArrays`."""
    types = {"left": "<i4", "feature": "<u2", "cut": "<i4", "missingLeft": "u1"}
    types |= {"weights": "<f4"} if is_weighted else {"rows": "<u4"}
    return types | {"gain": "<f8", "value": "<f4" if outputs > 1 else "<f8", "levelSets": "u1"}


def arrays_of(trees: Trees) -> NodeArrays:
    nodes, rules = trees.nodes, trees.nodes["rule"].astype(np.int32)
    is_split, is_text = rules != LEAF, rules >= FIRST_LEVEL_SET
    cuts, missing_left = cut_and_missing_left(rules)
    return NodeArrays(
        (nodes["left"].astype(np.int32) + 1) * is_split - 1,
        nodes["feature"],
        np.where(is_text, rules - FIRST_LEVEL_SET, cuts - 1) * is_split,
        missing_left * (is_split & ~is_text),
        nodes["weight"],
        nodes["gain"],
        trees.values,
        trees.sides[FIRST_LEVEL_SET:],
    )


def written(arrays: NodeArrays, is_weighted: bool) -> Json:
    types = _types(arrays.value.shape[1], is_weighted)
    packed = arrays._replace(level_sets=np.packbits(arrays.level_sets, bitorder="little"))
    return {
        key: binascii.b2a_base64(np.ascontiguousarray(array, kind).data, newline=False).decode()
        for (key, kind), array in zip(types.items(), packed)
    }


def read(record: StoredNodes, count: int, outputs: int, path: Path) -> NodeArrays:
    """Of `count` nodes."""
    texts, arrays = record.model_dump(by_alias=True, exclude_none=True), list[Any]()
    lengths = {"value": (count, outputs), "levelSets": (-1,)}
    for key, kind in _types(outputs, "weights" in texts).items():
        try:
            array = np.frombuffer(binascii.a2b_base64(texts.get(key, ""), strict_mode=True), kind)
            arrays.append(array.reshape(lengths.get(key, (count,))))
        except ValueError:
            problem = f"{key} is not base64, or not of the length that the trees need"
            raise InvalidRequest(f"The model is damaged: {problem}.", path(key, 0)) from None
    given = NodeArrays._make(arrays)
    refuse_over(8 * len(given.level_sets), limits.TABLE_MODEL_BYTES, "bytes of trees")
    return given._replace(level_sets=np.unpackbits(given.level_sets, bitorder="little"))
