"""A stored model of any format as a `Predictor`, with every index checked."""

from functools import partial

import numpy as np

from trees_service.protocol.errors import InvalidRequest, pointer
from trees_service.table.contract.format3 import StoredMember, StoredTerm
from trees_service.table.contract.formats import AnyFormat
from trees_service.table.contract.stored import StoredFeature
from trees_service.table.core.encoder import Encoder, Feature
from trees_service.table.core.links import LINKS
from trees_service.table.core.model import node_arrays
from trees_service.table.core.model.assembly import Path, assembled
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.interval import PredictionInterval
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.migration import migrated
from trees_service.table.core.model.models import Layer, Member, Model, Stack
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.model.terms import NO_BOUNDS, Term


def loaded(given: AnyFormat | Predictor) -> Predictor:
    if isinstance(given, Predictor):
        return given
    record, own_paths = migrated(given)
    encoder, classes = Encoder(list(map(_feature, record.features))), len(record.labels)
    members = [
        _member(member, classes, encoder, own_paths.get(n) or partial(_path, ("members", n)))
        for n, member in enumerate(record.members)
    ]
    model: Model = members[0]
    if layer := record.layer:
        weights, bias = np.array(layer.weights), np.array(layer.bias)
        on_margins = layer.inputs != "outputs"
        model = Stack(members, Layer(weights, bias, LINKS[layer.link], on_margins, layer.floor))
    interval = None
    if ends := record.interval:
        spread = _member(ends.spread, 0, encoder, partial(_path, ("interval", "spread")))
        predictions, lower, upper = np.array([ends.predictions, ends.lower, ends.upper])
        interval = PredictionInterval(ends.share, spread, predictions, lower, upper, ends.floor)
    return Predictor(
        model,
        encoder,
        record.target,
        list(record.labels),
        record.target_reading,
        record.missing,
        record.weights,
        record.exposure,
        interval,
        record.quantile,
        record.trending,
    )


def _path(member: tuple[object, ...], key: str, place: int) -> str:
    return pointer("model", *member, *((key, place) if key == "terms" else ("nodes", key)))


def _feature(record: StoredFeature) -> Feature:
    return Feature(
        record.name,
        record.kind,
        record.date_order if record.kind == "date" else record.decimal,
        record.unit,
        record.exact,
        record.monotone or 0,
        np.array(record.thresholds),
        record.levels,
        record.rare_levels,
        record.range,
        record.missing_share,
        record.part,
        record.offsets,
    )


def _member(record: StoredMember, classes: int, encoder: Encoder, path: Path) -> Member:
    start, link = np.array(record.start), LINKS[record.link]
    terms = [
        _term(term, len(start), encoder, path("terms", n))
        for n, term in enumerate(record.terms or ())
    ]
    if record.kind == "linear":
        return LinearModel(terms, start, link)
    arrays = node_arrays.read(record.nodes, sum(record.trees), len(start), path)
    is_mean = record.kind != "boosting"
    trees = assembled(np.array(record.trees), arrays, encoder, is_mean and classes > 0, path)
    return Ensemble(record.kind, trees, start * (not is_mean), link, terms=terms)


def _term(record: StoredTerm, outputs: int, encoder: Encoder, path: str) -> Term:
    if record.feature >= len(encoder.features):
        raise InvalidRequest("The model is damaged: a feature's index is out of range.", path)
    is_text = encoder.is_text[record.feature]
    lengths = [outputs] * (encoder.bin_counts[record.feature] if is_text else 2)
    if list(map(len, record.effects)) != lengths or len(record.slope) != outputs * (not is_text):
        problem = "a term's slope or effects are not of the length that its feature needs"
        raise InvalidRequest(f"The model is damaged: {problem}.", path)
    slope = None if is_text else np.array(record.slope)
    low, high = record.bounds or NO_BOUNDS
    effects = np.array(record.effects).T
    return Term(record.feature, effects, slope, record.centre, record.scale, (low, high))
