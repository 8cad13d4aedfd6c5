"""The face pipeline beside YuNet, FSA-Net and MediaPipe: with one face, and with none."""

from itertools import count

import numpy as np
from face_runs import CALISCOPE_HEAD
from face_speed import DRONE, RATE, arrival, frame_at
from peers_models import (
    HalfSize,
    MediaPipeFace,
    NotRun,
    OpenCvYuNet,
    QuickestYuNet,
    RuntimeYuNet,
    TrackedRegions,
    WithFsaNet,
)
from peers_table import compare, timed

from headwise.face.pipeline import FacePipeline, warm_up
from headwise.formats.face_footage import FaceFootage
from headwise.records import positions
from headwise.simulation.patterns import clutter
from headwise.simulation.swarm import Swarm
from headwise.simulation.swarm_truth import true_face

RANGES_M, ARRIVALS = (1.0, 3.5), 8  # MediaPipe finds faces only at the nearer
_REACH_M = 0.25  # a box this near the line to a head is on that head
_NOISE = 3  # grey levels, so that no two frames are the same


class Ours:
    def __init__(self, camera):
        self._camera = camera
        warm_up()
        self.reset()

    def reset(self):
        self._pipeline, self._numbers = FacePipeline(self._camera), count()

    def __call__(self, image):
        rows = self._pipeline.step(frame_at(next(self._numbers), image)).rows
        return np.column_stack([rows["u"], rows["v"], rows["width"], np.degrees(rows["yaw"])])


def restart(finder, image):
    """With the networks loaded and sized, and no tracks."""
    for _ in range(3):
        finder(image)
    finder.reset()


def on_head(faces, camera, head):
    """Which rows lie on a head that is given in the optical frame."""
    pixel = camera.project((camera.position + head @ camera.rotation)[None])[0]
    reach_px = _REACH_M * camera.focal_px / np.linalg.norm(head)
    return np.linalg.norm(faces[:, :2] - pixel, axis=1) < reach_px


def one_face(title, arguments, camera, images, truth):
    """`truth` has each image's head in the optical frame, and its yaw in degrees or NaN."""

    def with_yaw(make_detector):
        def make():
            if not arguments.fsanet:
                raise NotRun("give --fsanet")
            return WithFsaNet(make_detector(), arguments.fsanet)

        return make

    def measure(finder):
        restart(finder, images[0])
        results, times_ms = timed(finder, images)
        errors, others = [], 0
        for faces, (head, yaw) in zip(results, truth, strict=True):
            is_own = on_head(faces, camera, head)
            errors += np.abs(faces[is_own, 3] - yaw)[:1].tolist()
            others += np.sum(~is_own)
        error = (
            f", yaw error {np.mean(errors):.1f}°" if errors and np.isfinite(errors).all() else ""
        )
        return times_ms, f"found in {len(errors) / len(images):.0%}, {others} other box(es){error}"

    def yunet():
        return QuickestYuNet(arguments.yunet)

    contenders = {
        "headwise": lambda: Ours(camera),
        "YuNet (OpenCV) + FSA-Net": with_yaw(lambda: OpenCvYuNet(arguments.yunet)),
        "YuNet (onnxruntime) + FSA-Net": with_yaw(lambda: RuntimeYuNet(arguments.yunet)),
        "YuNet at half size + FSA-Net": with_yaw(lambda: HalfSize(yunet())),
        "YuNet on regions, search each 0.5 s + FSA-Net": with_yaw(
            lambda: TrackedRegions(yunet(), RATE // 2)
        ),
        "YuNet on regions, no more search + FSA-Net": with_yaw(lambda: TrackedRegions(yunet())),
        "MediaPipe Face Mesh, searching on": lambda: MediaPipeFace(most=2),
        "MediaPipe Face Mesh, no more search": lambda: MediaPipeFace(most=1),
    }
    compare(title, contenders, measure)


def real_clip(data):
    """Caliscope's camera that the man faces, there and back, as if at 30 Hz; or None."""
    folder = data / "caliscope_4cam"
    if not folder.is_dir():
        print(f"\nReal footage\n  not run: {folder} is absent")
        return None
    footage = FaceFootage(folder, folder / "camera_array.toml")
    camera = footage.cameras[3]
    images = [frame.image for _, frame in footage if frame.camera == camera.name]
    return camera, images + images[::-1]


def face(arguments):
    target = "target: 5 ms, and 3× the fastest peer that finds the same faces"
    for seed, range_m in enumerate(RANGES_M, arguments.seed):
        scene = Swarm(seed, 1, arguments.seconds, drones=1, ranges_m=(range_m, range_m))
        shots = [shot for frame in scene for shot in frame]
        rows = np.concatenate([true_face(scene, *shot) for shot in shots])
        truth = list(zip(positions(rows), np.degrees(rows["yaw"]), strict=True))
        title = f"One face, simulated: 720p from a drone at {range_m} m ({target})"
        one_face(title, arguments, scene.lenses[0], [scene.picture(*s) for s in shots], truth)
    if clip := real_clip(arguments.data):
        camera, images = clip
        truth = [(camera.rotation @ np.ravel(CALISCOPE_HEAD) + camera.translation, np.nan)]
        title = "One face, real: Caliscope's 720p, with no true yaw"
        one_face(title, arguments, camera, images, truth * len(images))


def noisy(rng, image, frames):
    noise = rng.normal(0, _NOISE, (frames, *image.shape[:2], 1)).astype(np.float32)
    return list((image + noise).clip(0, 255).astype(np.uint8))


def nobody(arguments):
    def contenders(camera):
        return {
            "headwise": lambda: Ours(camera),
            "YuNet (OpenCV)": lambda: WithFsaNet(OpenCvYuNet(arguments.yunet)),
            "YuNet (onnxruntime)": lambda: WithFsaNet(RuntimeYuNet(arguments.yunet)),
            "YuNet at half size": lambda: WithFsaNet(HalfSize(QuickestYuNet(arguments.yunet))),
        }

    def false_faces(finder, images):
        restart(finder, images[0])
        results, times_ms = timed(finder, images)
        return times_ms, f"{sum(map(len, results))} false box(es) in {len(images)} frames"

    rng, frames = np.random.default_rng(arguments.seed), round(arguments.seconds * RATE)
    wall = clutter(rng, DRONE.height, DRONE.width + 3 * frames, 600)
    pan = [noisy(rng, wall[:, 3 * i : 3 * i + DRONE.width], 1)[0] for i in range(frames)]
    arrivals = []
    for range_m in np.linspace(1, 3, ARRIVALS):
        empty, occupied, head = arrival(rng, range_m)
        arrivals.append((noisy(rng, empty, 3), noisy(rng, occupied, 3), head, rng.integers(3, 18)))

    def measure(finder):
        times_ms, false = false_faces(finder, pan)
        delays_s = np.array([delay_s(finder, *each) for each in arrivals])
        quick = f"{np.sum(delays_s <= 0.5)} of {ARRIVALS} new faces at 1 to 3 m within 0.5 s"
        return times_ms, f"{false}; {quick}, median {np.median(delays_s):.2f} s"

    title = "Nobody, simulated: 720p, panning over clutter (target: 8 ms, new faces within 0.5 s)"
    compare(title, contenders(DRONE), measure)
    if clip := real_clip(arguments.data):
        camera, images = clip
        walls = [
            np.hstack([image[:, :500], image[:, :280], image[:, :500]]) for image in images[:20]
        ]
        title = "Nobody, real: the unpeopled part of Caliscope's view, tiled to 720p"
        compare(title, contenders(camera), lambda f: false_faces(f, 2 * (walls + walls[::-1])))


def delay_s(finder, empty, occupied, head, first):
    """From the frame in which a face appears to the one in which it is reported."""
    finder.reset()
    for number in range(first):
        finder(empty[number % len(empty)])
    for number in range(RATE):
        if on_head(finder(occupied[number % len(occupied)]), DRONE, head).any():
            return number / RATE
    return np.inf
