"""Array aliases for annotations."""


import numpy as np
from numpy.typing import NDArray

Floats = NDArray["np.floating[Any]"]
Ints = NDArray["np.integer[Any]"]
Bools = NDArray[np.bool_]
Image = NDArray[np.uint8]
"""Height × width × 3, in blue, green, red order."""
