"""The table operations beside LightGBM, XGBoost and scikit-learn, warm, at matching settings.

python benchmarks/tables.py [--work boosting threads forest tune predict] [--rows 1000 30000] …

Each line gives the faster peer's time, ours, their ratio, and both test scores, the peer's first:
log loss or RMSE, or accuracy for `tune`. `boosting` and `forest` run on one thread, and the others
on all cores. `predict` always predicts 100,000 rows; its label gives the training rows. At 300,000
rows a forest has 10 trees, on both sides.
"""

import argparse
import json
import time
from collections import defaultdict
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import peers
import pyarrow
from generated import frame
from harness import report

import trees_service
from trees_service.table.workers import usable_cores

LESSON = json.loads((Path(__file__).parents[1] / "examples/lessons/tune.json").read_bytes())
WIDTHS = {"narrow": 11, "wide": 60}
TASKS = {"two": 2, "five": 5, "regression": 0}
BOOSTING = {"kind": "boosting", "rounds": 120, "maxDepth": 5, "rate": 0.1, "minLeaf": 20, "l2": 0.1}
BOOSTERS = {"lightgbm": peers.lightgbm_boosting, "xgboost": peers.xgboost_boosting}
THRESHOLDS = 255


def race(contestants):
    """Each one's best time and its result. They take turns, for about a second or once."""
    found = dict.fromkeys(contestants, (float("inf"), None))
    end = time.perf_counter() + 1
    for _ in range(5):
        for name, contestant in contestants.items():
            time.sleep(0.02)  # OpenMP's threads spin for a while, and would slow the next one
            start = time.perf_counter()
            result = contestant()
            found[name] = min(found[name][0], time.perf_counter() - start), result
        if time.perf_counter() > end:
            break
    return found


class Case:
    def __init__(self, rows, width, cells, task, form):
        self.label = f"{rows:,} {width} {cells} {task} {form}"
        self.rows, self.classes, self._form = rows, TASKS[task], form
        self._frame = partial(
            frame, columns=WIDTHS[width], mixed=cells == "mixed", classes=TASKS[task]
        )
        self.source = self.make(rows, 0)

    def make(self, rows, seed):
        made = self._frame(rows, seed=seed)
        return made.to_csv(index=False) if self._form == "csv" else made

    def loss(self, outputs, source):
        outputs, y = np.asarray(outputs, float), peers.read(source)[1]
        if not self.classes:
            return np.mean((outputs - y) ** 2) ** 0.5
        right = outputs[np.arange(len(y)), y] if self.classes > 2 else abs(1 - y - outputs)
        return -np.log(right.clip(1e-6)).mean()

    def fitted(self, spec, learners, threads):
        """For us and each peer: the seconds of `fit`, and a function from a table to outputs."""
        pyarrow.set_cpu_count(threads)

        def ours():
            model = trees_service.fit(as_table(self.source), "y", model=spec, threads=threads)
            key = "probabilities" if self.classes else "predictions"
            return lambda new: trees_service.predict(model, as_table(new))[key]

        def theirs(learner):
            model = learner(*peers.read(self.source), spec, self.classes, THRESHOLDS, threads)
            return lambda new: model(peers.read(new)[0])

        return race({"ours": ours} | {name: partial(theirs, f) for name, f in learners.items()})

    def fitting(self, spec, learners, threads):
        test = self._frame(5000, seed=1)
        fitted = self.fitted(spec, learners, threads).items()
        return {name: (seconds, self.loss(model(test), test)) for name, (seconds, model) in fitted}


def as_table(source):
    return {"csv": source} if isinstance(source, str) else source


def boosting(case):
    return case.fitting(BOOSTING, BOOSTERS, 1)


def threads(case):
    return case.fitting(BOOSTING, BOOSTERS, usable_cores())


def forest(case):
    usual = trees_service.fit(as_table(case.source), "y", model={"trees": 1})["settings"]["model"]
    spec = usual | {"trees": 10 if case.rows > 100_000 else 100}
    return case.fitting(spec, {"scikit-learn": peers.scikit_learn_forest}, 1)


def predict(case):
    if case.rows > 100_000:
        return None
    new, fitted = case.make(100_000, 1), case.fitted(BOOSTING, BOOSTERS, usable_cores())
    raced = race({name: partial(model, new) for name, (_, model) in fitted.items()})
    return {name: (seconds, case.loss(outputs, new)) for name, (seconds, outputs) in raced.items()}


def tune(case):
    if case.classes != 2:
        return None
    keys = {key: LESSON[key] for key in ("model", "grid", "maxThresholds")}

    def ours():
        as_peer = {"split": {"test": 0.2}, "metric": "accuracy"}
        reply = trees_service.tune(as_table(case.source), "y", **keys, **as_peer)
        return reply["chosen"]["scores"]["test"]

    def theirs():
        return peers.lightgbm_tune(*peers.read(case.source), *keys.values(), usable_cores())

    return race({"ours": ours, "lightgbm": theirs})


def main():
    works = {work.__name__: work for work in (boosting, threads, forest, tune, predict)}
    parser = argparse.ArgumentParser(description=__doc__)
    axes = {
        "rows": [1000, 30_000, 300_000],
        "width": list(WIDTHS),
        "cells": ["numeric", "mixed"],
        "task": list(TASKS),
        "form": ["frame", "csv"],
    }
    for name, values in (axes | {"work": list(works)}).items():
        parser.add_argument(f"--{name}", nargs="+", default=values, type=type(values[0]))
    options = vars(parser.parse_args())
    for work in works.values():  # so that no import is timed
        work(Case(200, "narrow", "mixed", "two", "csv"))
    ratios = defaultdict(list)
    for shape in product(*(options[name] for name in axes)):
        case = Case(*shape)
        for name in options["work"]:
            if found := works[name](case):
                seconds, score = found.pop("ours")
                peer = min(found, key=found.get)
                label, scores = f"{name} {case.label} / {peer}", f"{found[peer][1]:.3f} {score:.3f}"
                ratios[name, case.rows].append(report(label, found[peer][0], seconds, scores))
    for (name, rows), found in sorted(ratios.items()):
        spread = f"{min(found):.1f} to {max(found):.1f}, geometric mean {geometric_mean(found):.1f}"
        print(f"{name:<10}{rows:>8,} rows: {spread}")


if __name__ == "__main__":
    main()
