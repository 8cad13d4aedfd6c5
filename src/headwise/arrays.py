"""Array aliases for annotations."""

from typing import Any  # noqa: F401  (quoted below, as numpy 1.21 cannot subscript these types)

import numpy as np
from numpy.typing import NDArray

Floats = NDArray["np.floating[Any]"]
Ints = NDArray["np.integer[Any]"]
Bools = NDArray[np.bool_]
Image = NDArray[np.uint8]
"""Height × width × 3, in blue, green, red order."""
