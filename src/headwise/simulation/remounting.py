"""The same footage, as another calibration tool or another mounting would have given it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig
from headwise.records import FrameSet

_QUARTER_TURN = np.array([[0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]])


def reframed(rig: Rig, turn: Floats, shift: Floats) -> Rig:
    """The rig in a world whose points are `turn @ point + shift`."""
    return Rig(tuple(c.at(turn @ c.rotation.T, turn @ c.position + shift) for c in rig.cameras))


def remounted(
    rig: Rig, frame_sets: Iterable[FrameSet], turns: Mapping[str, int]
) -> tuple[Rig, list[FrameSet]]:
    """The cameras in `turns`, each with its images so many quarter turns counter-clockwise."""
    cameras = []
    for name, count in turns.items():
        camera = rig[name]
        for _ in range(count % 4):
            camera = _quarter_turned(camera)
        cameras.append(camera)

    def turned(frame_set: FrameSet) -> FrameSet:
        kept = (frame for frame in frame_set.frames if frame.camera in turns)
        frames = (replace(f, image=np.rot90(f.image, turns[f.camera]).copy()) for f in kept)
        return FrameSet(frame_set.stamp_ns, tuple(frames))

    return Rig(tuple(cameras)), [turned(frame_set) for frame_set in frame_sets]


def _quarter_turned(camera: Camera) -> Camera:
    (fx, _, cx), (_, fy, cy), _ = camera.matrix
    distortion = camera.distortion.copy()
    if not camera.fisheye and len(distortion) >= 4:
        distortion[2:4] = -distortion[3], distortion[2]
    return replace(
        camera,
        width=camera.height,
        height=camera.width,
        matrix=np.array([[fy, 0, cy], [0, fx, camera.width - 1 - cx], [0, 0, 1]]),
        distortion=distortion,
        rotation=_QUARTER_TURN @ camera.rotation,
        translation=_QUARTER_TURN @ camera.translation,
    )
