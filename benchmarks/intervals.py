"""How many new rows a 90% prediction interval covers, overall and by quarter of the predictions.

python benchmarks/intervals.py [--runs N] [--rows 300 3000]
"""

import argparse
from itertools import product

import numpy as np

import trees_service

NOISES = {  # each gives a target, from a signal and from a feature that has no part in the signal
    "skewed": lambda random, signal, other: signal + random.lognormal(size=len(signal)),
    "growing": lambda random, signal, other: np.exp(signal / 2) * random.gamma(2, size=len(signal)),
    "uneven": lambda random, signal, other: (
        signal + np.exp(other / 2 - signal / 4) * (1 - random.exponential(size=len(signal)))
    ),
}


def table(seed, rows, noise):
    random = np.random.default_rng(seed)
    x = random.normal(size=(5, rows))
    y = NOISES[noise](random, x[0] + np.sin(2 * x[1]) + (x[2] > 0), x[3])
    return {f"x{number}": cells for number, cells in enumerate(x)} | {"y": y}


def measured(seed, rows, noise, kind):
    model = trees_service.fit(table(seed, rows, noise), "y", model=kind, interval=0.9)
    new = table(10**6 + seed, 20_000, noise)
    said = trees_service.predict(model, new)
    is_inside = (said["lower"] <= new["y"]) & (new["y"] <= said["upper"])
    quarters = is_inside[np.argsort(said["predictions"], kind="stable")].reshape(4, -1)
    return is_inside.mean(), quarters.mean(axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--rows", type=int, nargs="+", default=[300, 3000])
    options = parser.parse_args()
    kinds = "tree", "forest", "boosting", "linear", "stack"
    for rows, noise, kind in product(options.rows, NOISES, kinds):
        overall, quarters = zip(*(measured(n, rows, noise, kind) for n in range(options.runs)))
        print(
            f"{rows:>6} rows, {noise:<8}{kind:<9} covers {np.mean(overall):.1%} "
            f"({min(overall):.1%} to {max(overall):.1%}); the worst quarter "
            f"{np.mean(quarters, axis=0).min():.1%} on average, and once {np.min(quarters):.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
