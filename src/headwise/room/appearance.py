"""What each camera saw of each head, as columns of the `heads` table."""

import numpy as np

from headwise.arrays import Ints
from headwise.vision.sightings import Sightings

MIN_PRESENCE = 0.4
"""Below this, a view counts as hidden."""


def record_appearance(
    rows: np.ndarray, people: Ints, cameras: Ints, seen: Sightings, used: Ints
) -> None:
    """Copy the `used` sightings, each of one row's head from one camera, into `rows`."""
    at, found = (people[used], cameras[used]), seen.found
    rows["visibility"][at] = found.presence[used]
    rows["facing_spread"][at] = found.spread[used]
    for name, values in (("facing", seen.facing), ("descriptor", found.descriptor)):
        size = values.shape[1]
        rows[name][at[0][:, None], at[1][:, None] * size + np.arange(size)] = values[used]
