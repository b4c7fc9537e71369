"""Names for the array types in use."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bins = NDArray[np.unsignedinteger]

# Long arrays are worked through in pieces of about this length, so that they stay in the cache.
BLOCK = 1 << 15
