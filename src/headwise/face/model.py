"""From a face's scores to its yaw, tilt and distance, by mirror-symmetric LWPR."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.face.inputs import COMPONENTS, DOUBT_COLUMNS, DescriptorInputs, HaarInputs, mirrored
from headwise.face.settings import FEATURES
from headwise.learning.checks import finite_array, restoring
from headwise.learning.lwpr import Lwpr
from headwise.model_file import read_model, write_model
from headwise.vision.describer import DESCRIPTOR_SIZE, describer_fingerprint
from headwise.vision.network import WEIGHTS

KIND = "face"
OUTPUTS = ("yaw", "tilt", "log_distance")
_OUTPUT_SCALES = (0.3, 0.3, 0.1)
_MIRROR = np.array([-1.0, 1.0, 1.0])
# Fields never stop forgetting, so that some hundreds of labels outweigh the first training.
_FORGETTING = 0.997
_LWPR: dict[str, Any] = {
    "radius": 0.3,
    "initial_forgetting": _FORGETTING,
    "final_forgetting": _FORGETTING,
    "metric_rate": 0.0,  # with so short a memory, learnt fields widen until one is left
}
_FAMILIAR_ACTIVATION = 0.05


@dataclass(eq=False)
class FaceModel:
    """Estimates are rows of `OUTPUTS`. Each has its own LWPR, so that a label may lack some."""

    inputs: HaarInputs | DescriptorInputs
    regressors: list[Lwpr]
    spread_gains: Floats  # from the inputs' doubt to standard deviations

    @classmethod
    def untrained(cls, inputs: HaarInputs | DescriptorInputs) -> "FaceModel":
        regressors = [Lwpr(inputs.scale, scale, **_LWPR) for scale in _OUTPUT_SCALES]
        return cls(inputs, regressors, np.ones(len(OUTPUTS)))

    @classmethod
    def packaged(cls, features: str = FEATURES[0]) -> "FaceModel":
        """A fresh copy of a model that ships with headwise."""
        if features not in FEATURES:
            raise InputError(f"features is {features!r}; choose one of {', '.join(FEATURES)}")
        return cls.load(WEIGHTS / f"face_{features}.npz")

    @property
    def features(self) -> str:
        return self.inputs.name

    def predict(self, scores: np.ndarray) -> tuple[Floats, Floats]:
        """Estimates for `FACE_SCORE` rows, and their standard deviations."""
        samples = self._with_mirror_images(scores)
        predictions = [regressor.predict(samples) for regressor in self.regressors]
        corrections, stds, activations = np.array(predictions)[..., 0].transpose(1, 2, 0)
        if self.features == "descriptor":  # far from all that was learnt, the network knows best
            corrections *= np.minimum(activations / _FAMILIAR_ACTIVATION, 1)
        count = len(scores)
        correction = (corrections[:count] + _MIRROR * corrections[count:]) / 2
        doubt = self.inputs.doubt(scores, (stds[:count] + stds[count:]) / 2)
        return self.inputs.first_estimate(scores) + correction, doubt * self.spread_gains

    def learn(self, scores: np.ndarray, truth: Floats) -> None:
        """Learn each row and then its mirror image, in order. NaN in `truth` is unknown."""
        in_turn = np.arange(2 * len(scores)).reshape(2, -1).T.ravel()
        samples = self._with_mirror_images(scores)[in_turn]
        misses = truth - self.inputs.first_estimate(scores)
        misses = np.vstack([misses, _MIRROR * misses])[in_turn]
        for regressor, wanted in zip(self.regressors, misses.T, strict=True):
            is_known = np.isfinite(wanted)
            regressor.partial_fit(samples[is_known], wanted[is_known])

    def save(self, path: Path) -> None:
        header: dict[str, Any] = {"features": self.features}
        arrays = {"spread_gains": self.spread_gains}
        if isinstance(self.inputs, DescriptorInputs):
            header |= {"weights": describer_fingerprint(), "doubt": self.inputs.doubt_column}
            arrays["projection"] = self.inputs.projection
        for name, regressor in zip(OUTPUTS, self.regressors, strict=True):
            header[name], own_arrays = regressor.export(f"{name}.")
            arrays |= own_arrays
        write_model(Path(path), KIND, header, arrays)

    @classmethod
    def load(cls, path: Path) -> "FaceModel":
        header, arrays = read_model(Path(path), KIND)
        with restoring(KIND):
            inputs: HaarInputs | DescriptorInputs = HaarInputs()
            if header["features"] != inputs.name:
                shape = (DESCRIPTOR_SIZE, COMPONENTS)
                projection = finite_array("projection", arrays["projection"], shape)
                if (doubt := header.get("doubt", DOUBT_COLUMNS[1])) not in DOUBT_COLUMNS:
                    raise ValueError("its intervals rest on an unknown score")
                inputs = DescriptorInputs(projection, doubt)
            regressors = [Lwpr.restore(header[name], arrays, f"{name}.") for name in OUTPUTS]
            sizes = {(len(r.input_scale), len(r.output_scale)) for r in regressors}
            if sizes != {(len(inputs.scale), 1)} or not all(r.field_counts[0] for r in regressors):
                raise ValueError("its regressors are empty or do not suit its features")
            gains = finite_array("spread_gains", arrays["spread_gains"], (len(OUTPUTS),))
        if (
            isinstance(inputs, DescriptorInputs)
            and header.get("weights") != describer_fingerprint()
        ):
            raise InputError(
                f"{path} was trained with the descriptor weights {header.get('weights')}, but "
                f"{describer_fingerprint()} are installed; rebuild it with `headwise train face`"
            )
        return cls(inputs, regressors, gains)

    def _with_mirror_images(self, scores: np.ndarray) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            samples = self.inputs(np.concatenate([scores, mirrored(scores)]))
            is_usable = np.isfinite(samples).all() and np.isfinite(np.log(scores["d"])).all()
        if not is_usable:
            raise InputError(
                f"this face model needs {self.features} scores, which these rows lack; set the "
                f"tracker's features to {self.features}, or use another model"
            )
        return samples
