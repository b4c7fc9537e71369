"""Weighted fits and each loss beside LightGBM and XGBoost, at matching settings, on one thread.

python benchmarks/losses.py [--rows 1000 30000 300000]

Each line gives the faster peer's time, ours, their ratio, and our test loss over LightGBM's.
"""

import argparse
from collections import defaultdict
from functools import partial
from itertools import product
from statistics import geometric_mean

import numpy as np
import peers
import pyarrow
from generated import frame
from harness import report
from sklearn import metrics
from tables import BOOSTERS, BOOSTING, THRESHOLDS, WIDTHS, race

import trees_service

CASES = {  # the model's settings, the classes, and the test loss
    "weighted, two classes": ({}, 2, metrics.log_loss),
    "weighted, squared": ({}, 0, metrics.root_mean_squared_error),
    "absolute": ({"loss": "absolute"}, 0, metrics.mean_absolute_error),
    "quantile": (
        {"loss": "quantile", "quantile": 0.9},
        0,
        partial(metrics.mean_pinball_loss, alpha=0.9),
    ),
    "poisson": ({"loss": "poisson"}, 0, metrics.mean_poisson_deviance),
}


def table(name, rows, columns, mixed, seed):
    """And its weights, if the case has any."""
    made, random = (
        frame(rows, columns, mixed, CASES[name][1], seed),
        np.random.default_rng(seed + 10**6),
    )
    if name == "poisson":
        made["y"] = random.poisson(np.exp(made["y"].clip(-4, 4) / 2))
    return made, random.lognormal(0, 0.7, rows) if name.startswith("weighted") else None


def measure(name, rows, columns, mixed, seed):
    """Each one's seconds and test loss."""
    settings, classes, loss = CASES[name]
    train, weights = table(name, rows, columns, mixed, 2 * seed)
    test, test_weights = table(name, 30_000, columns, mixed, 2 * seed + 1)
    spec, keys = BOOSTING | settings, {} if weights is None else {"weights": "w"}
    given = train.assign(w=weights) if keys else train

    def ours():
        model = trees_service.fit(given, "y", model=spec, threads=1, **keys)
        key = "probabilities" if classes else "predictions"
        return lambda rows: trees_service.predict(model, rows)[key]

    def theirs(learner):
        return learner(*peers.read(train), spec, classes, THRESHOLDS, 1, weights)

    raced = race({"ours": ours} | {peer: partial(theirs, one) for peer, one in BOOSTERS.items()})
    features, target = peers.read(test)
    return {
        who: (seconds, loss(target, model(features), sample_weight=test_weights))
        for who, (seconds, model) in raced.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 30_000, 300_000])
    parser.add_argument("--cases", nargs="+", default=list(CASES))
    parser.add_argument("--tables", type=int, default=3, help="of each shape")
    options, ratios = parser.parse_args(), defaultdict(list)
    pyarrow.set_cpu_count(1)
    measure("poisson", 200, 11, True, 0)  # so that no import is timed
    shapes = product(options.cases, options.rows, WIDTHS.values(), (0, 1), range(options.tables))
    for seed, (name, rows, columns, mixed, _) in enumerate(shapes):
        found = measure(name, rows, columns, mixed, seed)
        (seconds, loss), peer = found.pop("ours"), min(found, key=found.get)
        label = f"{name}, {rows:,} × {columns} {'mixed' if mixed else 'numeric'} / {peer}"
        loss /= found["lightgbm"][1]
        ratios[name, rows].append((report(label, found[peer][0], seconds, f"{loss:.3f}"), loss))
    for (name, rows), found in ratios.items():
        speeds, losses = zip(*found)
        print(
            f"{name:<24}{rows:>8,} rows: {min(speeds):.1f} to {max(speeds):.1f}×, geometric mean "
            f"{geometric_mean(speeds):.1f}; loss {min(losses):.3f} to {max(losses):.3f}, "
            f"geometric mean {geometric_mean(losses):.3f}"
        )


if __name__ == "__main__":
    main()
