"""`n_features_in_` and `feature_names_in_`, which scikit-learn itself records and checks."""

from typing import Any, Self

import numpy as np
import sklearn
from sklearn.utils.validation import validate_data

# Until 1.9 it finds a frame's names only through `__dataframe__`, which polars 2 does not have.
# Columns in another order would then be taken by position, without a word.
_NEEDS_OUTLINE = tuple(map(int, sklearn.__version__.split(".")[:2])) < (1, 9)


class _Outline:
    """A frame's shape and names, in the form that those versions ask for."""

    def __init__(self, frame: Any) -> None:
        self.shape, self._names = frame.shape, list(frame.columns)

    def __dataframe__(self) -> Self:
        return self

    def column_names(self) -> list[Any]:
        return self._names


def match_columns(estimator: Any, source: Any, is_training: bool) -> None:
    """Record the columns of an array or a frame; or refuse it, if they are not those recorded."""
    if _NEEDS_OUTLINE and not (isinstance(source, np.ndarray) or hasattr(source, "__dataframe__")):
        source = _Outline(source)
    validate_data(estimator, source, reset=is_training, skip_check_array=True)
