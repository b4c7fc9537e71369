"""The fits of a default `compare`, by scikit-learn and LightGBM on all cores.

python benchmarks/compare_peer.py FILE.csv SETTINGS, where SETTINGS are the reply's, as JSON.

It is spared the rest: the search along the pruning path, training scores, importance and checks.
"""

import json
import os
import sys

import lightgbm
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn import ensemble, impute, linear_model, model_selection, pipeline, preprocessing, tree


def outputs(model, x):
    return model.predict_proba(x)[:, 1] if hasattr(model, "classes_") else model.predict(x)


def one_split(x, y, train, held, specs, threads):
    """The stack's outputs on the held rows."""
    classifies, (one, forest, boosting, *_) = y.dtype.kind == "i", specs
    kind, x_train, y_train = "Classifier" if classifies else "Regressor", x[train], y[train]

    def folds(count):
        return list(model_selection.KFold(count, shuffle=True, random_state=0).split(x_train))

    def sizes(spec):
        return {"max_depth": spec["maxDepth"], "min_samples_leaf": spec["minLeaf"]}

    def grown(rows):
        model = getattr(tree, "DecisionTree" + kind)(**sizes(one))
        return model.fit(x_train[rows], y_train[rows])

    unseen, inner = np.empty((len(train), 4)), folds(5)
    jobs = [delayed(grown)(rows) for rows in (slice(None), *(rows for rows, _ in inner))]
    single, *trials = Parallel(threads, prefer="threads")(jobs)
    for trial, (_, rows) in zip(trials, inner):
        unseen[rows, 0] = outputs(trial, x_train[rows])

    bagged = getattr(ensemble, "RandomForest" + kind)(
        forest["trees"], max_features=forest["features"], oob_score=True, n_jobs=threads
    )
    bagged.set_params(**sizes(forest)).fit(x_train, y_train)
    unseen[:, 1] = bagged.oob_decision_function_[:, 1] if classifies else bagged.oob_prediction_

    settings = {
        "objective": "binary" if classifies else "l2",
        "learning_rate": boosting["rate"],
        "max_depth": boosting["maxDepth"],
        "num_leaves": 2 ** boosting["maxDepth"],
        "min_data_in_leaf": boosting["minLeaf"],
        "lambda_l2": boosting["l2"],
        "feature_fraction_bynode": boosting["features"] / x.shape[1],
        "bagging_fraction": boosting["rowShare"],
        "bagging_freq": 1,
        "num_threads": threads,
        "force_col_wise": True,
        "verbose": -1,
    }
    inner, stop = folds(boosting["folds"]), lightgbm.early_stopping(25, verbose=False)
    data = lightgbm.Dataset(x_train, y_train)
    found = lightgbm.cv(settings, data, 2000, inner, callbacks=[stop], return_cvbooster=True)
    for booster, (_, rows) in zip(found["cvbooster"].boosters, inner):
        unseen[rows, 2] = booster.predict(x_train[rows], num_threads=threads)

    # With one penalty, and text as codes, which is less than our linear model does.
    plain = linear_model.LogisticRegression() if classifies else linear_model.Ridge()
    linear = pipeline.make_pipeline(impute.SimpleImputer(), preprocessing.StandardScaler(), plain)
    for rows, others in folds(5):
        unseen[others, 3] = outputs(linear.fit(x_train[rows], y_train[rows]), x_train[others])
    linear.fit(x_train, y_train)

    layer = linear_model.LogisticRegression() if classifies else linear_model.Ridge()
    boosted = np.mean(found["cvbooster"].predict(x[held], num_threads=threads), axis=0)
    members = np.column_stack(
        [outputs(single, x[held]), outputs(bagged, x[held]), boosted, outputs(linear, x[held])]
    )
    return outputs(layer.fit(unseen, y_train), members)


def main(path, settings):
    frame, split = pd.read_csv(path), settings["split"]
    y = frame.pop("y").to_numpy()
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.factorize(frame[name], sort=True)[0]
    x, cores = frame.to_numpy(np.float32), os.cpu_count()
    if "folds" in split:  # side by side, which suits small tables best
        splits = list(model_selection.KFold(split["folds"], shuffle=True).split(x))
    else:
        splits = [model_selection.train_test_split(np.arange(len(y)), test_size=0.4)]
    threads = cores if len(splits) == 1 else 1
    jobs = [delayed(one_split)(x, y, *rows, settings["models"], threads) for rows in splits]
    for (_, held), said in zip(splits, Parallel(cores // threads, prefer="threads")(jobs)):
        print(np.mean((said - y[held]) ** 2))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
