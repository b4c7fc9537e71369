"""What the estimators share: fitting and predicting on the table core, and pickling."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from trees_service.protocol.call import Json
from trees_service.protocol.errors import ServiceError
from trees_service.sklearn import settings, targets
from trees_service.sklearn.columns import GivenTable
from trees_service.sklearn.names import match_columns
from trees_service.table.arrays import Floats, Integers, Outputs
from trees_service.table.contract.formats import parsed_model
from trees_service.table.contract.specs import TreeSpec, TreesSpec
from trees_service.table.core.encoder import Binning, Encoder, Feature, GivenColumn
from trees_service.table.core.learners.training import Fit, plan_one, train_one
from trees_service.table.core.model.loading import loaded
from trees_service.table.core.model.models import likeliest_class
from trees_service.table.core.model.predictor import Predictor
from trees_service.table.core.model.storing import stored
from trees_service.table.core.observations import Observations
from trees_service.table.core.screening import without_idle_parts
from trees_service.table.core.training_set import TrainingSet
from trees_service.table.explaining.thresholds import with_printable_thresholds
from trees_service.table.ingest.reading.table import check_size, folded
from trees_service.table.operations import budget
from trees_service.table.workers import Workers


class Estimator(BaseEstimator):
    _kind: ClassVar[str]
    _predictor: Predictor
    _places: list[int]  # for each of the model's columns, its place in X

    monotone: Any
    n_jobs: int | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on an array or a frame. A row whose `sample_weight` is zero is dropped."""
        if self.__sklearn_is_fitted__():
            del self._predictor  # an old model must not outlive a fit that fails
        spec = settings.spec_of(self._kind, vars(self))
        with _as_value_errors(), Workers(settings.threads_for(self.n_jobs)) as workers:
            table = GivenTable(X)
            check_size(table.rows, table.width)
            match_columns(self, table.source, is_training=True)
            target = self._target(targets.one_for_each_row(y, table.rows), spec)
            rows, observed = targets.counted_rows(target.values, sample_weight)
            features, columns = table.described()
            features = settings.with_directions(features, self.monotone, len(target.labels))
            names = [feature.name for feature in features]
            # By name, as in `fit`, because the order decides ties and random draws.
            places = sorted(range(len(names)), key=lambda n: (folded(names[n]), names[n]))
            features, columns = [features[n] for n in places], [columns[n] for n in places]
            data = _training_set(
                features, columns, table.rows, rows, observed, len(target.labels), workers
            )
            found = _trained(data, spec)
        encoder = data.encoder
        if isinstance(spec, TreeSpec):
            # As in `fit`, so that a value on a threshold goes the same way.
            trained = [
                cells.take(rows) if isinstance(cells, np.ndarray) else None
                for cells in encoder.cells(columns)
            ]
            encoder = with_printable_thresholds(encoder, trained)
        name, weights = targets.column_name(y, "y", names), None
        if observed.weights is not None:
            weights = targets.column_name(sample_weight, "sample_weight", [*names, name])
        self._places = places
        predictor = Predictor(found.model, encoder, name, target.labels, target.reading)
        self._predictor = replace(
            predictor, weights=weights, quantile=spec.predicted_quantile, trending=found.trending
        )
        for warning in found.warnings:
            warnings.warn(warning, ConvergenceWarning, stacklevel=2)
        return self

    def _target(self, y: Any, spec: TreesSpec) -> targets.GivenTarget:
        raise NotImplementedError

    def _outputs(self, X: Any) -> Outputs:
        check_is_fitted(self)
        predictor, encoder = self._predictor, self._predictor.encoder
        with _as_value_errors(), Workers(settings.threads_for(self.n_jobs)) as workers:
            table = GivenTable(X)
            match_columns(self, table.source, is_training=False)
            used = predictor.used_columns.nonzero()[0].tolist()
            features, places = [encoder.features[n] for n in used], [self._places[n] for n in used]
            read = dict(zip(used, table.read_as(features, places)))
            columns = [read.get(number) for number in range(table.width)]
            return predictor.model.predict(encoder.encode(columns, table.rows, workers), workers)

    @property
    def model_(self) -> Json:
        """The stored form, which `trees_service.predict` takes. It is written anew each time."""
        check_is_fitted(self)
        return stored(self._predictor)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of what all the splits gained in training; zeros if none split."""
        check_is_fitted(self)
        trees, gains = self._predictor.ensembles[0].trees, np.zeros(len(self._places))
        splits = trees.nodes[trees.splits()]
        columns = self._predictor.encoder.sources.take(splits["feature"])
        gains[self._places] = np.bincount(columns, splits["gain"], len(gains))
        return gains / gains.sum() if gains.any() else gains

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_predictor")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """With the stored form in place of the engine's objects, which change between releases."""
        state = dict(super().__getstate__())
        if "_predictor" in state:
            state["model_"] = stored(state.pop("_predictor"))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Defaults come first, for any setting that is newer than the pickle.
        state = (type(self).__init__.__kwdefaults__ or {}) | state
        if "model_" in state:
            with _as_value_errors():
                state["_predictor"] = loaded(parsed_model(state.pop("model_")))
        super().__setstate__(state)


class Classifier(ClassifierMixin, Estimator):
    classes_: Any

    def _target(self, y: Any, spec: TreesSpec) -> targets.GivenTarget:
        target, self.classes_ = targets.class_target(y)
        return target

    def predict(self, X: Any) -> Any:
        """Each row's likeliest class. A tie goes to the first."""
        likeliest = likeliest_class(self._outputs(X))
        return self.classes_.take(likeliest.astype(np.intp))

    def predict_proba(self, X: Any) -> Floats:
        """A row for each row of `X`, and a column for each of `classes_`."""
        outputs = self._outputs(X)
        return np.column_stack([1 - outputs[0], outputs[0]]) if len(outputs) == 1 else outputs.T


class Regressor(RegressorMixin, Estimator):
    def _target(self, y: Any, spec: TreesSpec) -> targets.GivenTarget:
        return targets.number_target(y, getattr(spec, "loss", None))

    def predict(self, X: Any) -> Floats:
        """A number for each row."""
        numbers: Floats = self._outputs(X)[0]
        return numbers


@contextmanager
def _as_value_errors() -> Iterator[None]:
    """Without the service's advice, which names keys that only a request has."""
    try:
        yield
    except ServiceError as error:
        raise ValueError(error.problem) from None


def _training_set(
    features: Sequence[Feature],
    columns: Sequence[GivenColumn],
    length: int,
    rows: Integers,
    observed: Observations,
    classes: int,
    workers: Workers,
) -> TrainingSet:
    """Of these `rows`, from columns of that `length`."""
    encoder = Encoder.learn(features, columns, rows, observed.weights, Binning(), workers)
    encoded = encoder.encode(columns, length, workers)
    if len(rows) < length:
        encoded = encoded.take(rows)
    encoder, encoded = without_idle_parts(encoder, encoded, observed.targets, classes)
    return TrainingSet(encoder, encoded, observed, classes, workers)


def _trained(data: TrainingSet, spec: TreesSpec) -> Fit:
    plan = plan_one(data, spec, data.size)
    budget.planned_steps(data, plan.families)  # which refuses too much work or memory
    return train_one(data, plan)
