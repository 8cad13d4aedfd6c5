"""Real video: following, distance, false tracks and agreement between views, by `headwise face`.

Run it as `python benchmarks/face_video.py DATA [descriptor|haar]`, where DATA holds
`caliscope_4cam` and `pose2sim`.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from face_runs import CALISCOPE_HEAD, run_face

from headwise.arrays import Floats
from headwise.face.tables import face_directions
from headwise.formats.face_footage import FaceFootage
from headwise.geometry.camera import Camera
from headwise.geometry.triangulation import distance_to_rays
from headwise.records import Table, positions

REFERENCE_FRAME = 20
POSE2SIM_HEADS = np.array([(-0.87, 0.12, 1.5), (-4.4, 0.4, 1.4)])  # the man, and a bystander
REACH_M = 0.55  # how far people stray from these points
RANGE_FACTOR = 1.6


def follow(
    clip: Path, calibration: Path, heads: Floats, features: str
) -> dict[Camera, dict[int, np.ndarray]]:
    """Print how each camera did; return its rows of the first head, by frame number."""
    footage = FaceFootage(clip, calibration)
    results = run_face(clip, features, "--calibration", str(calibration))
    followed = {}
    for camera in footage.cameras:
        own, false_frames = {}, defaultdict(int)
        for table in results.get(camera.name, ()):
            is_head = _is_head(camera, table, heads)
            if is_head[0].any():
                own[round(table.time * footage.frame_rate)] = table.rows[is_head[0]][:1]
            for face_id in table.rows["id"][~is_head.any(axis=0)].tolist():
                false_frames[face_id] += 1
        ids = {int(rows["id"][0]) for rows in own.values()}
        print(
            f"  {camera.name}: the man in {len(own)} of {footage.length // len(footage.cameras)} "
            f"frames with {len(ids)} id(s); {len(false_frames)} false track(s), the longest shown "
            f"for {max(false_frames.values(), default=0) / footage.frame_rate:.2f} s"
        )
        followed[camera] = own
    return followed


def _is_head(camera: Camera, table: Table, heads: Floats) -> np.ndarray:
    """Heads × rows: whether the row is in line with the head, and about as far."""
    rays = positions(table.rows) @ camera.rotation / table.rows["distance"][:, None]
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    ratios = np.linalg.norm(heads - camera.position, axis=1, keepdims=True) / table.rows["distance"]
    is_in_line = distance_to_rays(heads[:, None], camera.position, rays) < REACH_M
    return is_in_line & (np.abs(np.log(ratios)) < np.log(RANGE_FACTOR))


def report_agreement(followed: dict[Camera, dict[int, np.ndarray]]) -> None:
    by_frame = defaultdict(list)
    for camera, own in followed.items():
        for number, rows in own.items():
            by_frame[number].append(face_directions(rows)[0] @ camera.rotation)
    from_mean, between = [], []
    for directions in (np.array(seen) for seen in by_frame.values() if len(seen) > 1):
        mean = directions.sum(axis=0)
        from_mean.append(_degrees(directions @ mean / np.linalg.norm(mean)).mean())
        between.append(
            _degrees((directions @ directions.T)[np.triu_indices(len(directions), 1)]).mean()
        )
    print(
        f"  world direction, median of {len(between)} frames: {np.median(from_mean):.1f}° from the "
        f"views' mean (target 12°), {np.median(between):.1f}° between two views"
    )


def _degrees(cosines: Floats) -> Floats:
    return np.degrees(np.arccos(np.clip(cosines, -1, 1)))


def main(data: Path, features: str = "descriptor") -> None:
    print(f"Real video, {features} (target: no false track of 0.5 s)\ncaliscope_4cam")
    clip = data / "caliscope_4cam"
    followed = follow(clip, clip / "camera_array.toml", CALISCOPE_HEAD[None], features)
    for camera, own in followed.items():
        if REFERENCE_FRAME in own:
            distance = own[REFERENCE_FRAME]["distance"][0]
            error = distance / np.linalg.norm(CALISCOPE_HEAD - camera.position) - 1
            print(f"  {camera.name}: {distance:.2f} m in frame 20, {error:+.0%} (target ±20%)")
    report_agreement(followed)
    print("pose2sim, whose man has a pixelated face")
    clip = data / "pose2sim"
    follow(clip / "videos", clip / "Calib_qualisys.toml", POSE2SIM_HEADS, features)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:3])
