"""The arrays that hold one output's receptive fields. Symbols are those of the LWPR paper."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from headwise.arrays import Floats, Ints
from headwise.learning.checks import finite_array

_FIELD = np.dtype(
    [
        ("weight", "f8"),  # W, the sum of activations
        ("mean_output", "f8"),  # β0
        ("forgetting", "f8"),  # λ
        ("mean_error", "f8"),  # a_E / W: of squared errors made before each sample was learnt
        ("used_freedom", "f8"),  # p′, the degrees of freedom that the fit took
        ("projection_count", "i8"),  # R
        ("trial_weight", "f8"),  # W since the last projection was added
        ("error_with_last", "f8"),  # MSE_R over that time
        ("error_without_last", "f8"),  # MSE_(R−1)
    ]
)
_PROJECTION = np.dtype(
    [
        ("slope", "f8"),  # β
        ("score_squares", "f8"),  # a_zz
        ("score_residuals", "f8"),  # a_zres
        ("inverse_squares", "f8"),  # 1 / a_zz, with a ridge
        ("inverse_length", "f8"),  # 1 / ‖u‖
        ("error_trace", "f8"),  # a_H
        ("leverage_trace", "f8"),  # a_G
    ]
)


class Fields(NamedTuple):
    """Room for K fields with N inputs and R projections; the first `used[0]` are in use."""

    used: Ints
    output_range: Floats  # The lowest and the highest output learnt.
    centres: Floats  # c: K × N
    roots: Floats  # M by bands, so that roots[k, b, i] is M[i, i + b]; one band if diagonal
    mean_inputs: Floats  # x0: K × N
    directions: Floats  # u: K × R × N
    loadings: Floats  # a_xz: K × R × N
    statistics: np.ndarray  # K records
    projections: np.ndarray  # K × R records


_PER_FIELD = Fields._fields[2:]


def empty_fields(capacity: int, inputs: int, projections: int, full_metric: bool) -> Fields:
    return Fields(
        used=np.zeros(1, np.int64),
        output_range=np.zeros(2),
        centres=np.zeros((capacity, inputs)),
        roots=np.zeros((capacity, inputs if full_metric else 1, inputs)),
        mean_inputs=np.zeros((capacity, inputs)),
        directions=np.zeros((capacity, projections, inputs)),
        loadings=np.zeros((capacity, projections, inputs)),
        statistics=np.zeros(capacity, _FIELD),
        projections=np.zeros((capacity, projections), _PROJECTION),
    )


def remove_field(fields: Fields, field: int) -> None:
    """Move the last field into this one's place. Unused room stays all zeros."""
    fields.used[0] -= 1
    for name in _PER_FIELD:
        array = getattr(fields, name)
        array[field] = array[fields.used[0]]
        array[fields.used[0]] = 0


def metrics(fields: Fields) -> Floats:
    """D = M′M of every field in use."""
    bands = fields.roots[: fields.used[0]]
    size = bands.shape[2]
    roots = np.zeros((len(bands), size, size))
    for band in range(bands.shape[1]):
        rows = np.arange(size - band)
        roots[:, rows, rows + band] = bands[:, band, rows]
    return roots.transpose(0, 2, 1) @ roots


def export_fields(fields: Fields, prefix: str) -> dict[str, np.ndarray]:
    """Copies of the parts in use."""
    arrays = {prefix + name: getattr(fields, name)[: fields.used[0]].copy() for name in _PER_FIELD}
    return {**arrays, prefix + "output_range": fields.output_range.copy()}


def restore_fields(fields: Fields, arrays: Mapping[str, np.ndarray], prefix: str) -> None:
    """Fill empty fields. Compiled code trusts their sizes, so everything is checked here."""
    used = len(arrays[prefix + "centres"])
    fields.used[0] = used
    fields.output_range[:] = finite_array("output_range", arrays[prefix + "output_range"], (2,))
    for name in _PER_FIELD:
        stored, room = arrays[prefix + name], getattr(fields, name)[:used]
        if len(room) != used or (stored.shape, stored.dtype) != (room.shape, room.dtype):
            raise ValueError(f"{name} do not match the settings")
        parts = [stored[part] for part in stored.dtype.names or ()] or [stored]
        if not np.isfinite(parts).all():
            raise ValueError(f"{name} are not finite")
        room[:] = stored
    counts = fields.statistics["projection_count"][:used]
    if np.any((counts < 1) | (counts > fields.projections.shape[1])):
        raise ValueError("a field has an impossible number of projections")
