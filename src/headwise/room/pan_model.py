"""A rig's trained pan model, and its file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.formats.model_file import read_model, write_model
from headwise.geometry.angles import CLASS_CENTRES, circular_mean
from headwise.geometry.rig import Rig
from headwise.learning.checks import restoring
from headwise.learning.fega_mtl import FegaMtl
from headwise.records import positions
from headwise.room.consensus import Consensus
from headwise.room.pan_inputs import base_scores, check_features, pan_inputs
from headwise.room.regions import Regions
from headwise.vision.describer import describer_fingerprint

KIND = "room"
_MOVED_M, _TURNED_DEG = 0.15, 4.0  # a fresh calibration of the same rig stays within these


@dataclass(frozen=True, eq=False)
class PanModel:
    """`intervals` maps doubt (row 0) to the half width of a 90% interval (row 1)."""

    camera_names: tuple[str, ...]
    camera_poses: Floats  # cameras × 4 × 3: the rotation's rows, then the position
    features: str
    regions: Regions
    classifier: FegaMtl
    intervals: Floats

    def estimate(self, rows: np.ndarray, agreed: Consensus) -> tuple[Floats, Floats]:
        """Pan from each `head_features` row's region's classifier, and how doubtful it is."""
        inputs = pan_inputs(self.features, rows, agreed)
        scores = self.classifier.decision_function(inputs, self.regions.index(positions(rows)))
        scores += base_scores(self.features, agreed)
        pans = circular_mean(CLASS_CENTRES, scores)
        if self.features == "descriptor":
            return pans, agreed.spread
        return pans, -np.sum(scores * np.cos(CLASS_CENTRES - pans[:, None]), axis=1)

    def interval(self, doubt: Floats) -> Floats:
        return np.interp(doubt, *self.intervals)

    def check_rig(self, rig: Rig) -> None:
        """Refuse a rig other than the one that this model was trained for."""
        remedy = "train one for this rig with `headwise train room`, or give no model"
        if rig.names != self.camera_names:
            raise InputError(
                f"the model is for the cameras {', '.join(self.camera_names)}, "
                f"not {', '.join(rig.names)}; {remedy}"
            )
        for name, own, given in zip(rig.names, self.camera_poses, camera_poses(rig), strict=True):
            moved = np.linalg.norm(own[3] - given[3])
            turned = np.degrees(np.arccos(np.clip((np.sum(own[:3] * given[:3]) - 1) / 2, -1, 1)))
            if moved > _MOVED_M or turned > _TURNED_DEG:
                raise InputError(
                    f"the model is for another rig: its {name} is {moved:.2f} m and "
                    f"{turned:.0f}° from this one; {remedy}"
                )

    def save(self, path: Path) -> None:
        classifier, arrays = self.classifier.export("classifier.")
        header = {
            "cameras": self.camera_names,
            "features": self.features,
            "describer": describer_fingerprint(),
            "grid_side": self.regions.side,
            "classifier": classifier,
        }
        own = {
            "poses": self.camera_poses,
            "bounds": self.regions.bounds,
            "intervals": self.intervals,
        }
        write_model(Path(path), KIND, header, {**arrays, **own})

    @classmethod
    def load(cls, path: Path) -> "PanModel":
        header, arrays = read_model(Path(path), KIND)
        with restoring(KIND):
            check_features(header["features"])
            is_stale = header["describer"] != describer_fingerprint()
            model = cls(
                tuple(header["cameras"]),
                arrays["poses"].reshape(len(header["cameras"]), 4, 3),
                header["features"],
                Regions(arrays["bounds"].reshape(2, 2), header["grid_side"]),
                FegaMtl.restore(header["classifier"], arrays, "classifier."),
                arrays["intervals"].reshape(2, -1),
            )
        if is_stale and model.features == "descriptor":
            raise InputError(f"{path} was trained on another head descriptor; train it again")
        return model


def camera_poses(rig: Rig) -> Floats:
    return np.stack([np.vstack([camera.rotation, camera.position]) for camera in rig.cameras])
