"""Our models' settings, fitted by other libraries, each in its quickest way.

Each learner takes features, a target, a spec, the number of classes (0 for regression), the
thresholds and the threads; a booster also takes row weights. It returns a function from
features to numbers or probabilities.
"""

import io

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from generated import LEVELS
from sklearn import ensemble

OBJECTIVES = {  # LightGBM's and XGBoost's names
    "squared": ("l2", "reg:squarederror"),
    "absolute": ("l1", "reg:absoluteerror"),
    "quantile": ("quantile", "reg:quantileerror"),
    "poisson": ("poisson", "count:poisson"),
    "two classes": ("binary", "binary:logistic"),
    "more classes": ("multiclass", "multi:softprob"),
}


def _objective(spec, classes):
    usual = {0: "squared", 2: "two classes"}.get(classes, "more classes")
    return OBJECTIVES[spec.get("loss", usual)]


def read(source):
    """Features and target, from a DataFrame or from CSV text."""
    if isinstance(source, str):
        source = pd.read_csv(io.BytesIO(source.encode()), engine="pyarrow")
        text = source.select_dtypes(exclude="number")
        source = source.astype(dict.fromkeys(text, pd.CategoricalDtype(LEVELS)))
    return source.drop(columns="y"), source["y"].to_numpy()


def _lightgbm_settings(rows, spec, thresholds, threads):
    return {
        "max_depth": spec["maxDepth"],
        "num_leaves": max(2, min(2 ** spec["maxDepth"], rows // spec["minLeaf"])),
        "min_data_in_leaf": spec["minLeaf"],
        "max_bin": thresholds + 1,
        "num_threads": threads,
        "force_row_wise": True,  # its quicker layout here; unset, it times both on every fit
        "verbose": -1,
    }


def lightgbm_boosting(x, y, spec, classes, thresholds, threads, weights=None):
    settings = _lightgbm_settings(len(y), spec, thresholds, threads)
    settings |= {"learning_rate": spec["rate"], "lambda_l2": spec["l2"]}
    settings["objective"] = _objective(spec, classes)[0]
    settings["alpha"] = spec.get("quantile", 0.5)
    settings["poisson_max_delta_step"] = 1e-6  # by default it halves the rate
    settings["num_class"] = classes if classes > 2 else 1
    model = lightgbm.train(settings, lightgbm.Dataset(x, y, weight=weights), spec["rounds"])
    return lambda rows: model.predict(rows, num_threads=threads)


def xgboost_boosting(x, y, spec, classes, thresholds, threads, weights=None):
    settings = {
        "objective": _objective(spec, classes)[1],
        "num_class": classes if classes > 2 else 0,
        "max_depth": spec["maxDepth"],
        "eta": spec["rate"],
        "lambda": spec["l2"],
        # It bounds a leaf's curvature, not its rows; a row of classes has about 0.15.
        "min_child_weight": spec["minLeaf"] * (0.15 if classes else 1),
        "max_bin": thresholds + 1,
        "nthread": threads,
    }
    if "quantile" in spec:
        settings["quantile_alpha"] = spec["quantile"]
    data = xgboost.QuantileDMatrix(
        x, y, weight=weights, max_bin=thresholds + 1, nthread=threads, enable_categorical=True
    )
    return xgboost.train(settings, data, spec["rounds"]).inplace_predict


def scikit_learn_forest(x, y, spec, classes, thresholds, threads):
    """Text goes in as codes, which is quicker than indicators. It has no bins."""

    def coded(rows):
        return rows.assign(**{n: rows[n].cat.codes for n in rows.select_dtypes("category")})

    kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    model = kind(
        spec["trees"],
        max_depth=spec["maxDepth"],
        min_samples_leaf=spec["minLeaf"],
        max_features=spec["features"],
        n_jobs=threads,
        random_state=0,
    ).fit(coded(x), y)
    if classes == 2:
        return lambda rows: model.predict_proba(coded(rows))[:, 1]
    return lambda rows: (model.predict_proba if classes else model.predict)(coded(rows))


def lightgbm_tune(x, y, spec, grid, thresholds, threads):
    """The test accuracy of LightGBM's best forest on validation. The table is binned once."""
    order = np.random.default_rng(0).permutation(len(y))
    train, validation, test = np.split(order, [len(y) * 3 // 5, len(y) * 4 // 5])
    data = lightgbm.Dataset(x.iloc[train], y[train], params={"max_bin": thresholds + 1})

    def forest(features, depth):
        settings = _lightgbm_settings(len(train), spec | {"maxDepth": depth}, thresholds, threads)
        settings |= {"objective": "l2", "boosting": "rf", "feature_fraction": features / x.shape[1]}
        settings |= {"bagging_fraction": 0.632, "bagging_freq": 1}  # a bootstrap's distinct rows
        return lightgbm.train(settings, data, spec["trees"])

    def accuracy(model, rows, truth):
        return float(np.mean((model.predict(rows, num_threads=threads) > 0.5) == truth))

    forests = [forest(f, depth) for f in grid["features"] for depth in grid["maxDepth"]]
    held = x.iloc[validation], y[validation]
    return accuracy(max(forests, key=lambda model: accuracy(model, *held)), x.iloc[test], y[test])
