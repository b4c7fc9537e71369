"""Decision trees, bagged ensembles and boosted models that show their working."""

from trees_service.api import (
    LoadedModel,
    adaboost,
    bagging,
    boosting,
    compare,
    evaluate,
    explain,
    fit,
    load,
    predict,
    stability,
    tree,
    tune,
)
from trees_service.protocol.errors import (
    InvalidJson,
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    NotInstalled,
    NumericOverflow,
    ServiceError,
    UnknownOperation,
)
from trees_service.protocol.version import __version__
from trees_service.service import dispatch

__all__ = [
    "InvalidJson",
    "InvalidRequest",
    "InvalidTable",
    "LimitExceeded",
    "LoadedModel",
    "NotInstalled",
    "NumericOverflow",
    "ServiceError",
    "UnknownOperation",
    "__version__",
    "adaboost",
    "bagging",
    "boosting",
    "compare",
    "dispatch",
    "evaluate",
    "explain",
    "fit",
    "load",
    "predict",
    "stability",
    "tree",
    "tune",
]
