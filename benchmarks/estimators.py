"""What the scikit-learn estimators add to a call on arrays, over the same work on the core."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
from generated import frame
from harness import report

from trees_service.sklearn import BoostingClassifier, ForestRegressor, TreeClassifier
from trees_service.table.contract.specs import BoostingSpec, ForestSpec, TreeSpec
from trees_service.table.core.encoder import Binning, Encoder, Feature
from trees_service.table.core.learners.training import plan_one, train_one
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.observations import Observations
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.explaining.thresholds import printable_thresholds
from trees_service.table.workers import Workers

SECONDS = 2  # for each line
# Small models, since the noise in timing a long fit would hide a millisecond.
MODELS = [
    (TreeClassifier(max_depth=4), TreeSpec(kind="tree", maxDepth=4), 2),
    (ForestRegressor(trees=5, max_depth=4), ForestSpec(trees=5, maxDepth=4), 0),
    (BoostingClassifier(rounds=5), BoostingSpec(kind="boosting", rounds=5), 3),
]


def core_fit(spec, X, targets, classes, places):
    features = [Feature(f"x{place}", "number") for place in places]
    columns = [X[:, place] for place in places]
    with Workers(1) as workers:
        encoder = Encoder.learn(features, columns, np.arange(len(X)), None, Binning(), workers)
        encoded = encoder.encode(columns, len(X), workers)
        data = TrainingSet(encoder, encoded, Observations(targets), classes, workers)
        model = train_one(data, plan_one(data, spec, data.size)).model
    if spec.kind == "tree":  # as `fit` does
        pairs = zip(encoder.features, columns)
        encoder = Encoder([replace(f, thresholds=printable_thresholds(f, c)) for f, c in pairs])
    return Predictor(model, encoder, "y", list(range(classes)))


def core_predict(predictor, X, places):
    columns = [X[:, n] if used else None for n, used in zip(places, predictor.used_columns)]
    with Workers(1) as workers:
        encoded = predictor.encoder.encode(columns, len(X), workers)
        outputs = predictor.model.predict(encoded, workers)
    return likeliest_class(outputs) if predictor.classes else outputs[0]


def compare(label, core, estimator):
    """They take turns, and each one's least time counts."""
    times, end = [], time.perf_counter() + SECONDS
    while len(times) < 10 or time.perf_counter() < end:
        start = time.perf_counter()
        core()
        middle = time.perf_counter()
        estimator()
        times.append((middle - start, time.perf_counter() - middle))
    theirs, ours = np.min(times, axis=0)
    report(label, theirs, ours, f"adds {(ours - theirs) * 1e3:.2f} ms")


def main():
    for rows, width in ((200, 11), (10_000, 20), (1_000, 200), (100_000, 20)):
        places = sorted(range(width), key=str)
        for estimator, spec, classes in MODELS:
            table = frame(rows, width, False, classes)
            y, X = table.pop("y").to_numpy(), np.ascontiguousarray(table)
            fit = partial(core_fit, spec, X, y.astype(float), classes, places)
            predictor, label = fit(), f"{type(estimator).__name__}, {rows:,} × {width}"
            compare(f"{label}: fit", fit, partial(estimator.fit, X, y))
            assert (estimator.predict(X) == core_predict(predictor, X, places)).all()
            for some in (X[:1], X):
                compare(
                    f"{label}: predict {len(some):,}",
                    partial(core_predict, predictor, some, places),
                    partial(estimator.predict, some),
                )


if __name__ == "__main__":
    main()
