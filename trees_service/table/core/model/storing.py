"""A fitted model as plain JSON data, in the current format."""

from copy import deepcopy

import numpy as np

from trees_service.protocol.call import Json
from trees_service.table.core.encoder import Feature
from trees_service.table.core.links import LOG
from trees_service.table.core.model import node_arrays
from trees_service.table.core.model.ensemble import Ensemble
from trees_service.table.core.model.interval import PredictionInterval
from trees_service.table.core.model.linear import LinearModel
from trees_service.table.core.model.models import Layer, Member, Stack
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.model.terms import NO_BOUNDS, Term


def stored(predictor: Predictor) -> Json:
    model, interval = predictor.model, predictor.interval
    is_weighted = predictor.weights is not None or predictor.exposure is not None
    reading, exposure = (
        one and one.model_dump(by_alias=True, exclude_defaults=True)
        for one in (predictor.target_reading, predictor.exposure)
    )
    return _without_nulls(
        {
            "format": 3,
            "kind": "stack" if isinstance(model, Stack) else model.members[0].kind,
            "task": predictor.task,
            "target": predictor.target,
            "targetReading": reading,
            "labels": list(predictor.labels),
            "missing": deepcopy(predictor.missing),
            "weights": predictor.weights,
            "exposure": exposure,
            "quantile": predictor.quantile,
            "trending": list(predictor.trending) or None,
            "features": [_feature(feature) for feature in predictor.encoder.features],
            "members": [_member(member, is_weighted) for member in model.members],
            "layer": _layer(model.layer) if isinstance(model, Stack) else None,
            "interval": interval and _interval(interval, is_weighted),
        }
    )


def _without_nulls(record: Json) -> Json:
    return {key: value for key, value in record.items() if value is not None}


def _feature(feature: Feature) -> Json:
    record: Json = {"name": feature.name, "kind": feature.kind, "part": feature.part}
    if feature.kind == "text":
        record |= {"levels": list(feature.levels), "rareLevels": list(feature.rare_levels)}
    else:
        record |= {"thresholds": feature.thresholds.tolist(), "range": deepcopy(feature.range)}
    rarer = {
        "dateOrder" if feature.kind == "date" else "decimal": feature.spelling,
        "unit": feature.unit,
        "exact": feature.is_exact,
        "monotone": feature.direction,
    }
    record |= {key: value for key, value in rarer.items() if value}
    return _without_nulls(
        record | {"offsets": deepcopy(feature.offsets), "missingShare": feature.missing_share}
    )


def _member(member: Member, is_weighted: bool) -> Json:
    record: Json = {"kind": member.kind, "link": member.link.name, "start": member.start.tolist()}
    if member.terms or isinstance(member, LinearModel):
        record["terms"] = [_term(term) for term in member.terms]
    if not isinstance(member, Ensemble):
        return record
    nodes = node_arrays.written(node_arrays.arrays_of(member.trees), is_weighted)
    return record | {"trees": np.diff(member.trees.starts).tolist(), "nodes": nodes}


def _term(term: Term) -> Json:
    record: Json = {"feature": term.feature}
    if term.slope is not None:
        record |= {"centre": term.centre, "scale": term.scale, "slope": term.slope.tolist()}
    if term.bounds != NO_BOUNDS:
        record["bounds"] = list(term.bounds)
    return record | {"effects": term.effects.T.tolist()}


def _layer(layer: Layer) -> Json:
    record = {
        "weights": layer.weights.tolist(),
        "bias": layer.bias.tolist(),
        "link": layer.link.name,
    }
    if not layer.on_margins:
        return record | {"inputs": "outputs"}
    return record | {"inputs": "logs" if layer.link is LOG else "logOdds", "floor": layer.floor}


def _interval(interval: PredictionInterval, is_weighted: bool) -> Json:
    return _without_nulls(
        {
            "share": interval.share,
            "spread": _member(interval.spread, is_weighted),
            "predictions": interval.predictions.tolist(),
            "lower": interval.lower.tolist(),
            "upper": interval.upper.tolist(),
            "floor": interval.floor,
        }
    )
