"""Real faces: yaw and tilt on the held-out people of Pointing'04, through `headwise face`.

Run it as `python benchmarks/face_pointing04.py DATA [descriptor|haar]`, where DATA holds
`pointing04` and `caliscope_4cam`, whose rooms are the other backgrounds. As for the peers, each
person's angles are scaled by a line that was fitted on the ten other people.
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from face_runs import CALISCOPE_HEAD, run_face

from headwise.arrays import Image
from headwise.evaluation.face_scores import pair_faces
from headwise.evaluation.pointing04_pictures import NATIVE_FACE_PX, degraded, resized
from headwise.evaluation.pointing04_scores import calibrated
from headwise.face.tables import DEVIATIONS_90, FACE_STATE
from headwise.formats.face_footage import FaceFootage
from headwise.formats.pointing04 import HELD_OUT_PEOPLE, PointingPicture, read_pointing04
from headwise.formats.stills import read_still
from headwise.training.networks.real_heads import matte

# Face width in pixels, whether it is degraded, and the target for yaw at tilt 0.
CONDITIONS = ((NATIVE_FACE_PX, False, 5.5), (22, False, None), (37, True, 6.5), (22, True, 8.0))
HAAR_TARGET_DEG = 13.0


def backgrounds(clip: Path, rng: np.random.Generator) -> list[Image]:
    """Parts of real rooms, away from the one head in them."""
    parts = []
    for camera, frame in FaceFootage(clip, clip / "camera_array.toml"):
        if frame.stamp_ns:
            break
        for left, top in rng.integers(0, (camera.width - 384, camera.height - 288), (20, 2)):
            if np.any(np.abs(camera.project(CALISCOPE_HEAD) - (left + 192, top + 144)) > 360):
                parts.append(frame.image[top : top + 288, left : left + 384])
    return parts


def elsewhere(image: Image, background: Image) -> Image:
    image = np.pad(image[:, 6:-6], ((0, 0), (6, 6), (0, 0)), mode="edge")  # dark side edges
    alpha = cv2.blur(matte(image), (3, 3))[..., None]
    return np.rint(alpha * image + (1 - alpha) * background).astype(np.uint8)


def measure(
    pictures: Sequence[PointingPicture], images: Sequence[Image], scale: float, features: str
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for index, image in enumerate(images):
            cv2.imwrite(f"{folder}/{index}.png", image)
        results = run_face(Path(folder), features)
    rows, found, others = [], [], 0
    for index, picture in enumerate(pictures):
        for table in results.get(f"{index}.png", ()):
            truth = np.zeros(1, FACE_STATE)
            truth[["u", "v", "width"]] = tuple(
                scale * np.append(picture.face_centre, NATIVE_FACE_PX)
            )
            paired = table.rows[pair_faces(truth, table.rows)[1]]
            rows += list(paired)
            found += [picture] * len(paired)
            others += len(table.rows) - len(paired)
    states, people = np.array(rows), np.array([picture.person for picture in found])
    is_scored = np.isin(people, HELD_OUT_PEOPLE)
    count = sum(picture.person in HELD_OUT_PEOPLE for picture in pictures)
    words = [f"found {is_scored.sum() / count:.1%} of {count}", f"{others} false"]
    for name in ("yaw", "tilt"):
        labels = np.array([getattr(picture, f"{name}_deg") for picture in found])
        if len(set(people)) > 1 and np.ptp(labels):
            angles, slopes = calibrated(np.degrees(states[name]), labels, people)
            misses, slopes = np.abs(angles - labels)[is_scored], slopes[is_scored]
            spreads = np.degrees(states[f"{name}_spread"][is_scored])
            reach = DEVIATIONS_90 * np.abs(slopes) * spreads
            words.append(
                f"{name} {misses.mean():.1f}° "
                f"(scaled by {slopes.mean():.2f}, covered {np.mean(misses <= reach):.0%})"
            )
    return ", ".join(words)


def main(data: Path, features: str = "descriptor") -> None:
    rng = np.random.default_rng(0)
    everybody = read_pointing04(data / "pointing04")
    level = [picture for picture in everybody if picture.tilt_deg == 0]
    tilted = [p for p in everybody if abs(p.tilt_deg) <= 30]
    tilted = [p for p in tilted if p.person in HELD_OUT_PEOPLE or p.series == 1]
    rooms = backgrounds(data / "caliscope_4cam", rng)
    moved = [elsewhere(read_still(p.path), rooms[rng.integers(len(rooms))]) for p in tilted]
    sets = {
        "tilt 0": (level, [read_still(picture.path) for picture in level]),
        "tilts to ±30°": (tilted, [read_still(picture.path) for picture in tilted]),
        "tilts to ±30°, other backgrounds": (tilted, moved),
    }
    print(f"Real faces, people {HELD_OUT_PEOPLE}, {features}")
    for face_px, is_degraded, target in CONDITIONS:
        if features == "haar":
            target = HAAR_TARGET_DEG if face_px == NATIVE_FACE_PX else None
        scale = face_px / NATIVE_FACE_PX
        goal = f" (target at tilt 0: {target}°)" if target else ""
        print(f"{face_px} px{', degraded' * is_degraded}{goal}")
        for name, (pictures, images) in sets.items():
            images = [resized(image, scale) for image in images]
            images = [degraded(image, rng) for image in images] if is_degraded else images
            print(f"  {name}: {measure(pictures, images, scale, features)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:3])
