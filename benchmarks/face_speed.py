"""The face pipeline's time for a 720p frame at 30 Hz on one thread, and its delay on a new face.

Run it as `python benchmarks/face_speed.py DATA [descriptor|haar] [detector|haar]`, where DATA
holds `caliscope_4cam`. The last argument chooses the search.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from headwise.arrays import Image
from headwise.face.pipeline import FacePipeline, warm_up
from headwise.face.readings import covers
from headwise.face.settings import FaceSettings
from headwise.formats.face_footage import FaceFootage
from headwise.geometry.camera import Camera, pinhole
from headwise.records import NANOSECONDS, Frame, positions
from headwise.simulation.lighting import light_figure, random_light
from headwise.simulation.patterns import clutter
from headwise.simulation.person import random_person
from headwise.simulation.skeleton import Posture
from headwise.training.face_portraits import before_wall

RATE, FRAMES, ARRIVALS = 30, 240, 12
DRONE = pinhole("drone", 1280, 720, 60)


def frame_at(number: int, image: Image) -> Frame:
    return Frame("camera", number * NANOSECONDS // RATE, image)


def report_time(name: str, camera: Camera, images: list[Image], settings: FaceSettings) -> None:
    pipeline, times_ms, faces = FacePipeline(camera, settings=settings), [], 0
    there_and_back = images + images[::-1]
    for number in range(FRAMES):
        frame = frame_at(number, there_and_back[number % len(there_and_back)])
        start = time.process_time()
        faces += len(pipeline.step(frame).rows)
        times_ms.append(1e3 * (time.process_time() - start))
    print(
        f"{name}: mean {np.mean(times_ms):.1f} ms, p99 {np.percentile(times_ms, 99):.1f} ms, "
        f"{faces / FRAMES:.2f} faces a frame"
    )


def arrival(rng: np.random.Generator, distance: float) -> tuple[Image, Image, np.ndarray]:
    """A cluttered wall, the same with somebody before it, and their head in the optical frame."""
    pan = rng.uniform(-0.7, 0.7)
    figure = light_figure(
        random_person(rng), Posture(body_pan=pan, head_pan=pan), random_light(rng)
    )
    aside = distance * rng.uniform(-1, 1, 3) * (0, 0.4, 0.15)
    camera = DRONE.aimed(
        figure.head_centre + np.array([distance, 0, 0]), figure.head_centre + aside
    )
    wall = clutter(rng, DRONE.height, DRONE.width, 600)
    head = camera.rotation @ figure.head_centre + camera.translation
    return before_wall(wall, [], camera), before_wall(wall, [figure], camera), head


def delay_s(rng: np.random.Generator, settings: FaceSettings) -> float:
    empty, occupied, head = arrival(rng, rng.uniform(1, 3))
    pipeline, first = FacePipeline(DRONE, settings=settings), int(rng.integers(5, 20))
    for number in range(first + 2 * RATE):
        rows = pipeline.step(frame_at(number, occupied if number >= first else empty)).rows
        if number >= first and covers(head[None], positions(rows)).any():
            return (number - first) / RATE
    return np.inf


def main(data: Path, features: str = "descriptor", search: str = "detector") -> None:
    settings, rng = FaceSettings(features=features, search=search), np.random.default_rng(0)
    footage = FaceFootage(data / "caliscope_4cam", data / "caliscope_4cam" / "camera_array.toml")
    real = [frame.image for camera, frame in footage if camera is footage.cameras[3]]
    unpeopled = [np.hstack([image[:, :500], image[:, :280], image[:, :500]]) for image in real[:20]]
    empty, occupied, _ = arrival(rng, 2.0)
    cv2.setNumThreads(1)
    warm_up()
    print(f"CPU time, {features} scores, {search} search (targets: 5 ms with a face, 8 ms without)")
    with threadpool_limits(1):
        report_time("real, one face", footage.cameras[3], real, settings)
        report_time("real, nobody", footage.cameras[3], unpeopled, settings)
        report_time("simulated, one face", DRONE, [occupied], settings)
        report_time("simulated, nobody", DRONE, [empty], settings)
        delays = np.array([delay_s(rng, settings) for _ in range(ARRIVALS)])
    print(
        f"simulated, new faces at 1 to 3 m: {np.sum(delays <= 0.5)} of {ARRIVALS} within 0.5 s, "
        f"{np.sum(delays <= 2)} within 2 s, median {np.median(delays):.2f} s"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:4])
