"""The table operations, by name."""

from trees_service.table.comparison import compare
from trees_service.table.fitting import fit
from trees_service.table.prediction import predict
from trees_service.table.stability import stability
from trees_service.table.tuning import tune

__all__ = ["compare", "fit", "predict", "stability", "tune"]
