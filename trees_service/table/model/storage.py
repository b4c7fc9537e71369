"""A model to plain JSON data in format 2, and back with every index checked."""

import binascii
from typing import Any

import numpy as np

from trees_service.protocol import limits
from trees_service.protocol.call import Json
from trees_service.protocol.errors import InvalidRequest, pointer
from trees_service.table.contract.budget import refuse_over
from trees_service.table.contract.format1 import Format1Model
from trees_service.table.contract.format2 import FittedModel, StoredMember
from trees_service.table.contract.stored import StoredFeature
from trees_service.table.data.accounts import SPELLING_KEYS
from trees_service.table.data.encoder import Encoder, Feature
from trees_service.table.model import migration
from trees_service.table.model.assembly import NodeArrays, assembled
from trees_service.table.model.models import Ensemble, Layer, Model, Stack
from trees_service.table.model.trees import FIRST_LEVEL_SET, LEAF, Trees, cut_and_missing_left


def _array_types(classes: int) -> dict[str, str]:
    types = {"left": "<i4", "feature": "<u2", "cut": "<i4", "missingLeft": "u1", "rows": "<u4"}
    return types | {"gain": "<f8", "value": "<f4" if classes > 2 else "<f8", "levelSets": "u1"}


def stored(model: Model, encoder: Encoder, **about: Any) -> Json:
    """`about` are the keys that say what it predicts: `task`, `target`, `labels` and `missing`."""
    members = members_of(model)
    record = {
        "format": 2,
        "kind": "stack" if isinstance(model, Stack) else members[0].kind,
        **about,
        "features": [_stored_feature(feature) for feature in encoder.features],
        "members": [_stored_member(member) for member in members],
    }
    if isinstance(model, Stack):
        record["layer"] = {
            "weights": model.layer.weights.tolist(),
            "bias": model.layer.bias.tolist(),
            "inputs": "logOdds" if model.layer.on_log_odds else "outputs",
        }
    return record


def members_of(model: Model) -> list[Ensemble]:
    if isinstance(model, Stack):
        return model.members
    assert isinstance(model, Ensemble)
    return [model]


def _stored_feature(feature: Feature) -> Json:
    record: Json = {"name": feature.name, "kind": feature.kind}
    if feature.kind == "text":
        record |= {"levels": feature.levels, "rareLevels": feature.rare_levels}
    else:
        record |= {"thresholds": feature.thresholds.tolist(), "range": feature.range}
    if feature.spelling:
        record[SPELLING_KEYS[feature.kind]] = feature.spelling
    rarer = {"unit": feature.unit, "exact": feature.is_exact}
    record |= {key: value for key, value in rarer.items() if value}
    return record | {"missingShare": feature.missing_share}


def _stored_member(member: Ensemble) -> Json:
    types, arrays = _array_types(member.classes), _node_arrays(member.trees)
    return {
        "kind": member.kind,
        "start": member.start.tolist(),
        "trees": np.diff(member.trees.starts).tolist(),
        "nodes": {
            key: binascii.b2a_base64(np.ascontiguousarray(array, kind).data, newline=False).decode()
            for (key, kind), array in zip(types.items(), arrays)
        },
    }


def _node_arrays(trees: Trees) -> NodeArrays:
    nodes, rules = trees.nodes, trees.nodes["rule"].astype(np.int32)
    is_split, is_text = rules != LEAF, rules >= FIRST_LEVEL_SET
    cuts, missing_left = cut_and_missing_left(rules)
    return NodeArrays(
        (nodes["left"].astype(np.int32) + 1) * is_split - 1,
        nodes["feature"],
        np.where(is_text, rules - FIRST_LEVEL_SET, cuts - 1) * is_split,
        missing_left * (is_split & ~is_text),
        nodes["count"],
        nodes["gain"],
        trees.values,
        np.packbits(trees.sides[FIRST_LEVEL_SET:], bitorder="little"),
    )


def loaded(record: FittedModel | Format1Model) -> tuple[Model, Encoder]:
    encoder, classes = Encoder(list(map(_loaded_feature, record.features))), len(record.labels)
    if isinstance(record, Format1Model):
        members, layer = migration.from_format_1(record, encoder)
    else:
        members = [_loaded_member(m, n, classes, encoder) for n, m in enumerate(record.members)]
        layer = None
        if given := record.layer:
            layer = Layer(np.array(given.weights), np.array(given.bias), given.inputs == "logOdds")
    return Stack(classes, members, layer) if layer else members[0], encoder


def _loaded_feature(record: StoredFeature) -> Feature:
    return Feature(
        record.name,
        record.kind,
        np.array(record.thresholds),
        record.levels,
        record.rare_levels,
        record.date_order if record.kind == "date" else record.decimal,
        record.range,
        record.missing_share,
        record.unit,
        record.exact,
    )


def _loaded_member(record: StoredMember, number: int, classes: int, encoder: Encoder) -> Ensemble:
    def path(key: str, _node: int = 0) -> str:
        return pointer("model", "members", number, "nodes", key)

    count, arrays = sum(record.trees), []
    lengths = {"value": count * len(record.start), "levelSets": -1}
    for (key, kind), (_, text) in zip(_array_types(classes).items(), record.nodes):
        try:
            array = np.frombuffer(binascii.a2b_base64(text, strict_mode=True), kind)
            arrays.append(array.reshape(lengths.get(key, count)))
        except ValueError:
            problem = f"{key} is not base64, or not of the length that the trees need"
            raise InvalidRequest(f"The model is damaged: {problem}.", path(key)) from None
    given = NodeArrays._make(arrays)
    refuse_over(8 * len(given.level_sets), limits.TABLE_MODEL_BYTES, "bytes of trees")
    level_sets = np.unpackbits(given.level_sets, bitorder="little")
    given = given._replace(value=given.value.reshape(count, -1), level_sets=level_sets)
    are_shares = classes > 0 and record.kind != "boosting"
    trees = assembled(np.array(record.trees), given, encoder, are_shares, path)
    start = np.array(record.start) * (record.kind == "boosting")
    return Ensemble(record.kind, classes, trees, start)
