"""Tables for the tests."""

import csv
import io
import json

import numpy as np

from tests.support import FIXTURES, ROOT
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import TableRequest
from trees_service.table.ingest.reading.source import open_cells

SUBSCRIBERS = {"csv": (FIXTURES / "subscribers.csv").read_text()}
QUICK = [
    {"kind": "tree"},
    {"kind": "forest", "trees": 9},
    {"kind": "boosting", "rounds": 8},
    {"kind": "stack", "folds": 3},
]


def lesson(operation, **changes):
    request = json.loads((ROOT / "examples" / "lessons" / f"{operation}.json").read_bytes())
    return request | {"table": SUBSCRIBERS} | changes


def orchard(rows=150, seed=0):
    """A generated table with numbers, text, dates, gaps, and a target of each kind."""
    random = np.random.default_rng(seed)
    weight = random.normal(1200, 400, rows).round(2)
    colour = random.choice(["red", "blue", "grün"], rows)
    day = random.integers(0, 300, rows)
    price = weight / 100 + 5 * (colour == "red") + day / 50 + random.normal(0, 1, rows)
    return {
        "weight": [None if index % 11 == 5 else x for index, x in enumerate(weight.tolist())],
        "colour": [None if index % 13 == 7 else x for index, x in enumerate(colour.tolist())],
        "picked": (np.datetime64("2024-01-01") + day.astype("timedelta64[D]")).astype(str).tolist(),
        "price": price.round(2).tolist(),
        "sold": np.where(price > 18, "Yes", "No").tolist(),
    }


def policies(rows=400, seed=0):
    """Claims that grow with exposure, whole weights, and a target of each other kind."""
    random = np.random.default_rng(seed)
    age, power = random.uniform(18, 80, rows).round(1), random.normal(size=rows).round(2)
    area, years = random.choice(["city", "town", "farm"], rows), random.uniform(0.1, 2, rows)
    risk = 0.6 * power + (area == "city") - age / 60
    return {
        "age": np.where(np.arange(rows) % 17 == 3, np.nan, age),
        "power": power,
        "area": area,
        "years": years.round(2),
        "copies": random.integers(1, 5, rows),
        "claims": random.poisson(2 * years.round(2) * np.exp(risk)),
        "cost": (100 * np.exp(risk + random.normal(0, 0.6, rows))).round(2),
        "lapsed": np.where(risk + random.logistic(size=rows) / 2 > 0, "yes", "no"),
        "band": np.array(["a", "b", "c"])[np.digitize(risk + random.normal(size=rows), [-1, 0.3])],
    }


RISKS = ["age", "power", "area"]
KINDS = ["tree", "forest", "boosting", "linear", "stack"]


def numbers_in(reply):
    """Of a `predict` reply."""
    return np.array(reply["probabilities"] or reply["predictions"])


def as_csv(columns, spell=lambda name, cell: cell, **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **{"lineterminator": "\n"} | dialect)
    writer.writerow(columns)
    for row in zip(*columns.values()):
        writer.writerow("" if x is None else spell(name, x) for name, x in zip(columns, row))
    return text.getvalue()


def cells_of(column, missing=(), **reading):
    """The reader of a table with this one column, and the column."""
    request = {"table": {"columns": {"x": column}, **reading}, "missing": list(missing)}
    cells = open_cells(parse(TableRequest, request))
    return cells, cells.table.columns[0]
