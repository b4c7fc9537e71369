"""Rendering a request both ways, and reading the page back."""

import re
from functools import cache
from html.parser import HTMLParser
from random import Random

import numpy as np

from tests.exact.tables import question_for
from tests.support import answer, request_for
from tests.table.samples import QUICK, orchard
from trees_service.render.asking import for_pictures
from trees_service.render.html import as_html
from trees_service.render.text import as_text

HOSTILE = "</title></svg><script>alert(1)</script>\"'&amp;{{7*7}}\x1b[2J\u202e\nend"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.tags, self.attributes, self._words = source, [], [], []
        self.feed(re.sub(r"<style>.*?</style>", "", source, count=1, flags=re.DOTALL))
        self.text = " ".join(" ".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self._words.append(data)


def text_of(request):
    return as_text(request, answer(request))


def page_of(request):
    return Page(as_html([(request, answer(for_pictures(request)))]))


def both(request):
    """The words of each format, with every run of white space as one space."""
    return " ".join(text_of(request).split()), page_of(request).text


def assert_sound(text, page):
    """No number went wrong on its way to either format."""
    drawn = " ".join(value or "" for _, value in page.attributes)
    assert not re.findall(r"\b(?:nan|inf|None)\b|[MHV]-?(?:nan|inf)", f"{text} {page.text} {drawn}")
    assert text and not text.endswith("\n")
    assert len(page.source) < 1_500_000


def deep_tree(name="x", criterion="gini"):
    """Depth 5, on four features."""
    points = [[i * k % 37 for k in (1, 7, 11, 29)] for i in range(32)]
    labels = [i * i % 7 % 2 + (criterion == "sse") * i / 7 for i in range(32)]
    request = request_for(points, labels, criterion, featureNames=[f"{name}{k}" for k in range(4)])
    for row in request["rows"]:
        row["id"] += name
    return request


def many_ways(name="level "):
    """A split with 32 branches and 10 classes. The tenth branch splits again."""
    levels = [*range(32), 9]
    columns = {
        "word": [f"{name}{level:02}" for level in levels],
        "number": [row // 32 for row in range(33)],
        "y": [f"{name}{row % 10}" for row in range(33)],
    }
    return question_for(
        columns, splits="multiway", criterion="entropy", features=["word", "number"]
    )


def long_table(**keys):
    """The most rows and features, on which two classes barely depend."""
    chance = Random(0)
    columns = {f"x{n}": [round(chance.random(), 3) for _ in range(500)] for n in range(14)}
    columns |= {f"w{n}": chance.choices(["red", "green", "blue", "grey"], k=500) for n in range(2)}
    columns["y"] = ["yes" if x > chance.random() else "no" for x in columns["x0"]]
    return question_for(columns, **keys)


def policies(rows=200):
    """Counts of claims, with an exposure and with weights of which some are zero."""
    random = np.random.default_rng(0)
    age, zone = random.integers(1, 20, rows), random.choice(list("abc"), rows)
    years = random.uniform(0.2, 2, rows).round(2)
    return {
        "car_age": age.tolist(),
        "zone": zone.tolist(),
        "years": years.tolist(),
        "w": [row % 5 for row in range(rows)],
        "claims": random.poisson(years * np.exp(0.5 - age / 10 + (zone == "a"))).tolist(),
    }


@cache
def every_operation(name):
    """Requests in which `name` is part of every id, label and name."""
    fruit = orchard()
    columns = {
        f"{name} weight": fruit["weight"],
        f"{name} colour": [colour and name + colour for colour in fruit["colour"]],
        f"{name} same": [1] * len(fruit["sold"]),
        f"{name} price": fruit["price"],
        f"{name} sold": [name + label for label in fruit["sold"]],
    }
    table = {"table": {"columns": columns}, "target": f"{name} sold"}
    prices = table | {"target": f"{name} price"}
    models = [model | {"name": name[:50] + model["kind"]} for model in QUICK]
    small, numeric = deep_tree(name), deep_tree(name, "sse")
    plain = {key: small[key] for key in ("rows", "options")}
    stump = {"feature": 0, "threshold": 4.5, "left": {"value": 0}, "right": {"value": 0}}
    fit = {"operation": "fit", **table, "model": QUICK[1]}
    unseen = columns | {f"{name} colour": [f"{name}pink"] * len(fruit["sold"])}
    words = {
        f"{name} id": [f"{name}{row}" for row in range(8)],
        f"{name} kind": [name + level for level in "aabbccab"],
        f"{name} size": [1, 2, 3, 4, 1, 2, 3, 4],
        f"{name} sold": [name + label for label in "nyyynnny"],
    }
    amounts = {
        f"{name} {key}": [1 + row % n for row in range(150)] for key, n in (("w", 4), ("e", 7))
    }
    rates = prices | {"table": {"columns": columns | amounts}, "monotone": {f"{name} weight": 1}}
    rates |= {"weights": f"{name} w", "exposure": f"{name} e"}
    linear = {"operation": "fit", **rates, "model": {"kind": "linear"}, "interval": 0.9}
    applied = {"model": answer(linear)["model"], "table": rates["table"]}
    return [
        question_for(words, splits="multiway", criterion="gainRatio", probe=[name + "a", 1]),
        question_for(words, "bagging", count=2, mtry=1, maxDepth=1),
        question_for(words, "boosting", loss="log", method="newton", stages=1),
        question_for(words, "adaboost", stages=2),
        question_for(words, "split", feature=0, levels=[name + "a", name + "c"]),
        many_ways(name),
        small | {"probe": [1, 2, 3, 4], "alpha": 0.02, "explain": True, "probes": [[0] * 4]},
        {"operation": "bootstrap", **plain, "seed": 1},
        {"operation": "bagging", **small, "seed": 1, "count": 3},
        {"operation": "boosting", **numeric, "rate": 0.5, "stages": 2},
        {"operation": "split", **plain, "feature": 0, "threshold": 4.5},
        {"operation": "grade", "question": small, "answer": {"tree": stump}, "reveal": True},
        {"operation": "exercise", "kind": "bagging", "seed": name},
        {"operation": "compare", **table, "models": models},
        {"operation": "compare", **prices, "models": models},
        {"operation": "stability", **table, "model": QUICK[1]},
        {"operation": "stability", **prices, "model": QUICK[1]},
        {"operation": "tune", **table, "model": QUICK[0]},
        {"operation": "tune", **prices, "model": QUICK[1], "chooseBy": "outOfBag"},
        fit,
        {"operation": "predict", "model": answer(fit)["model"], "table": {"columns": unseen}},
        {"operation": "evaluate", "model": answer(fit)["model"], "table": {"columns": unseen}},
        {"operation": "explain", "model": answer(fit)["model"], "table": {"columns": unseen}},
        fit | {"model": {"kind": "tree", "maxDepth": 2}, "ignore": [f"{name} price"]},
        fit | prices | {"model": {"kind": "tree", "maxLeaves": 4, "prune": True}},
        linear,
        fit | {"model": {"kind": "linear"}, "target": f"{name} colour"},
        fit | rates | {"model": {"kind": "tree", "maxDepth": 2}},
        {"operation": "compare", **rates, "models": [{"kind": "linear"}], "outOfFold": True},
        *({"operation": one, **applied} for one in ("predict", "evaluate", "explain")),
        {"operation": "describe", "requestId": name},
        {"operation": "shutdown", "requestId": name},
        {"operation": "describe", name: 1},
    ]
