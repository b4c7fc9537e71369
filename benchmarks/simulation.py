"""Whether `compare`'s statistics hold, on generated tables whose truth is known.

python benchmarks/simulation.py [--runs N] [noise signal models equal intervals]
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import trees_service

compare = partial(trees_service.compare, target="y", threads=1)

AUC_75 = 0.954  # the gap between two normal classes, in standard deviations
TARGETS = {  # from a signal, which is 0 for pure noise
    "balanced": lambda random, signal: (signal + random.logistic(size=len(signal)) > 0) * 1,
    "3% positive": lambda random, signal: (signal + random.logistic(size=len(signal)) > 3.48) * 1,
    "three classes": lambda random, signal: np.digitize(
        signal + random.logistic(size=len(signal)), [-0.7, 0.7]
    ),
    "normal": lambda random, signal: signal + random.normal(size=len(signal)),
    "lognormal": lambda random, signal: signal + random.lognormal(size=len(signal)),
    "t(2.5)": lambda random, signal: signal + random.standard_t(2.5, len(signal)),
}
NOISY_WAYS = ["drift", "drift in classes", "weights", "weights in classes", "counts", "exposure"]
RIVALS = {
    "forest": {"kind": "forest"},
    "boosting": {"kind": "boosting"},
    "deep tree": {"trees": 1, "features": 6, "minLeaf": 5},
    "tree on two features": {"trees": 1, "features": 2, "featuresPer": "tree", "maxDepth": 3},
}


def features(random, rows, count=6):
    return {f"x{n}": random.normal(size=rows) for n in range(count)}


def table(seed, rows, target, strength=1.0):
    """x0 and x1 count alike."""
    random = np.random.default_rng(seed)
    while True:
        x = features(random, rows) | {"colour": random.choice(list("abcd"), rows)}
        y = TARGETS[target](random, strength * (x["x0"] + x["x1"]))
        if np.ptp(y):
            return x | {"y": y}


def noise(seed, rows, target, **keys):
    return {"beats": compare(table(seed, rows, target, 0), **keys)["beatsBaseline"]}


def noise_by_model(seed, rows, way):
    """Whether each default model beats the baseline, under a drift, with weights or on counts."""
    random, cells, keys = np.random.default_rng(seed + 1), table(seed, rows, "normal", 0), {}
    if way.startswith("drift"):
        target = TARGETS["balanced" if way.endswith("classes") else "normal"]
        cells |= {"day": np.arange(rows), "y": target(random, np.linspace(-2, 2, rows))}
        keys = {"time": "day", "ignore": "day"}
    elif way.startswith("weights"):
        cells["y"] = cells["y"] > 1 if way.endswith("classes") else cells["y"]
        cells["w"], keys = random.lognormal(size=rows), {"weights": "w"}
    elif way == "exposure":
        cells["e"], keys = random.uniform(0.05, 2, rows), {"exposure": "e"}
        cells["y"] = random.poisson(0.4 * cells["e"])
    else:
        cells["y"] = random.negative_binomial(0.5, 0.6, rows)
    reply = compare(cells, checks=False, **keys)
    beats = {model["name"]: model["versusBaseline"]["better"] for model in reply["models"]}
    return beats | {"verdict": reply["beatsBaseline"]}


def noise_by_subject(seed, rows, target):
    """Five rows for each subject, which share its target and nearly its features."""
    subjects, random = table(seed, rows // 5, target, 0), np.random.default_rng(seed + 1)
    cells = {name: column.repeat(5) for name, column in subjects.items()}
    cells |= {"x0": cells["x0"] + random.normal(0, 0.1, rows), "who": np.arange(rows) // 5}
    return {"beats": compare(cells, split={"group": "who"})["beatsBaseline"]}


def noise_that_drifts(seed, rows, target, **keys):
    """The target drifts with time, which is no feature; the features mean nothing."""
    random, day = np.random.default_rng(seed), np.arange(rows)
    cells = features(random, rows) | {
        "day": day,
        "y": TARGETS[target](random, 3 * day / rows - 1.5),
    }
    reply = compare(cells, split={"time": "day", "folds": 5}, ignore="day", checks=False, **keys)
    return {"beats": reply["beatsBaseline"]}


def signal(seed, informative):
    """5% of 2,000 rows are positive, and the best possible AUC is 0.75."""
    random = np.random.default_rng(seed)
    x, y = features(random, 2000), (random.random(2000) < 0.05) * 1
    for name in list(x)[:informative]:
        x[name] += y * AUC_75 / informative**0.5
    return {"beats": compare(x | {"y": y})["beatsBaseline"]}


def equal(seed, rows, target, kind):
    """Two models that differ in their seed alone, on six features that count alike."""
    random = np.random.default_rng(seed)
    x = features(random, rows)
    y = TARGETS[target](random, sum(x.values()) * 0.7)
    reply = compare(x | {"y": y}, models=[RIVALS[kind] | {"seed": 2 * seed + n} for n in (1, 2)])
    return {"better": not all(model["versusChosen"]["withinNoise"] for model in reply["models"])}


def intervals(seed, rows, target, **keys):
    """The truth is what the chosen model, fitted on the whole table, scores on many new rows."""
    seen = table(seed, rows, target)
    chosen = compare(seen, **keys)["chosen"]
    model = trees_service.fit(seen, "y", model=chosen["model"], threads=1)
    truth = trees_service.evaluate(model, table(10**6 + seed, 20_000, target), threads=1)["metrics"]
    return {
        name: None if name in chosen["metrics"]["rough"] else low <= truth[name] <= high
        for name, (low, high) in chosen["metrics"]["intervals"].items()
    }


def cases():
    sized = [(rows, target) for rows in (100, 2000) for target in TARGETS]
    few = [case for case in sized if case[1] in ("balanced", "normal")]
    held_out = {"split": {"test": 0.2}}
    return {
        "noise": [
            *(partial(noise, rows=rows, target=target) for rows, target in sized),
            *(
                partial(noise, rows=300, target=target, metric=metric)
                for target in ("balanced", "3% positive")
                for metric in ("accuracy", "balancedAccuracy", "auc", "averagePrecision")
            ),
            partial(noise, rows=300, target="lognormal", metric="mae"),
            *(partial(noise_by_subject, rows=300, target=t) for t in ("balanced", "normal")),
            partial(noise_that_drifts, rows=300, target="normal"),
            partial(noise_that_drifts, rows=300, target="balanced", metric="auc"),
        ],
        "signal": [partial(signal, informative=count) for count in (1, 2, 4)],
        "equal": [
            partial(equal, rows=rows, target=target, kind=kind)
            for rows, target in few
            for kind in RIVALS
        ],
        "models": [partial(noise_by_model, rows=300, way=way) for way in NOISY_WAYS],
        "intervals": [
            *(partial(intervals, rows=rows, target=target) for rows, target in sized),
            partial(intervals, rows=1250, target="lognormal", **held_out),
        ],
    }


def shares(outcomes):
    """For each key, how often it was true, and of how many runs that had an answer."""
    true, answered = Counter(), Counter()
    for outcome in outcomes:
        true.update(key for key, value in outcome.items() if value)
        answered.update({key: value is not None for key, value in outcome.items()})
    return {key: (true[key] / max(runs, 1), runs) for key, runs in answered.items()}


def main(cases, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=list(cases))
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)
    with ProcessPoolExecutor() as pool:
        for part in options.parts:
            for case in cases[part]:
                found = shares(pool.map(case, seeds)).items()
                label = " ".join([case.func.__name__, *map(str, case.keywords.values())])
                figures = ", ".join(
                    f"{key} {share:.1%} of {runs:d}" for key, (share, runs) in found
                )
                print(f"{label:<45}{figures}", flush=True)


if __name__ == "__main__":
    main(cases(), __doc__)
