"""False tracks while a 720p camera pans for a second over pictures without people.

Run it as `python benchmarks/face_clutter.py [CLUTTER]`, where CLUTTER holds `.hdr` panoramas and
`.jpg` photos. The networks' own backgrounds flatter; the drawn walls are new.
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from headwise.arrays import Image
from headwise.face.pipeline import FacePipeline
from headwise.geometry.camera import pinhole
from headwise.records import NANOSECONDS, Frame
from headwise.simulation.patterns import clutter
from headwise.training.networks.backdrops import exposed

RATE, STEP_PX, DRAWN_WALLS = 15, 6, 30
CAMERA = pinhole("drone", 1280, 720, 70)
WALL_WIDTH = CAMERA.width + RATE * STEP_PX


def as_wall(path: Path) -> Image:
    is_panorama = path.suffix == ".hdr"
    picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED if is_panorama else cv2.IMREAD_COLOR)
    picture = exposed(picture, 0.2) if is_panorama else picture
    scale = max(WALL_WIDTH / picture.shape[1], CAMERA.height / picture.shape[0])
    return cv2.resize(picture, None, fx=scale, fy=scale)


def report(name: str, walls: Iterable[Image]) -> None:
    pans = []
    for wall in walls:
        pipeline, frames_shown = FacePipeline(CAMERA), Counter()
        for number in range(RATE):
            image = wall[: CAMERA.height, STEP_PX * number :][:, : CAMERA.width].copy()
            states = pipeline.step(Frame(CAMERA.name, number * NANOSECONDS // RATE, image))
            frames_shown.update(states.rows["id"].tolist())
        pans.append(frames_shown)
    seconds = np.array([frames / RATE for pan in pans for frames in pan.values()])
    print(
        f"{name}: {len(seconds)} false track(s) in {len(pans)} pans, "
        f"{np.sum(seconds >= 0.5)} of them shown for 0.5 s or more"
    )


def main(*folders: str) -> None:
    cv2.setNumThreads(1)
    rng = np.random.default_rng(1_000_003)
    drawn = (clutter(rng, CAMERA.height, WALL_WIDTH, 600) for _ in range(DRAWN_WALLS))
    report("simulated", (np.clip(wall, 0, 255).astype(np.uint8) for wall in drawn))
    for folder in folders:
        paths = sorted(p for p in Path(folder).rglob("*") if p.suffix in (".hdr", ".jpg"))
        report("real", map(as_wall, paths))


if __name__ == "__main__":
    main(*sys.argv[1:])
