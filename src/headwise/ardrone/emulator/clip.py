"""Video that is already compressed, so that serving it is a matter of copying bytes."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from headwise.ardrone.navdata import Motion
from headwise.ardrone.pave import RESOLUTIONS
from headwise.errors import InputError
from headwise.model_file import read_model, write_model

_KIND = "ardrone clip"


@dataclass(frozen=True)
class Clip:
    fps: float
    keyframe_interval: int
    payloads: dict[str, list[bytes]]
    """Each picture's H.264, by resolution."""
    motions: list[Motion]

    def __len__(self) -> int:
        return len(self.motions)

    def is_keyframe(self, index: int) -> bool:
        return index % self.keyframe_interval == 0

    def save(self, path: Path) -> None:
        arrays = {"motions": np.array([astuple(motion) for motion in self.motions])}
        for name, payloads in self.payloads.items():
            arrays[name] = np.frombuffer(b"".join(payloads), np.uint8)
            arrays[f"{name}_ends"] = np.cumsum([len(payload) for payload in payloads])
        header = {"fps": self.fps, "keyframe_interval": self.keyframe_interval}
        write_model(path, _KIND, header, arrays)

    @classmethod
    def load(cls, path: Path) -> "Clip":
        try:
            header, arrays = read_model(path, _KIND)
            payloads = {name: _cut(arrays[name], arrays[f"{name}_ends"]) for name in RESOLUTIONS}
            motions = [Motion(*row) for row in arrays["motions"].tolist()]
            return cls(header["fps"], header["keyframe_interval"], payloads, motions)
        except (InputError, KeyError) as error:
            raise InputError(
                f"{path} is missing, damaged or not a clip; write one with Clip.save"
            ) from error


def _cut(stream: np.ndarray, ends: np.ndarray) -> list[bytes]:
    return [part.tobytes() for part in np.split(stream, ends[:-1])]
