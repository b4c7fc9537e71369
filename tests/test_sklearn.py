"""The scikit-learn estimators: its conventions, and agreement with `fit` and `predict`."""

import json
import pickle
import pickletools
import subprocess
import sys
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import trees_service
from tests.support import ROOT
from trees_service.sklearn import (
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
    TreeClassifier,
    TreeRegressor,
)
from trees_service.table.contract.specs import BoostingSpec, ForestSpec, TreeSpec

CLASSIFIERS = [TreeClassifier, ForestClassifier, BoostingClassifier]
REGRESSORS = [TreeRegressor, ForestRegressor, BoostingRegressor]
each_estimator = pytest.mark.parametrize("kind", CLASSIFIERS + REGRESSORS)
ROWS = 240
# scikit-learn excuses its own forests and boosting from this one. Bootstrap samples, folds and the
# default `min_leaf` go by rows, so a heavy row is not several.
EXCUSED = "check_sample_weight_equivalence_on_dense_data"


def numbers(seed=0):
    """With over ten columns, since x10 comes before x2 by name."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(ROWS, 12))
    signal = 2 * X[:, 2] + X[:, 10] + random.normal(0, 0.3, ROWS)
    X[random.random(X.shape) < 0.03] = np.nan
    return X, signal


def mixed(seed=0):
    """Every column matters, and each is of a type that could be misread."""
    random = np.random.default_rng(seed)
    a, b, c, d, e, f, g, h, i = random.integers(0, 4, (9, ROWS))
    frame = pd.DataFrame(
        {
            "word": np.array(["a", "A", "NA", None], object)[a],
            "digits": np.array(["1", "01", "1.0", "2"])[b],
            "grade": pd.Categorical.from_codes(c - 1, [30, 10, 20]),
            "flag": d > 1,
            "ticked": pd.array(np.where(e > 1, True, None), "boolean"),
            "day": pd.to_datetime(np.where(f, f * 400.25, np.nan), unit="D", utc=True),
            "wait": pd.to_timedelta(g, "h"),
            "count": pd.array(np.where(h, h, None), "Int64"),
            "size": (i / 10).astype("float32"),
        }
    )
    return frame, (a % 2 + b % 2 + c % 2 + (d > 1) + (e > 1) + f % 2 + g / 2 + h % 2 + i / 2)


def target_for(kind, signal, classes=2):
    cuts = np.quantile(signal, np.arange(1, classes) / classes)
    return np.digitize(signal, cuts) if kind in CLASSIFIERS else signal


def outputs(estimator, X):
    return (estimator.predict_proba if is_classifier(estimator) else estimator.predict)(X)


def assert_stored_form_agrees(estimator, X):
    reply = trees_service.predict(json.loads(json.dumps(estimator.model_)), X)
    assert reply["predictions"] == estimator.predict(X).tolist()
    if is_classifier(estimator):
        chances = estimator.predict_proba(X)
        assert (
            reply["probabilities"] == (chances[:, 1] if "positive" in reply else chances).tolist()
        )


@each_estimator
def test_scikit_learns_own_checks(kind):
    results = estimator_checks.check_estimator(kind(), on_fail=None, on_skip=None)
    failed = {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
    assert len(results) > 50
    assert {name: error for name, error in failed.items() if name != EXCUSED} == {}
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize(
    "estimator",
    [
        TreeClassifier(prune=False, min_leaf=1),
        TreeRegressor(prune=False, min_leaf=1),
        BoostingClassifier(rounds=10, min_leaf=1),
        BoostingRegressor(rounds=10, min_leaf=1),
    ],
    ids=repr,
)
def test_plain_models_need_no_excuse(estimator):
    getattr(estimator_checks, EXCUSED)(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("kinds", "spec"),
    list(zip(zip(CLASSIFIERS, REGRESSORS), [TreeSpec, ForestSpec, BoostingSpec])),
)
def test_the_settings_are_those_of_the_specs(kinds, spec):
    offered = {name for kind in kinds for name in kind().get_params()}
    own = spec.model_fields.keys() - {"name", "kind", "seed"}
    assert offered == own | {"monotone", "random_state", "n_jobs"}


@each_estimator
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_defaults_give_the_model_that_fit_gives(kind, classes, is_weighted):
    X, signal = numbers(classes)
    y, table, keys = target_for(kind, signal, classes), {f"x{n}": X[:, n] for n in range(12)}, {}
    if is_weighted:
        table["sample_weight"], keys["weights"] = np.arange(ROWS) % 4 * 0.3, "sample_weight"
    reply = trees_service.fit(table, y, model=kind._kind, **keys)
    assert kind().fit(X, y, table.get("sample_weight")).model_ == reply["model"]


def test_settings_reach_the_engine():
    X, y = numbers()
    own = {"rounds": np.int64(7), "max_depth": 2, "row_share": 0.5, "quantile": 0.9, "l2": 3}
    estimator = BoostingRegressor(**own, random_state=5, monotone={2: 1}).fit(X, y)
    model = {"kind": "boosting", "seed": 5, **own}
    assert estimator.model_ == trees_service.fit(X, y, model=model, monotone={"x2": 1})["model"]


@each_estimator
@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
def test_the_stored_form_predicts_alike_on_frames(kind, library):
    (frame, signal), (new, _) = mixed(), mixed(1)
    new.loc[:20, "word"], new.loc[30:40, "word"], new.loc[:20, "digits"] = "new", "null", " 2"
    estimator = kind().fit(library(frame), target_for(kind, signal))
    assert list(estimator.feature_names_in_) == list(frame)
    for table in (frame, new, new[:1]):
        assert_stored_form_agrees(estimator, library(table))
    with pytest.raises(ValueError, match="same order"):
        estimator.predict(library(frame.iloc[:, ::-1]))


def test_a_long_array_is_read_whole():
    X = np.random.default_rng(0).normal(size=(7_001, 12))
    estimator = TreeRegressor(max_depth=3).fit(X, X[:, 10])
    assert_stored_form_agrees(estimator, X)
    X[-1, 10] = np.inf
    with pytest.raises(ValueError, match='"x10" holds an infinity'):
        estimator.predict(X)


def test_a_columns_type_alone_says_what_it_is():
    frame, y = mixed()
    frame = frame.assign(id=range(ROWS), same=1, empty=np.nan)
    frame["thin"] = pd.arrays.SparseArray(frame["size"], fill_value=0)
    estimator = ForestRegressor().fit(frame, y)
    features = {one["name"]: one for one in estimator.model_["features"] if "part" not in one}
    kinds = dict.fromkeys(["word", "digits", "grade", "ticked"], "text") | {"day": "date"}
    assert {n: f["kind"] for n, f in features.items()} == dict.fromkeys(frame, "number") | kinds
    assert sorted(features["word"]["levels"]) == ["A", "NA", "a"]
    assert sorted(features["digits"]["levels"]) == ["01", "1", "1.0", "2"]
    assert_stored_form_agrees(estimator, frame)


@pytest.mark.parametrize(
    "make",
    [
        lambda X: X.astype(np.float32),
        lambda X: X > 0,
        lambda X: X.astype(object),
        lambda X: X.tolist(),
        lambda X: np.ma.masked_array(X, X > 1),
        lambda X: pd.DataFrame(X),
        lambda X: np.where(X > 0, "up", "down"),
        lambda X: np.nan_to_num(X * 99).astype(int).astype("M8[D]"),
        lambda X: [["up" if row[2] > 0 else "down", row[10]] for row in X.tolist()],
    ],
)
def test_the_stored_form_predicts_alike_on_arrays(make):
    X, y = numbers()
    estimator = ForestRegressor(trees=5).fit(make(X), y)
    assert estimator.score(make(X), y) > 0.5
    assert_stored_form_agrees(estimator, make(numbers(1)[0]))


@pytest.mark.parametrize("kind", CLASSIFIERS)
@pytest.mark.parametrize(
    "labels", [["yes", "no"], ["b", "B", "NA"], [True, False], [7, -1], [5, 0, 2], [2.0, 1.0, 10.0]]
)
def test_labels_keep_their_type_and_are_sorted(kind, labels):
    X, signal = numbers()
    y = pd.Series(np.array(labels)[target_for(kind, signal, len(labels))], name="outcome")
    estimator = kind().fit(X, y)
    assert estimator.classes_.tolist() == estimator.model_["labels"] == sorted(labels)
    assert estimator.predict(X).dtype == np.asarray(y).dtype
    assert estimator.score(X, y) > 0.75
    assert_stored_form_agrees(estimator, X)
    table = {f"x{n}": X[:, n] for n in range(12)} | {"outcome": y}
    assert trees_service.evaluate(estimator.model_, table)["target"] == "outcome"


def test_the_target_is_not_named_as_a_feature_is():
    frame = pd.DataFrame({"x": [1, 2, 3], "y": [3, 1, 2]})
    assert TreeRegressor().fit(frame, [1, 2, 3]).model_["target"] == "y_"


@each_estimator
def test_a_weight_of_zero_drops_the_row(kind):
    frame, signal = mixed()
    y, weights = target_for(kind, signal), np.arange(ROWS) % 3
    frame.loc[weights == 0, "word"] = "dropped"
    kept = kind().fit(frame[weights > 0], y[weights > 0], weights[weights > 0] * 1e-9)
    assert (outputs(kind().fit(frame, y, weights), frame) == outputs(kept, frame)).all()


@pytest.mark.parametrize("kind", CLASSIFIERS)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_class_without_weight_keeps_its_column(kind, classes):
    X, signal = numbers()
    y = target_for(kind, signal, classes)
    estimator = kind().fit(X, y, y != 1)
    assert estimator.predict_proba(X).shape == (ROWS, classes)
    assert 1 not in estimator.predict(X)
    assert_stored_form_agrees(estimator, X)


@pytest.mark.parametrize("loss", ["squared", "absolute", "poisson"])
def test_a_constant_target_is_predicted(loss):
    X, _ = numbers()
    estimator = BoostingRegressor(loss=loss).fit(X, np.zeros(ROWS))
    assert estimator.predict(X) == pytest.approx(0, abs=1e-6)
    assert not estimator.feature_importances_.any()
    assert_stored_form_agrees(estimator, X)


@each_estimator
def test_monotone_by_name_or_position(kind):
    X, signal = numbers()
    y = target_for(kind, -abs(signal))
    given = [{"x2": -1}, {2: -1}, -np.eye(12)[2]]
    first, *others = (kind(monotone=one).fit(X, y) for one in given)
    assert all(other.model_ == first.model_ for other in others)
    sweep = np.zeros((50, 12))
    sweep[:, 2] = np.linspace(-3, 3, 50)
    steps = np.diff(outputs(first, sweep).reshape(50, -1)[:, -1])
    assert steps.max() <= 0 and steps.min() < 0


@each_estimator
def test_importances_are_in_the_order_of_the_columns(kind):
    X, signal = numbers()
    shares = kind().fit(X, target_for(kind, signal)).feature_importances_
    assert (-shares).argsort()[:2].tolist() == [2, 10]
    assert shares.min() >= 0 and shares.sum() == pytest.approx(1)


def test_the_seed_changes_a_model_and_threads_do_not():
    def model(**settings):
        return ForestRegressor(**settings).fit(*numbers()).model_

    assert model() == model(random_state=0, n_jobs=-1) == model(n_jobs=2) != model(random_state=1)
    assert model(random_state=None) != model(random_state=None)
    first, second = (model(random_state=np.random.RandomState(3)) for _ in range(2))
    assert first == second


@each_estimator
def test_a_pickle_holds_the_stored_form_and_no_object_of_the_engine(kind):
    frame, signal = mixed()
    estimator = kind().fit(frame, target_for(kind, signal, 3), 1 + np.arange(ROWS) / 7)
    data = pickle.dumps(estimator)
    words = {word for _, word, _ in pickletools.genops(data) if isinstance(word, str)}
    assert {word for word in words if "trees_service" in word} == {"trees_service.sklearn"}
    opened = pickle.loads(data)
    assert opened.model_ == estimator.model_
    assert (outputs(opened, frame) == outputs(estimator, frame)).all()
    assert (opened.feature_importances_ == estimator.feature_importances_).all()
    assert not hasattr(clone(opened), "model_")


def test_a_pickle_from_before_a_setting_gets_its_default():
    state = ForestRegressor(trees=3).fit(*numbers()).__getstate__()
    del state["features_per"]
    opened = ForestRegressor.__new__(ForestRegressor)
    opened.__setstate__(state)
    assert opened.get_params() == ForestRegressor(trees=3).get_params()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (TreeRegressor(max_depth=17), "max_depth=17 .* limit for depth is 16"),
        (TreeRegressor(min_leaf=0.5), 'min_leaf=0.5 .* "min_leaf" should be'),
        (TreeClassifier(criterion="log_loss"), "criterion=.* 'gini' or 'entropy'"),
        (ForestRegressor(features_per="row"), "features_per='row'"),
        (ForestRegressor(random_state=-1), "random_state=-1"),
        (ForestRegressor(n_jobs=0), "n_jobs=0"),
        (BoostingRegressor(row_share=2), "row_share=2"),
        (BoostingRegressor(rounds=5, folds=3), 'folds=3 .* "rounds"'),
        (BoostingRegressor(loss="quantile"), 'needs a "quantile"'),
        (BoostingRegressor(loss="poisson"), "cannot be negative"),
        (TreeRegressor(monotone={"siez": 1}), 'Did you mean "size"'),
        (TreeRegressor(monotone={9: 1}), "from 0 to 8"),
        (TreeRegressor(monotone={"size": 2}), "1, -1 or 0"),
        (TreeRegressor(monotone={"size": 1, 8: -1}), "twice"),
        (TreeRegressor(monotone={"word": 1}), "no order"),
        (TreeRegressor(monotone=[1]), "all 9 columns"),
        (TreeClassifier(monotone={"size": 1}), "two classes"),
    ],
)
def test_a_bad_setting_is_named(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(mixed()[0], np.arange(ROWS) % 3 - 1)


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        (TreeRegressor, {"sample_weight": [1, -1, 1]}, "negative"),
        (TreeRegressor, {"sample_weight": [1, None, 1]}, "sample_weight should be all numbers"),
        (TreeRegressor, {"y": ["1", "2", "x"]}, "y should be all numbers"),
        (TreeRegressor, {"y": [1, 2, 1e200]}, "must lie between"),
        (TreeClassifier, {"y": ["a", np.nan, "b"]}, "no gap"),
        (TreeClassifier, {"y": [0.5, 1, 2]}, "use a regressor"),
        (TreeClassifier, {"y": [1, 1, 1]}, "one class"),
        (TreeRegressor, {"X": [[0, 1], [0, -np.inf], [0, 3]]}, '"x1" holds an infinity'),
        (TreeRegressor, {"X": pl.DataFrame({"a": [1, np.inf, 3.0]}, strict=False)}, "infinity"),
        (TreeRegressor, {"X": pd.DataFrame({"a": [1j, 2, 3]})}, "complex"),
        (TreeRegressor, {"X": np.eye(3, 1001)}, "limit is 1,000"),
    ],
)
def test_bad_data_is_refused_and_leaves_no_model(kind, given, message):
    good = {"X": np.eye(3), "y": [0, 1, 2]}
    estimator = kind().fit(**good)
    with pytest.raises(ValueError, match=message):
        estimator.fit(**good | given)
    with pytest.raises(NotFittedError):
        estimator.predict(good["X"])


@pytest.mark.parametrize("cell", [np.inf, "many", date(2020, 1, 1)])
def test_a_new_cell_that_is_no_number_is_refused(cell):
    estimator = TreeRegressor().fit(pd.DataFrame({"a": range(50)}), range(50))
    with pytest.raises(ValueError, match='Column "a"'):
        estimator.predict(pd.DataFrame({"a": [cell]}))


def test_boosting_that_is_cut_short_warns():
    with pytest.warns(ConvergenceWarning, match="still improving"):
        BoostingRegressor(rate=0.001, max_depth=1, folds=1).fit(*numbers())


def test_in_a_pipeline_in_a_parallel_search():
    X, signal = numbers()
    pipeline = make_pipeline(SimpleImputer(), BoostingClassifier(rate=0.3))
    grid = {"boostingclassifier__rounds": [1, 30], "boostingclassifier__max_depth": np.arange(1, 3)}
    serial, parallel = (
        GridSearchCV(pipeline, grid, cv=3, scoring="roc_auc", n_jobs=jobs, error_score="raise")
        .fit(X, signal > 0)
        .cv_results_["mean_test_score"]
        for jobs in (1, 2)
    )
    assert serial.tolist() == parallel.tolist()
    assert serial[0] < 0.9 < serial[1]


def test_permutation_importance_on_a_frame():
    frame, _ = mixed()
    y = frame["word"] == "A"
    found = permutation_importance(TreeClassifier().fit(frame, y), frame, y, random_state=0)
    assert found.importances_mean.nonzero()[0].tolist() == [0]


@pytest.mark.parametrize("library", ["sklearn", "numba"])
def test_only_this_module_needs_its_extra(library):
    script = f"import sys; sys.modules[{library!r}] = None; import trees_service; print('fine')\n"
    command = [sys.executable, "-c", script + "import trees_service.sklearn"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)
    last = result.stderr.splitlines()[-1]
    assert result.stdout == "fine\n"
    assert last.startswith("ImportError") and last.endswith('pip install ".[sklearn]"')
