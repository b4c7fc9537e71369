"""Decision trees, bagged ensembles and boosted models that show their working."""

from trees_service.api import compare, fit, predict, stability, tune
from trees_service.errors import (
    InvalidJson,
    InvalidRequest,
    InvalidTable,
    LimitExceeded,
    NumericOverflow,
    ServiceError,
    UnknownOperation,
)
from trees_service.service import dispatch

__version__ = "0.1.0"

__all__ = [
    "InvalidJson",
    "InvalidRequest",
    "InvalidTable",
    "LimitExceeded",
    "NumericOverflow",
    "ServiceError",
    "UnknownOperation",
    "compare",
    "dispatch",
    "fit",
    "predict",
    "stability",
    "tune",
]
