"""Many points at once: from JSON lists to a matrix."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import SchemaValidator, core_schema

_NUMBERS = SchemaValidator(
    core_schema.list_schema(
        core_schema.float_schema(strict=True, allow_inf_nan=False), fail_fast=True
    )
)


def as_matrix(points: list[Any], dimensions: int) -> NDArray[np.float64]:
    """Shape (points, dimensions). Raises ValueError unless each is a list of finite numbers."""
    if set(map(type, points)) - {list} or set(map(len, points)) - {dimensions}:
        raise ValueError("each point must be a plain list of numbers")
    numbers = _NUMBERS.validate_python(chain.from_iterable(points))
    return np.fromiter(numbers, np.float64, len(numbers)).reshape(len(points), dimensions)
