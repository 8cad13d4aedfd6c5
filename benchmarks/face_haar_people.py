"""The paper's four inputs on Pointing'04 at tilt 0, with each person left out of LWPR in turn.

Run it as `python benchmarks/face_haar_people.py DATA`, where DATA holds `pointing04`.
"""

import sys
from pathlib import Path

import numpy as np

from headwise.evaluation.pointing04_scores import calibrated
from headwise.face.inputs import HaarInputs
from headwise.face.model import FaceModel
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tracker import FaceTracker
from headwise.formats.pointing04 import read_pointing04
from headwise.formats.stills import read_still
from headwise.geometry.camera import pinhole
from headwise.records import Frame
from headwise.training.face import fitted
from headwise.training.face_samples import Samples


def main(data: Path) -> None:
    pictures = [picture for picture in read_pointing04(data / "pointing04") if not picture.tilt_deg]
    tracker = FaceTracker(pinhole("still", 384, 288, 60), FaceTrackerSettings(features="haar"))
    rows, found = [], []
    for picture in pictures:
        tracker.reset()
        faces = tracker.step(Frame("still", 0, read_still(picture.path))).rows
        if len(faces):
            rows.append(faces[np.argmax(faces["presence"])])
            found.append(picture)
    scores, people = np.array(rows), np.array([picture.person for picture in found])
    labels = np.radians([picture.yaw_deg for picture in found])
    truth, yaws = np.outer(labels, (1, 0, 0)), np.empty(len(found))
    for person in np.unique(people):
        is_own = people == person
        others = Samples(scores[~is_own], truth[~is_own], people[~is_own])
        model = fitted(FaceModel.untrained(HaarInputs()), others, np.random.default_rng(0))
        yaws[is_own] = model.predict(scores[is_own])[0][:, 0]
    error = np.degrees(np.abs(calibrated(yaws, labels, people)[0] - labels).mean())
    print(
        f"Real faces, {len(set(people))} people: found {len(found) / len(pictures):.1%} of "
        f"{len(pictures)} (target 90%), yaw error {error:.1f}° (target 13°)"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
