"""Questions by named columns: the textbooks' tables, and random ones that are heavy in ties."""

import csv

from tests.support import FIXTURES

CLASS_CRITERIA = ["gini", "entropy", "gainRatio", "error"]
METHODS = ["tree", "bagging", "boosting", "adaboost"]
WORDS = ["ant", "Bee", "bee", "cat", "Dog", "None", "10", "9", "élan", "Zebra"]


def question_for(columns, operation="tree", **keys):
    """The last column is the target."""
    target = list(columns)[-1]
    return {"operation": operation, "table": {"columns": columns}, "target": target, **keys}


def textbook(name, operation="tree", **keys):
    with (FIXTURES / "textbook" / f"{name}.csv").open(newline="") as file:
        columns = {heading: _typed(cells) for heading, *cells in zip(*csv.reader(file))}
    return question_for(columns, operation, **keys)


def _typed(cells):
    try:
        return list(map(float, cells))
    except ValueError:
        return cells


def branches(node):
    """The children of a reply's node."""
    return node.get("children") or [child for child in (node["left"], node["right"]) if child]


def walk(node):
    """A reply's tree, parents first."""
    return [node, *(below for child in branches(node) for below in walk(child))]


def trees_of(reply):
    members = reply.get("trees", reply.get("stages", [reply]))
    return [member["tree"] for member in members]


def random_feature(chance, size, words):
    kind = chance.choice(["whole", "tenths", *["words", "words", "switch"] * words])
    values = {
        "whole": range(-1, chance.randint(1, 7)),
        "tenths": [tenths / 10 for tenths in range(1, chance.randint(2, 8))],
        "words": chance.sample(WORDS, chance.randint(2, 5)),
        "switch": [False, True],
    }[kind]
    return chance.choices(values, k=size)


def random_classes(chance, size, count):
    """Each of them occurs."""
    names = chance.choice([WORDS, range(-1, 11), ["Yes", "zero", *WORDS[2:]]])
    names = chance.sample(names[: max(count, chance.choice([2, 10]))], min(count, size))
    return chance.sample([*names, *chance.choices(names, k=size - len(names))], size)


def random_question(operation, chance, size=None, *, words=True, weighted=None):
    """Without `words` every feature is numeric. By default some have weights."""
    size, keys = size or chance.randint(2, 14), {}

    def sometimes(key, *values, share=0.3):
        if chance.random() < share:
            keys[key] = chance.choice(values)

    names = chance.sample("abcd", chance.randint(1, 4))
    columns = {name: random_feature(chance, size, words) for name in names}
    if len(names) > 1 and chance.random() < 0.2:
        columns[names[-1]] = columns[names[0]].copy()
    if weighted or (weighted is None and chance.random() < 0.35):
        keys["weights"] = "w"
        columns["w"] = chance.choices(chance.choice([[1, 2, 3], [0.1, 0.2, 0.3, 1.5]]), k=size)
    sometimes("features", chance.sample(names, len(names)), share=0.7)
    sometimes("splits", "multiway", share=0.4 * words)
    sometimes("minLeaf", 2, 3)
    sometimes("maxLeaves", 1, 2, 3, 4, 6, share=0.2)
    sometimes("maxDepth", 0, 1, 1, 2, 2, 2, 3, 5, share=0.35 if operation == "adaboost" else 0.6)
    count = 2
    if operation == "boosting":
        sometimes("loss", "log", share=0.5)
        sometimes("method", "newton", share=0.5)
        sometimes("start", 0, 0.5, -1)
        sometimes("l2", 0.5, 1, 2, share=0.4)
        sometimes("minGain", 0.01, 0.02, 0.25, 0.5, 1)
        sometimes("rate", 0.1, 0.3, 1, share=0.7)
        sometimes("stages", 0, 1, 2, 4, share=0.7)
        count *= "loss" in keys
    elif operation == "adaboost":
        sometimes("criterion", *CLASS_CRITERIA, share=0.5)
        sometimes("halfAlpha", False)
        sometimes("stages", 0, 1, 2, 5, 6, share=0.7)
    else:
        sometimes("criterion", *CLASS_CRITERIA, "sse", share=1)
        sometimes("mtry", *range(1, len(names) + 1), share=0.4 * ("features" in keys))
        sometimes("seed", chance.getrandbits(32), share=0.8)
        sometimes("count", 0, 1, 2, 3, 4, share=0.9 * (operation == "bagging"))
        count = 0 if keys["criterion"] == "sse" else chance.choice([2, 2, 3, 4, 10])
    numbers = chance.choice([[0, 1, 2, 5], [0.1, 0.2, 0.3, 0.4], [-1.5, 0, 1.5]])
    columns["y"] = random_classes(chance, size, count) if count else chance.choices(numbers, k=size)
    return question_for(columns, operation, **keys)
