"""`y` and `sample_weight`, checked and put in the engine's terms."""

from collections.abc import Collection
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import column_or_1d

from trees_service.protocol import limits
from trees_service.table.arrays import Floats, Integers
from trees_service.table.contract.stored import StoredTarget
from trees_service.table.core.observations import Observations, relative_weights
from trees_service.table.ingest.target import number_reading


class GivenTarget(NamedTuple):
    values: Floats  # numbers, or places in `labels`
    labels: list[Any]  # as JSON has them; empty for regression
    reading: StoredTarget


def one_for_each_row(y: Any, rows: int) -> Any:
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    array = np.asarray(y)
    if array.dtype.kind == "U" and isinstance(y, list | tuple):
        array = np.array(y, object)  # or a NaN among the text would become the class "nan"
    if array.ndim != 1 or array.dtype.kind == "c":
        array = column_or_1d(array, warn=True)
    if len(array) != rows:
        raise ValueError(f"X has {rows:,} rows, but y has {len(array):,}.")
    return array


def number_target(y: Any, loss: str | None) -> GivenTarget:
    values = _finite_numbers(y, "y")
    largest, most = abs(values).max(), limits.TABLE_TARGET
    if largest and not 1 / most <= largest <= most:
        raise ValueError(f"The largest size in y must lie between {1 / most} and {most}.")
    if loss == "poisson" and values.min() < 0:
        raise ValueError('loss="poisson" is for counts and amounts, so y cannot be negative.')
    return GivenTarget(values, [], StoredTarget.model_validate(number_reading(values, None, "")))


def class_target(y: Any) -> tuple[GivenTarget, Any]:
    """And the classes, sorted and of `y`'s own type. Of two, the second is the positive one."""
    distinct = _distinct(y)
    are_text = all(isinstance(label, str) for label in distinct)
    if y.dtype.kind in "mM" or not (are_text or all(map(_is_whole, distinct))):
        raise ValueError(
            "Unknown label type: y should be all text, or all whole numbers or booleans, with no "
            "gap, NaN or infinity. For a continuous y, use a regressor."
        )
    if len(distinct) == 1:
        raise ValueError("y has only one class, so there is nothing to tell apart.")
    if len(distinct) > limits.TABLE_CLASSES:
        raise ValueError(f"y has {len(distinct):,} classes; the limit is {limits.TABLE_CLASSES}.")
    classes = np.array(sorted(distinct), y.dtype)
    labels = list(map(_stored_label, classes.tolist()))
    if any(len(str(label)) > limits.TABLE_LABEL_LENGTH for label in labels):
        raise ValueError(f"A class of y has over {limits.TABLE_LABEL_LENGTH} characters.")
    reading = StoredTarget.model_validate({"exact": are_text})
    places = y if labels == list(range(len(labels))) else classes.searchsorted(y)
    return GivenTarget(places.astype(np.float64), labels, reading), classes


def _distinct(y: Any) -> Collection[Any]:
    if y.dtype == object:
        return set(y.tolist())
    # Counting is several times as fast as `unique`, and classes are most often 0, 1, 2 and so on.
    are_small = y.dtype.kind in "biu" and y.min() >= 0 and y.max() < limits.TABLE_CLASSES
    found = np.bincount(y.astype(np.intp, copy=False)).nonzero()[0] if are_small else np.unique(y)
    return list(found.tolist())


def _is_whole(label: Any) -> bool:
    return isinstance(label, Real | np.bool_) and float(label).is_integer()


def _stored_label(label: Any) -> str | int:
    if isinstance(label, str):
        return str(label)
    if isinstance(label, bool | np.bool_):
        return bool(label)
    return int(label) if abs(label) < 2**63 else str(int(label))


def counted_rows(targets: Floats, sample_weight: Any) -> tuple[Integers, Observations]:
    """The rows whose weight is not zero, and what is known of those."""
    if sample_weight is None:
        return np.arange(len(targets)), Observations(targets)
    weights = _finite_numbers(sample_weight, "sample_weight")
    if weights.shape not in ((), targets.shape):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but X has {len(targets):,} rows."
        )
    weights = np.broadcast_to(weights, targets.shape)
    if weights.min() < 0:
        raise ValueError("sample_weight cannot be negative.")
    if not len(rows := (weights > 0).nonzero()[0]):
        raise ValueError("sample_weight is zero in every row.")
    return rows, Observations(targets.take(rows), relative_weights(weights.take(rows)))


def _finite_numbers(given: Any, name: str) -> Floats:
    """A copy, since the kernels take only arrays that are contiguous and can be written."""
    array = np.asarray(given)
    try:
        values = array.astype(np.float64) if array.dtype.kind in "biufO" else None
    except (TypeError, ValueError):
        values = None
    if values is None or not np.isfinite(values).all():
        raise ValueError(f"{name} should be all numbers, with no gap, NaN or infinity.")
    return values


def column_name(given: Any, usual: str, taken: Collection[str]) -> str:
    """What the stored model calls a target or the weights, so that `evaluate` can find them."""
    name = getattr(given, "name", None)
    name = name if name and isinstance(name, str) else usual
    while name in taken:
        name += "_"
    return name
