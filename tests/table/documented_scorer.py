"""A scorer written from docs/model-format.md alone. It imports nothing of the package."""

import base64
import unicodedata
from datetime import UTC, datetime, timedelta

import numpy as np

USUAL_MISSING = {"na", "n/a", "nan", "null", "?", "#n/a"}
TYPES = {"left": "<i4", "feature": "<u2", "cut": "<i4", "missingLeft": "u1", "levelSets": "u1"}
KEYS = {
    "model": "format kind task target labels features missing members layer exposure interval "
    "quantile weights targetReading trending",
    "features": "name kind thresholds levels rareLevels exact unit decimal dateOrder range "
    "missingShare monotone part offsets",
    "members": "kind link start trees nodes terms",
    "spread": "kind link start trees nodes terms",
    "trees": "left feature cut missingLeft value",
    "nodes": "left feature cut missingLeft value rows weights gain levelSets",
    "terms": "feature effects slope centre scale bounds",
    "layer": "bias weights link inputs floor",
    "exposure": "name range unit decimal",
    "interval": "spread predictions lower upper floor share",
}


def check_keys(part, name):
    if isinstance(part, list):
        for entry in part:
            check_keys(entry, name)
    elif isinstance(part, dict) and name in KEYS:
        for key, value in part.items():
            if key not in KEYS[name].split():
                raise ValueError(f"unknown key {key!r} in {name}")
            check_keys(value, key)


def as_number(cell):
    try:
        return float(cell)
    except ValueError:
        return None


def clock_time(text, feature):
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        return moment
    read_at = 0
    has_several_zones = np.ptp(feature.get("offsets") or [0]) > 60
    if "offsets" in feature and (feature.get("for_a_part") or not has_several_zones):
        own = moment.utcoffset() / timedelta(minutes=1)
        nearest = min(feature["offsets"], key=lambda offset: abs(offset - own), default=own)
        read_at = own if abs(nearest - own) <= 60 else nearest
    return moment.astimezone(UTC).replace(tzinfo=None) + timedelta(minutes=read_at)


def part_of(days, feature):
    if days is None:
        return 0 if feature["kind"] == "text" else None
    moment = datetime(1970, 1, 1) + timedelta(milliseconds=round(days * 86_400_000))
    value = {
        "weekday": f"{moment:%A}",
        "hour": str(moment.hour),
        "month": f"{moment:%B}",
        "dayOfMonth": moment.day,
        "dayOfYear": moment.replace(year=2000).timetuple().tm_yday,
    }[feature["part"]]
    if feature["kind"] == "number":
        return value
    levels = feature["levels"]
    return 1 + (levels.index(value) if value in levels else len(levels))


def read_cell(cell, feature, words):
    """Return a position for text; otherwise a number, or None if it is missing."""
    text = "" if cell is None else str(cell).strip()
    exact, levels = feature.get("exact"), feature.get("levels", [])
    kept = exact and text in levels + feature.get("rareLevels", [])
    folded = text.casefold()
    missing = not text or folded in words or (folded in USUAL_MISSING and not kept)
    if feature["kind"] == "text":
        if missing:
            return 0
        if not exact:
            text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
        return 1 + (levels.index(text) if text in levels else len(levels))
    if missing:
        return None
    if feature["kind"] == "date":
        return clock_time(text, feature).replace(tzinfo=UTC).timestamp() / 86400
    number = float(text.removesuffix(feature.get("unit", "")))
    return None if number in map(as_number, words) else number


def read_column(model, columns, feature):
    name, words = feature["name"], model.get("missing", [])
    if "part" in feature:
        date = next(other for other in model["features"] if other["name"] == name)
        date = date | {"for_a_part": True}
        return [part_of(days, feature) for days in read_column(model, columns, date)]
    if isinstance(words, dict):
        words = words.get("*", []) + words.get(name, [])
    words = {str(word).casefold() for word in words}
    cells = {key.casefold(): cells for key, cells in columns.items()}[name.casefold()]
    return [read_cell(cell, feature, words) for cell in cells]


def decode_trees(model, member):
    if model["format"] == 1:
        return member["trees"]
    raw = {key: base64.b64decode(text) for key, text in member["nodes"].items()}
    nodes = {key: np.frombuffer(raw[key], dtype).tolist() for key, dtype in TYPES.items()}
    values = np.frombuffer(raw["value"], "<f4" if len(model["labels"]) > 2 else "<f8")
    nodes["value"] = values.astype(float).reshape(len(nodes["left"]), -1)
    level_sets, trees, root = nodes.pop("levelSets"), [], 0
    for size in member["trees"]:
        tree = {key: field[root : root + size] for key, field in nodes.items()}
        trees.append({**tree, "levelSets": level_sets})
        root += size
    return trees


def goes_left(model, tree, node, row):
    index, cut = tree["feature"][node], tree["cut"][node]
    feature, x = model["features"][index], row[index]
    if feature["kind"] == "text":
        if model["format"] == 1:
            return tree["missingLeft"][node] == 1 if x == 0 else x - 1 == cut
        byte, bit = divmod(cut + x, 8)
        return (tree["levelSets"][byte] >> bit) & 1 == 0
    if x is None:
        return tree["missingLeft"][node] == 1
    return cut != -1 and (cut == len(feature["thresholds"]) or x < feature["thresholds"][cut])


def leaf_value(model, tree, row):
    node = 0
    while tree["left"][node] != -1:
        node = tree["left"][node] + (0 if goes_left(model, tree, node, row) else 1)
    return np.atleast_1d(tree["value"][node])


def term_value(model, term, row):
    x, effects = row[term["feature"]], np.array(term["effects"])
    if model["features"][term["feature"]]["kind"] == "text":
        return effects[x]
    if x is None:
        return effects[0]
    x = np.clip(x, *term.get("bounds", [x, x]))
    return effects[1] + np.array(term["slope"]) * (x - term["centre"]) / term["scale"]


def apply_link(model, part, margins):
    # Formats 1 and 2 have no link, so it follows from the number of classes.
    link = part.get("link") or {0: "identity", 2: "logistic"}.get(len(model["labels"]), "softmax")
    if link == "softmax":
        powers = np.exp(margins - margins.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)
    links = {"identity": lambda m: m, "log": np.exp, "logistic": lambda m: 1 / (1 + np.exp(-m))}
    links["nonNegative"] = lambda m: np.maximum(m, 0)
    return links[link](margins)


def member_outputs(model, member, rows):
    """Return an array with a line for each row and a column for each output."""
    trees = decode_trees(model, member) if "trees" in member else []
    parts = [
        [term_value(model, term, row) for term in member.get("terms", [])]
        + [leaf_value(model, tree, row) for tree in trees]
        for row in rows
    ]
    if member["kind"] in ("linear", "boosting"):
        margins = [sum(values, np.atleast_1d(member["start"])) for values in parts]
        return apply_link(model, member, np.array(margins))
    margins = np.mean(parts, axis=1)
    if len(model["labels"]) > 2:
        margins /= margins.sum(axis=1, keepdims=True)
    return apply_link(model, {"link": "identity", **member}, margins)


def layer_inputs(layer, p):
    inputs, floor = layer.get("inputs", "outputs"), layer.get("floor", 0.001)
    if inputs == "outputs":
        return p
    if inputs == "logs":
        return np.log(np.maximum(p, 0) + floor)
    return np.log(p + floor) - (np.log(1 - p + floor) if p.shape[1] == 1 else 0)


def interval_ends(model, rows, predictions, exposure):
    interval = model["interval"]
    size = member_outputs(model, interval["spread"], rows)[:, 0] * np.sqrt(exposure)
    lower, upper = (
        predictions + np.interp(predictions, interval["predictions"], interval[end]) * size
        for end in ("lower", "upper")
    )
    if "floor" in interval:
        lower = np.maximum(lower, np.minimum(interval["floor"], predictions))
    return {"lower": lower.tolist(), "upper": upper.tolist()}


def score(model, columns):
    """Score a table, given as a dict from each column's name to its list of cells."""
    if model["format"] not in (1, 2, 3):
        raise ValueError(f"unknown format {model['format']!r}")
    check_keys(model, "model")
    rows = list(zip(*(read_column(model, columns, f) for f in model["features"]), strict=True))
    each = [member_outputs(model, member, rows) for member in model["members"]]
    outputs, layer, labels = each[0], model.get("layer"), model["labels"]
    if layer:
        inputs = [w * layer_inputs(layer, p) for w, p in zip(layer["weights"], each, strict=True)]
        outputs = apply_link(model, layer, np.array(layer["bias"]) + sum(inputs))
    if len(labels) > 2:
        predictions = [labels[index] for index in outputs.argmax(axis=1)]
        return {"predictions": predictions, "probabilities": outputs.tolist()}
    if labels:
        positive = outputs[:, 0].tolist()
        return {"predictions": [labels[p > 0.5] for p in positive], "probabilities": positive}
    exposure = 1
    if model.get("exposure"):
        exposure = np.array(read_column(model, columns, {"kind": "number", **model["exposure"]}))
    predictions = outputs[:, 0] * exposure
    result = {"predictions": predictions.tolist(), "probabilities": None}
    if model.get("interval"):
        result.update(interval_ends(model, rows, predictions, exposure))
    return result
