"""Locally weighted projection regression: online, nonlinear, and with no stored samples.

After Vijayakumar, D'Souza and Schaal, "Incremental Online Learning in High Dimensions" (2005).
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats, Ints
from headwise.errors import InputError
from headwise.learning import lwpr_fields, lwpr_kernels
from headwise.learning.checks import as_floats, finite_array, restoring
from headwise.model_file import read_model, write_model
from headwise.settings import Settings, parameter

KIND = "lwpr"
_MAX_SCALED_VALUE = 1e15  # Far enough below overflow for the powers that learning takes.


@dataclass(frozen=True)
class LwprSettings(Settings):
    """How fields are made, shaped and removed. None depends on the data's units."""

    radius: float = parameter(
        0.4,
        "A new field's width: the RMS offset per input at which its activation is 0.61",
        unit="input scales",
        limits=(1e-6, 1e6),
    )
    metric: str = parameter(
        "diagonal", "A full metric lets fields turn, at a cubic cost", choices=("diagonal", "full")
    )
    metric_rate: float = parameter(
        1.0, "How fast fields change shape; 0 keeps them as made", limits=(0.0, 1e6)
    )
    metric_penalty: float = parameter(
        0.002, "Higher values keep fields wider and the fit smoother", limits=(0.0, 1e6)
    )
    creation_activation: float = parameter(
        0.2, "A sample that activates no field this much starts a new one", limits=(0.02, 0.99)
    )
    pruning_activation: float = parameter(
        0.9, "Of two fields that one sample activates more, the narrower goes", limits=(0.01, 1.0)
    )
    initial_forgetting: float = parameter(
        0.999, "The share of its statistics that a new field keeps per update", limits=(0.9, 1.0)
    )
    final_forgetting: float = parameter(
        0.99999, "The same for an old field; lower it to follow drift", limits=(0.9, 1.0)
    )
    forgetting_inertia: float = parameter(
        0.9999, "The share of the gap between those two left after an update", limits=(0.0, 1.0)
    )
    projection_ratio: float = parameter(
        0.9, "Add a projection if the last one cut the error below this share", limits=(0.0, 1.0)
    )
    ridge: float = parameter(
        0.1, "Flattens the slopes of fields that have seen few samples", limits=(1e-9, 1e6)
    )
    max_projections: int = parameter(12, "The most projections in a field", limits=(1, 1000))
    max_fields: int = parameter(
        500, "The most fields per output; it bounds memory and time", limits=(1, 100_000)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pruning_activation <= self.creation_activation:
            raise InputError(
                f"pruning_activation is {self.pruning_activation}, which would remove new fields; "
                f"choose a value above creation_activation, {self.creation_activation}"
            )


class Prediction(NamedTuple):
    """Arrays with one value per output, and one row per sample if several were asked for."""

    mean: Floats
    std: Floats
    """The expected error against a new observation, its noise included."""
    activation: Floats
    """Of the most active field: near 0, the input is unlike any that was learnt."""

    def bounds(self, deviations: float = 1.96) -> tuple[Floats, Floats]:
        """Lower and upper confidence bounds; the default covers 95% of Gaussian errors."""
        return self.mean - deviations * self.std, self.mean + deviations * self.std


class Lwpr:
    """A regressor with its own receptive fields for each output. It is not thread-safe.

    The scales give each input's and each output's typical spread, and so their numbers too.
    Keyword arguments are the fields of `LwprSettings`.
    """

    def __init__(self, input_scale: ArrayLike, output_scale: ArrayLike, **settings: Any) -> None:
        self.input_scale = _scale("input_scale", input_scale)
        self.output_scale = _scale("output_scale", output_scale)
        self.settings = chosen = LwprSettings(**settings)
        self.sample_count = 0
        size = len(self.input_scale)
        self._input_unit = self.input_scale * chosen.radius * np.sqrt(size)
        self._rules = lwpr_kernels.Rules(
            *(float(getattr(chosen, name)) for name in lwpr_kernels.Rules._fields)
        )
        self._fields = [
            lwpr_fields.empty_fields(
                chosen.max_fields, size, min(chosen.max_projections, size), chosen.metric == "full"
            )
            for _ in self.output_scale
        ]

    @classmethod
    def scaled_for(cls, inputs: ArrayLike, outputs: ArrayLike, **settings: Any) -> "Lwpr":
        """An untrained model whose scales are these samples' standard deviations."""
        return cls(_spread("inputs", inputs), _spread("outputs", _columns(outputs)), **settings)

    def update(self, sample: ArrayLike, output: ArrayLike) -> None:
        """Learn one sample."""
        self.partial_fit(as_floats("inputs", sample)[None], as_floats("outputs", output)[None])

    def partial_fit(self, inputs: ArrayLike, outputs: ArrayLike) -> "Lwpr":
        """Learn the rows in order, as `update` would. One bad row refuses them all."""
        inputs = _scaled("inputs", inputs, None, self._input_unit)
        outputs = _scaled("outputs", _columns(outputs), len(inputs), self.output_scale)
        for fields, column in zip(self._fields, outputs.T, strict=True):
            self._learn(fields, inputs, np.ascontiguousarray(column))
        self.sample_count += len(inputs)
        return self

    def predict(self, inputs: ArrayLike) -> Prediction:
        """Predict for one sample, or for each row."""
        if not self._fields[0].used[0]:
            raise InputError("this LWPR model has learnt nothing yet; call update or load first")
        inputs = as_floats("inputs", inputs)
        is_single = inputs.ndim == 1
        rows = _scaled("inputs", inputs[None] if is_single else inputs, None, self._input_unit)
        results = np.empty((len(self._fields), 3, len(rows)))
        for fields, result in zip(self._fields, results, strict=True):
            lwpr_kernels.predict(fields, self._rules.creation_activation, rows, result)
        mean, std, activation = results[..., 0].T if is_single else results.transpose(1, 2, 0)
        return Prediction(mean * self.output_scale, std * self.output_scale, activation)

    @property
    def field_counts(self) -> list[int]:
        """How many receptive fields each output has."""
        return [int(fields.used[0]) for fields in self._fields]

    def receptive_fields(self, output: int = 0) -> tuple[Floats, Floats, Ints]:
        """Each field's centre and metric D, in the inputs' units, and number of projections."""
        fields, used = self._fields[output], self.field_counts[output]
        return (
            fields.centres[:used] * self._input_unit,
            lwpr_fields.metrics(fields) / np.outer(self._input_unit, self._input_unit),
            fields.statistics["projection_count"][:used].copy(),
        )

    def export(self, prefix: str = "") -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A JSON header and arrays, whose names start with `prefix`, to embed in a model file."""
        header = {
            "settings": asdict(self.settings),
            "input_scale": self.input_scale.tolist(),
            "output_scale": self.output_scale.tolist(),
            "sample_count": self.sample_count,
        }
        arrays: dict[str, np.ndarray] = {}
        for output, fields in enumerate(self._fields):
            arrays |= lwpr_fields.export_fields(fields, f"{prefix}output{output}.")
        return header, arrays

    @classmethod
    def restore(
        cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray], prefix: str = ""
    ) -> "Lwpr":
        """The inverse of `export`; other arrays are ignored. Learning goes on where it stopped."""
        with restoring(KIND):
            model = cls(header["input_scale"], header["output_scale"], **header["settings"])
            model.sample_count = int(header["sample_count"])
            for output, fields in enumerate(model._fields):
                lwpr_fields.restore_fields(fields, arrays, f"{prefix}output{output}.")
            if any(model.field_counts) and not all(model.field_counts):
                raise ValueError("an output has no fields")
        return model

    def save(self, path: Path) -> None:
        write_model(path, KIND, *self.export())

    @classmethod
    def load(cls, path: Path) -> "Lwpr":
        return cls.restore(*read_model(path, KIND))

    def _learn(self, fields: lwpr_fields.Fields, inputs: Floats, outputs: Floats) -> None:
        while len(inputs):
            learnt, pruned = lwpr_kernels.learn(fields, self._rules, inputs, outputs)
            if pruned >= 0:
                lwpr_fields.remove_field(fields, pruned)
            inputs, outputs = inputs[learnt:], outputs[learnt:]


def _scale(name: str, values: ArrayLike) -> Floats:
    scale = finite_array(name, np.atleast_1d(as_floats(name, values)), (None,))
    if not scale.size or scale.min() <= 0:
        raise InputError(f"{name} is {scale.tolist()}; give a positive spread for each dimension")
    return scale.copy()


def _spread(name: str, values: ArrayLike) -> Floats:
    samples = finite_array(name, values, (None, None))
    if len(samples) < 2:
        raise InputError(f"the spread of {name} is unknown; give at least two samples")
    return np.where(np.ptp(samples, axis=0) > 0, samples.std(axis=0), 1.0)


def _columns(outputs: ArrayLike) -> Floats:
    array = as_floats("outputs", outputs)
    return array[:, None] if array.ndim == 1 else array


def _scaled(name: str, values: ArrayLike, rows: int | None, unit: Floats) -> Floats:
    array = finite_array(name, values, (rows, len(unit)))
    if (np.abs(array) > _MAX_SCALED_VALUE * unit).any():
        raise InputError(f"{name} are vastly larger than their scale; check their units")
    return array / unit
