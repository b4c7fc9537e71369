"""Names for the array types in use. An annotation gives the dimensions, if more than one."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Indices = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Records = NDArray[Any]  # an annotation gives the dimensions and then the fields
BinColumn = NDArray[np.uint16]

# Shape (features, rows). Bin 0 is for missing cells. A number with k thresholds at or below it is
# in bin k + 1, the k-th level of a text column in bin k, and all other text in the bin after those.
Bins = Annotated[BinColumn, 2]

# Shape (outputs, rows). There is one output for a number or for the positive of two classes, and
# otherwise one for each class.
Outputs = Annotated[Floats, 2]


def outputs_for(classes: int) -> int:
    """`classes` is 0 for regression."""
    return classes if classes > 2 else 1
