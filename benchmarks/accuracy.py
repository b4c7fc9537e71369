"""Our default models against the peers' defaults, on public tables.

python benchmarks/accuracy.py [--cache FILE] [--timed] [FILE.csv:TARGET ...]

A loss is log loss or RMSE over four folds, so each row is tested once. Tables alternate between two
halves; the defaults were chosen on the first. --cache keeps the peers' results between runs, and
--timed fits one fold again, for times from a single run.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from public_tables import tables
from sklearn.model_selection import KFold, StratifiedKFold

import trees_service

FOLDS = 4
LEAST_PROBABILITY = 1e-6  # a forest may give a class none, which would cost without bound
PAIRS = [("boosting", "catboost"), ("boosting", "lightgbm"), ("forest", "scikit-learn")]


def ours(spec):
    def outputs(table, x, y, new):
        model = trees_service.fit(x.assign(y=y), "y", task=table.task, model=spec)
        reply = trees_service.predict(model, new)
        if table.task == "regression":
            return np.array(reply["predictions"])
        chances = np.array(reply["probabilities"])
        return chances if chances.ndim == 2 else np.column_stack([1 - chances, chances])

    return outputs


def theirs(library):
    def outputs(table, x, y, new):
        classifies = table.task == "classification"
        text = list(x.select_dtypes(exclude="number"))
        both = pd.concat([x, new])
        if library == "catboost":
            import catboost

            kind = catboost.CatBoostClassifier if classifies else catboost.CatBoostRegressor
            model = kind(cat_features=text, verbose=False, allow_writing_files=False)
        elif library == "lightgbm":
            import lightgbm

            model = (lightgbm.LGBMClassifier if classifies else lightgbm.LGBMRegressor)(verbose=-1)
            both = both.astype(dict.fromkeys(text, "category"))
        else:
            from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

            kind = RandomForestClassifier if classifies else RandomForestRegressor
            model, both = kind(n_jobs=-1, random_state=0), pd.get_dummies(both)
        model.fit(both[: len(x)], y)
        return (model.predict_proba if classifies else model.predict)(both[len(x) :])

    return outputs


def measured(learner, table, folds=FOLDS):
    """The loss, and the seconds that a fold takes to fit and predict."""
    classifies = table.task == "classification"
    splitter = (StratifiedKFold if classifies else KFold)(FOLDS, shuffle=True, random_state=0)
    losses, start = [], time.perf_counter()
    for train, test in list(splitter.split(table.x, table.y))[:folds]:
        found = learner(table, table.x.iloc[train], table.y.iloc[train], table.x.iloc[test])
        truth = table.y.to_numpy()[test]
        if classifies:
            losses += list(-np.log(found[np.arange(len(test)), truth].clip(LEAST_PROBABILITY)))
        else:
            losses += list((found - truth) ** 2)
    return float(np.mean(losses) ** (1 if classifies else 0.5)), (
        time.perf_counter() - start
    ) / folds


def peer_results(table, cache):
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    if table.name not in known:
        known[table.name] = {peer: measured(theirs(peer), table) for _, peer in PAIRS}
        if cache:
            cache.write_text(json.dumps(known))
    return known[table.name]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--timed", action="store_true")
    options = parser.parse_args()
    learners = {kind: ours({"kind": kind}) for kind, _ in PAIRS}
    print(f"{'loss over that of':<34}", *(f"{peer:>13}" for _, peer in PAIRS), " CatBoost's time")
    lines, times = [], []
    for table in tables(options.files):
        results = peer_results(table, options.cache)
        results |= {kind: measured(learner, table) for kind, learner in learners.items()}
        seconds = [results[name][1] for name in PAIRS[0]]
        if options.timed:
            seconds[1] = measured(theirs("catboost"), table, 1)[1]
        times.append(seconds)
        lines.append([*(results[a][0] / results[b][0] for a, b in PAIRS), seconds[0] / seconds[1]])
        print(f"{table.name[:34]:<34}", *(f"{ratio:>13.3f}" for ratio in lines[-1]), flush=True)
    for label, part in ("first half", lines[::2]), ("second half", lines[1::2]), ("all", lines):
        print(f"{label:<34}", *(f"{geometric_mean(ratios):>13.3f}" for ratios in zip(*part)))
    print("Seconds in all: ours {:.1f}, CatBoost {:.1f}".format(*np.sum(times, axis=0)))


if __name__ == "__main__":
    main()
