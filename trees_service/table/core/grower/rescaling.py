"""A finer unit for a node whose gradients are tiny beside the table's largest.

One unit cannot measure both 1e20 and 10.5. So once splits have set the huge rows apart, a node of
the others rounds its gradients again, in a unit that it hands down to its children.
"""

from math import frexp, ldexp

import numpy as np

from trees_service.table.arrays import Indices
from trees_service.table.compiled import helper, signed
from trees_service.table.core.grower.inputs import FEW_UNITS, Gradients, Pairs, count_of

_BITS = 52  # so that a node's sums are exact as floats too


@helper
def in_unit(old: Gradients, unit: float) -> Gradients:
    return Gradients(
        old.pairs, old.classes, old.weights, unit, old.curvature_unit, old.count_bits, old.unrounded
    )


@helper
def is_too_coarse(gradients: Gradients, rows: Indices) -> bool:
    for row in rows:  # noqa: SIM110  # Numba compiles no generator
        if abs(gradients.pairs[0, row]["gradient"]) >= FEW_UNITS:
            return False
    return True


@helper
def rescale(gradients: Gradients, rows: Indices, total: Pairs) -> float:
    """Write the rows' gradients and their total in a unit that suits them, and return that unit."""
    pairs, size = gradients.pairs[0], 1e-140
    for row in rows:
        size += abs(gradients.unrounded[row]) * count_of(gradients, pairs[row]["packed"])
    unit, total["gradient"] = ldexp(1.0, frexp(size)[1] - _BITS), 0
    for row in rows:
        draws = count_of(gradients, pairs[row]["packed"])
        pairs[row]["gradient"] = signed(np.rint(gradients.unrounded[row] / unit)) * draws
        total["gradient"] += pairs[row]["gradient"]
    return unit
