"""Default models against scikit-learn's: python benchmarks/accuracy.py [FILE.csv:TARGET ...]

Both get the same columns and five splits (or $SPLITS). A positive lead is ours: points of
accuracy, or per cent of RMSE. scikit-learn's own and generated tables are always included.
"""

import os
import sys

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble

import trees_service

SPLITS = int(os.environ.get("SPLITS", 5))
MODELS = [{"kind": "forest"}, {"kind": "boosting"}]
PEERS = {
    "classification": [ensemble.RandomForestClassifier, ensemble.HistGradientBoostingClassifier],
    "regression": [ensemble.RandomForestRegressor, ensemble.HistGradientBoostingRegressor],
}


def tables(arguments):
    for argument in arguments:
        path, _, target = argument.rpartition(":")
        frame = pd.read_csv(path, sep=None, engine="python", na_values=[" "])
        yield f"{path.rpartition('/')[2][:14]} {target}", frame.dropna(subset=target), target
    for name, (x, y) in {
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "Friedman 1": datasets.make_friedman1(5000, noise=1, random_state=0),
        "clusters": datasets.make_classification(5000, n_informative=8, random_state=0),
    }.items():
        yield name, pd.DataFrame(x).add_prefix("x").assign(y=y), "y"


def parts(rows, seed):
    place = np.random.default_rng(seed).permutation(rows) / rows
    return np.where(place < 0.6, "train", np.where(place < 0.8, "validation", "test"))


def ours(frame, target, seed, **settings):
    table = frame.assign(part=parts(len(frame), seed))
    reply = trees_service.compare(table, target, split={"column": "part"}, **settings)
    return reply["data"], [model["scores"]["test"] for model in reply["models"]]


def theirs(frame, target, seed, data):
    x = frame[[feature["name"] for feature in data["features"]]].copy()
    for feature in data["features"]:
        if feature["kind"] == "date":
            x[feature["name"]] = pd.to_datetime(x[feature["name"]]).astype("int64")
    x, y, part = pd.get_dummies(x), frame[target], parts(len(frame), seed)
    scores = []
    for peer in PEERS[data["task"]]:
        model = peer(random_state=seed).fit(x[part == "train"], y[part == "train"])
        guesses, truth = model.predict(x[part == "test"]), y[part == "test"]
        regression = data["task"] == "regression"
        scores.append(
            np.mean((guesses - truth) ** 2) ** 0.5 if regression else np.mean(guesses == truth)
        )
    return scores


def leads(task, our_scores, their_scores):
    return 100 * (
        our_scores - their_scores if task == "classification" else 1 - our_scores / their_scores
    )


def main(arguments):
    print(f"{'':<30}{'forest':>10}{'peer':>10}{'lead':>7}{'boosting':>12}{'peer':>10}{'lead':>7}")
    for name, frame, target in tables(arguments):
        scores = []
        for seed in range(SPLITS):
            data, our_scores = ours(frame, target, seed, models=MODELS)
            scores.append([our_scores, theirs(frame, target, seed, data)])
        means = np.mean(scores, axis=0)
        rows = zip(*means, leads(data["task"], *means))
        print(
            f"{name:<30}" + "  ".join(f"{a:>10.4g}{b:>10.4g}{lead:>+7.1f}" for a, b, lead in rows)
        )


if __name__ == "__main__":
    main(sys.argv[1:])
