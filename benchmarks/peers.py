"""Our models, fitted by scikit-learn or LightGBM on one thread, from the same CSV text.

As a script it does what `compare` does: peers.py LIBRARY FILE MODELS_JSON THRESHOLDS
The target is the column y, of 0 and 1.
"""

import io
import json
import sys

import numpy as np
import pandas as pd


def read(library, text, like=None):
    """Features and target. `like` gives the training features, whose coding is kept."""
    x = pd.read_csv(io.StringIO(text))
    y = x.pop("y").to_numpy()
    words = x.select_dtypes(exclude="number").columns
    if library == "lightgbm":
        return x.astype(dict.fromkeys(words, "category")), y
    x = pd.get_dummies(x) if len(words) else x
    return (x if like is None else x.reindex(columns=like.columns, fill_value=0)), y


def fit(library, spec, x, y, thresholds, columns):
    """A function from features to the probability of 1. `columns` counts the table's features."""
    share = min(spec.get("features", columns) / columns, 1.0)
    return (_lightgbm if library == "lightgbm" else _scikit_learn)(spec, x, y, thresholds, share)


def _scikit_learn(spec, x, y, thresholds, share):
    from sklearn import ensemble, tree

    shape = {"max_depth": spec["maxDepth"], "min_samples_leaf": spec["minLeaf"], "random_state": 0}
    if spec["kind"] == "tree":
        model = tree.DecisionTreeClassifier(**shape)
    elif spec["kind"] == "forest":  # it draws features at each node only
        model = ensemble.RandomForestClassifier(spec["trees"], max_features=share, **shape)
    else:
        model = ensemble.HistGradientBoostingClassifier(
            learning_rate=spec["rate"],
            max_iter=spec["rounds"],
            max_leaf_nodes=None,
            l2_regularization=spec["l2"],
            max_bins=thresholds + 1,
            early_stopping=False,
            **shape,
        )
    model.fit(x, y)
    return lambda rows: model.predict_proba(rows)[:, 1]


def _lightgbm(spec, x, y, thresholds, share):
    import lightgbm

    settings = {
        "max_depth": spec["maxDepth"],
        "num_leaves": max(2, min(2 ** spec["maxDepth"], len(y) // spec["minLeaf"])),
        "min_data_in_leaf": spec["minLeaf"],
        "max_bin": thresholds + 1,
        "num_threads": 1,
        "force_row_wise": True,  # its quicker layout here; unset, it times both on every fit
        "max_cat_to_onehot": 64,  # one level against the rest, as ours
        "verbose": -1,
    }
    if spec["kind"] == "tree":
        settings |= {"objective": "l2", "learning_rate": 1}
    elif spec["kind"] == "forest":
        drawn = "feature_fraction" if spec["featuresPer"] == "tree" else "feature_fraction_bynode"
        settings |= {"objective": "l2", "boosting": "rf", drawn: share}
        settings |= {"bagging_fraction": 0.632, "bagging_freq": 1}  # a bootstrap's distinct rows
    else:
        settings |= {"objective": "binary", "learning_rate": spec["rate"], "lambda_l2": spec["l2"]}
    data = x if isinstance(x, lightgbm.Dataset) else lightgbm.Dataset(x, y)
    model = lightgbm.train(settings, data, spec.get("trees", spec.get("rounds", 1)))
    return lambda rows: model.predict(rows, num_threads=1)


def split(x, y):
    """Train, validation and test, 60/20/20."""
    order = np.random.default_rng(0).permutation(len(y))
    return [(x.iloc[rows], y[rows]) for rows in np.split(order, [len(y) * 3 // 5, len(y) * 4 // 5])]


def accuracy(probabilities, y):
    return float(np.mean((probabilities > 0.5) == y))


def tune(text, spec, grid, thresholds):
    """The test score of LightGBM's best forest on validation. The table is binned once."""
    import lightgbm

    x, y = read("lightgbm", text)
    train, validation, test = split(x, y)
    data = lightgbm.Dataset(*train, params={"max_bin": thresholds + 1, "verbose": -1})
    cells = [
        spec | {"features": f, "maxDepth": d} for f in grid["features"] for d in grid["maxDepth"]
    ]
    models = [fit("lightgbm", cell, data, train[1], thresholds, x.shape[1]) for cell in cells]
    best = max(models, key=lambda model: accuracy(model(validation[0]), validation[1]))
    return accuracy(best(test[0]), test[1])


def compare(library, text, specs, thresholds):
    """The stack's test score. Like ours, each model is also scored on every part."""
    columns = text.partition("\n")[0].count(",")
    parts = split(*read(library, text))
    (x, y), (*bases, stack) = parts[0], specs
    models = [fit(library, spec, x, y, thresholds, columns) for spec in bases]
    outputs = [np.array([model(rows) for model in models]) for rows, _ in parts]
    inputs, targets = outputs[1], parts[1][1]
    if stack["fitOn"] == "outOfFold":
        inputs, targets = np.empty_like(outputs[0]), y
        for fold in range(stack["folds"]):
            held = np.arange(len(y)) % stack["folds"] == fold
            for row, spec in zip(inputs, bases):
                row[held] = fit(library, spec, x[~held], y[~held], thresholds, columns)(x[held])
    weights, bias = np.zeros(len(bases)), 0.0
    for _ in range(400):
        errors = 1 / (1 + np.exp(-weights @ inputs - bias)) - targets
        weights, bias = weights - 2 * inputs @ errors / len(errors), bias - 2 * errors.mean()
    return accuracy(weights @ outputs[2] + bias + 0.5, parts[2][1])


if __name__ == "__main__":
    if sys.argv[1] == "lightgbm":
        sys.modules["sklearn"] = None  # LightGBM imports it if it can, which takes half a second
    with open(sys.argv[2]) as file:
        print(compare(sys.argv[1], file.read(), json.loads(sys.argv[3]), int(sys.argv[4])))
