"""A rig's trained pan model, and its file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from headwise.arrays import Floats
from headwise.errors import InputError
from headwise.geometry.angles import CLASS_CENTRES, circular_mean, pan_and_tilt
from headwise.geometry.rig import Rig
from headwise.learning.checks import restoring
from headwise.learning.fega_mtl import FegaMtl
from headwise.learning.kernel_ridge import KernelRidge
from headwise.model_file import read_model, write_model
from headwise.records import positions
from headwise.room.consensus import consensus
from headwise.room.pan_inputs import base_scores, check_features, pan_inputs
from headwise.room.regions import Regions
from headwise.room.view_adapter import adapted
from headwise.vision.describer import describer_fingerprint
from headwise.vision.retouch import Retouch

KIND = "room"
_MOVED_M, _TURNED_DEG = 0.15, 4.0  # a fresh calibration of the same rig stays within these


class Estimates(NamedTuple):
    pans: Floats
    doubts: Floats
    tilts: Floats


@dataclass(frozen=True, eq=False)
class PanModel:
    """`intervals` maps doubt (row 0) to the half width of a 90% interval (row 1)."""

    camera_names: tuple[str, ...]
    camera_poses: Floats  # cameras × 4 × 3: the rotation's rows, then the position
    features: str
    regions: Regions
    classifier: FegaMtl
    intervals: Floats
    adapter: KernelRidge | None = None  # only in models that version 0.1.0 taught
    retouches: Mapping[str, Retouch] = field(default_factory=dict)  # by camera, for the tracker

    def estimate(self, rows: np.ndarray) -> Estimates:
        """Classify each `head_features` row by its region."""
        if self.adapter:
            rows = adapted(rows, self.camera_poses[:, 3], self.adapter)
        agreed = consensus(rows)
        inputs = pan_inputs(self.features, rows, agreed)
        scores = self.classifier.decision_function(inputs, self.regions.index(positions(rows)))
        scores += base_scores(self.features, agreed)
        pans = circular_mean(CLASS_CENTRES, scores)
        doubts = agreed.spread
        if self.features != "descriptor":
            doubts = -np.sum(scores * np.cos(CLASS_CENTRES - pans[:, None]), axis=1)
        return Estimates(pans, doubts, pan_and_tilt(agreed.facing)[1])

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
        header: dict[str, Any] = {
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
        for index, name in enumerate(self.camera_names):
            if name in self.retouches:
                own[f"retouch.{index}"] = self.retouches[name].knobs
        if self.adapter:
            header["adapter_scale"] = self.adapter.scale
            own["adapter.samples"] = self.adapter.samples
            own["adapter.coefficients"] = self.adapter.coefficients
        write_model(Path(path), KIND, header, {**arrays, **own})

    @classmethod
    def load(cls, path: Path) -> "PanModel":
        header, arrays = read_model(Path(path), KIND)
        with restoring(KIND):
            check_features(header["features"])
            is_stale = header["describer"] != describer_fingerprint()
            adapter = None
            if scale := header.get("adapter_scale"):
                adapter = KernelRidge(
                    arrays["adapter.samples"], scale, arrays["adapter.coefficients"]
                )
            model = cls(
                tuple(header["cameras"]),
                arrays["poses"].reshape(len(header["cameras"]), 4, 3),
                header["features"],
                Regions(arrays["bounds"].reshape(2, 2), header["grid_side"]),
                FegaMtl.restore(header["classifier"], arrays, "classifier."),
                arrays["intervals"].reshape(2, -1),
                adapter,
                {
                    name: Retouch(arrays[f"retouch.{index}"])
                    for index, name in enumerate(header["cameras"])
                    if f"retouch.{index}" in arrays
                },
            )
        if is_stale and model.features == "descriptor":
            raise InputError(f"{path} was trained on another head descriptor; train it again")
        return model


def camera_poses(rig: Rig) -> Floats:
    return np.stack([np.vstack([camera.rotation, camera.position]) for camera in rig.cameras])
