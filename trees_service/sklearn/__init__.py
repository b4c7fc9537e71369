"""Trees, forests and boosting as scikit-learn estimators. See docs/scikit-learn.md."""

from trees_service.protocol.errors import NotInstalled
from trees_service.protocol.extra import require_tables

try:
    require_tables()
    from sklearn.utils.validation import validate_data  # noqa: F401  (it came with 1.6)
except (ImportError, NotInstalled) as error:
    raise ImportError(
        'The estimators need the "sklearn" extra: scikit-learn 1.6 or later, and the libraries for '
        'tables. To install it, run this in the project\'s folder: pip install ".[sklearn]"'
    ) from error

from trees_service.sklearn.estimators import (
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
    TreeClassifier,
    TreeRegressor,
)

__all__ = [
    "BoostingClassifier",
    "BoostingRegressor",
    "ForestClassifier",
    "ForestRegressor",
    "TreeClassifier",
    "TreeRegressor",
]

# A pickle names its class's module, and only this one is sure to stay.
for _name in __all__:
    globals()[_name].__module__ = __name__
