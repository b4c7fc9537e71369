"""The table operations beside scikit-learn and LightGBM, one thread each, from the same CSV text.

python benchmarks/tables.py [--work forest boosting predict tune compare] [--rows 1000 30000 300000]

Each line gives the peer's time, ours, their ratio, and both test accuracies (the peer's first).
`predict` always predicts 100,000 rows; its label gives the training rows.
Warm work runs in this process. At 300,000 rows the default forest has 10 trees, on both sides.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import peers
from generated import table
from harness import SERVICE, report

import trees_service

LESSONS = Path(__file__).parent.parent / "examples" / "lessons"
WIDTHS = {"narrow": 11, "wide": 60}
LIBRARIES = ("scikit-learn", "lightgbm")


def lesson(name):
    return json.loads((LESSONS / f"{name}.json").read_bytes())


def race(*contestants):
    """Each one's best time and its result. They take turns, for a few seconds or once."""
    times, results = [float("inf")] * len(contestants), [None] * len(contestants)
    end = time.perf_counter() + 3
    for _ in range(7):
        for index, contestant in enumerate(contestants):
            start = time.perf_counter()
            results[index] = contestant()
            times[index] = min(times[index], time.perf_counter() - start)
        if time.perf_counter() > end:
            break
    return list(zip(times, results))


class Case:
    def __init__(self, rows, width, mixed, settings):
        self.label = f"{rows:,} {width} {'mixed' if mixed else 'numeric'} {settings}"
        self.rows, self.columns, self.mixed = rows, WIDTHS[width], mixed
        self.text = table(rows, self.columns, mixed)
        self.is_lesson = settings == "lesson"
        self.thresholds = 24 if self.is_lesson else 63

    def spec(self, kind):
        """Every setting of the model, so that the peers can be given the same."""
        if self.is_lesson:
            spec = next(model for model in lesson("compare")["models"] if model["kind"] == kind)
        else:
            spec = {"kind": kind} | ({"trees": 10} if kind == "forest" and self.rows > 1e5 else {})
        size = {"trees" if kind == "forest" else "rounds": 1, "maxDepth": 0}
        filled = self.our_fit(spec | size)["settings"]["model"]
        usual = trees_service.fit({"x": [0, 1], "y": [0, 1]}, "y", model=spec)["settings"]["model"]
        return filled | {key: usual[key] for key in size}

    def our_fit(self, spec):
        return trees_service.fit(
            {"csv": self.text}, "y", model=spec, max_thresholds=self.thresholds
        )

    def their_fit(self, library, spec):
        x, y = peers.read(library, self.text)
        model = peers.fit(library, spec, x, y, self.thresholds, self.columns)
        return lambda text: model(peers.read(library, text, x)[0])

    def show(self, work, library, theirs, ours):
        report(
            f"{work} {self.label} / {library}", theirs[0], ours[0], f"{theirs[1]:.3f} {ours[1]:.3f}"
        )


def our_predictions(model, text):
    return trees_service.predict(model, {"csv": text})["probabilities"]


def fitting(case, kind):
    spec, libraries = case.spec(kind), LIBRARIES if kind == "forest" else LIBRARIES[1:]
    (seconds, reply), *others = race(
        lambda: case.our_fit(spec),
        *(lambda name=name: case.their_fit(name, spec) for name in libraries),
    )
    test = table(5000, case.columns, case.mixed, seed=1)
    y = peers.read("lightgbm", test)[1]
    ours = seconds, peers.accuracy(peers.np.array(our_predictions(reply, test)), y)
    for library, (seconds, model) in zip(libraries, others):
        case.show(kind, library, (seconds, peers.accuracy(model(test), y)), ours)


def predicting(case):
    new = table(100_000, case.columns, case.mixed, seed=1)
    y = peers.read("lightgbm", new)[1]
    for kind in ("forest", "boosting"):
        spec = case.spec(kind)
        ours, theirs = case.our_fit(spec), case.their_fit("scikit-learn", spec)
        raced = race(lambda m=theirs: m(new), lambda m=ours: our_predictions(m, new))
        scored = [(seconds, peers.accuracy(peers.np.array(found), y)) for seconds, found in raced]
        case.show(f"predict {kind}", "scikit-learn", *scored)


def tuning(case):
    settings = {key: lesson("tune")[key] for key in ("model", "grid", "maxThresholds")}
    raced = race(
        lambda: peers.tune(case.text, *settings.values()),
        lambda: trees_service.tune({"csv": case.text}, "y", **settings)["chosen"]["scores"]["test"],
    )
    case.show("tune", "lightgbm", *raced)


def comparing(case):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_text(case.text)
        command = [*SERVICE, "compare", path, "--target", "y", "--json"]
        if case.is_lesson:
            models = map(json.dumps, lesson("compare")["models"][:4])
            command += ["--max-thresholds", "24", "--models", *models]

        def output(*command):
            return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

        keys = path, json.dumps(output(*command)["settings"]["models"]), str(case.thresholds)
        ours, *theirs = race(
            lambda: output(*command)["models"][-1]["scores"]["test"],
            *(
                lambda name=name: output(sys.executable, peers.__file__, name, *keys)
                for name in LIBRARIES
            ),
        )
    fastest, library = min(zip(theirs, LIBRARIES))
    case.show("compare", library, fastest, ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, values in [
        ("--work", ["forest", "boosting", "predict", "tune", "compare"]),
        ("--rows", [1000, 30_000, 300_000]),
        ("--width", list(WIDTHS)),
        ("--cells", ["numeric", "mixed"]),
        ("--settings", ["lesson", "default"]),
    ]:
        parser.add_argument(flag, nargs="+", default=values, type=type(values[0]))
    options = parser.parse_args()
    warm_up = Case(200, "narrow", True, "lesson")  # so that no import is timed
    for library in LIBRARIES:
        warm_up.their_fit(library, warm_up.spec("forest"))
    for rows, width, cells, settings in product(
        options.rows, options.width, options.cells, options.settings
    ):
        case = Case(rows, width, cells == "mixed", settings)
        for work in options.work:
            if work in ("forest", "boosting"):
                fitting(case, work)
            elif work == "predict" and rows <= 30_000:
                predicting(case)
            elif work == "tune" and case.is_lesson:
                tuning(case)
            elif work == "compare" and rows <= 30_000:
                comparing(case)


if __name__ == "__main__":
    main()
