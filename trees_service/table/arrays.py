"""Names for the array types in use, and how long arrays are worked through."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bins = NDArray[np.unsignedinteger]

# Long arrays are worked through in pieces of about this length, so that they stay in the cache.
BLOCK = 1 << 15


def add_rows(total: Floats, values: Floats) -> None:
    """Add each row of `values` to `total`: one by one, so that batching changes no bit."""
    for row in values:
        total += row
