"""The table operations, by name. None imports another."""

from trees_service.table.operations.compare import compare
from trees_service.table.operations.evaluate import evaluate
from trees_service.table.operations.explain import explain
from trees_service.table.operations.fit import fit
from trees_service.table.operations.predict import predict
from trees_service.table.operations.stability import stability
from trees_service.table.operations.tune import tune

__all__ = ["compare", "evaluate", "explain", "fit", "predict", "stability", "tune"]
