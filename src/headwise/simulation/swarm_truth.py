"""What a perfect pipeline would say of a simulated swarm."""

from collections.abc import Sequence

import numpy as np

from headwise.face.readings import face_boxes
from headwise.face.swarm_places import view_cost
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import DRONE_STATE, OPERATOR, SwarmState
from headwise.face.tables import FACE_STATE, yaw_and_tilt
from headwise.geometry.angles import direction, wrap
from headwise.geometry.rig import UP
from headwise.records import Table, set_positions
from headwise.simulation.swarm import Drone, Swarm


def true_state(swarm: Swarm, shots: Sequence[tuple[Drone, float]]) -> SwarmState:
    """Of one frame's drones, each at its own time. The operator's face has id 1 up to ±90°."""
    stamp_ns = swarm.stamp_ns(max((time for _, time in shots), default=0.0))
    shots = shots if swarm.people else ()
    rows, operator = np.zeros(len(shots), DRONE_STATE), np.zeros(min(len(shots), 1), OPERATOR)
    for row, (drone, time) in zip(rows, shots, strict=True):
        (head, pan, tilt), camera = swarm.people[0].head(time), drone.camera(time)
        east, north, up = offset = camera.position - head
        row["drone"], row["stamp_ns"] = drone.name, swarm.stamp_ns(time)
        row["angle"] = wrap(np.arctan2(north, east) - pan)
        row["range"], row["height"] = np.linalg.norm(offset), up
        row["x"], row["y"], row["z"] = np.hypot(east, north) * direction(row["angle"]) + up * UP
        row["face_id"] = camera.sees(head) and abs(row["angle"]) <= np.pi / 2
        set_positions(operator, head)
        operator["pan"], operator["tilt"] = wrap(pan), tilt

    seeing = rows[rows["face_id"] > 0]
    costs = view_cost(seeing["angle"], seeing["range"])
    best = str(seeing["drone"][np.argmin(costs)]) if len(seeing) else ""
    rows["best"] = rows["drone"] == best
    rows["too_close"] = rows["range"] < FusionSettings().safe_distance
    rows["views"] = operator["views"] = len(seeing)
    return SwarmState(Table(stamp_ns, rows), Table(stamp_ns, operator), best)


def true_face(swarm: Swarm, drone: Drone, time: float) -> np.ndarray:
    """The operator as one `FACE_STATE` row, however turned; no row if out of the picture."""
    (head, pan, tilt), camera = swarm.people[0].head(time), drone.camera(time)
    facing, seen = direction(pan, tilt), camera.rotation @ (head - camera.position)
    rows = np.zeros(1, FACE_STATE)
    set_positions(rows, seen)
    rows["u"], rows["v"], rows["width"] = face_boxes(camera, head[None], facing[None], UP).T
    rows["yaw"], rows["tilt"] = yaw_and_tilt(seen, camera.rotation @ facing)
    rows["id"], rows["distance"], rows["confidence"], rows["age"] = 1, np.linalg.norm(seen), 1, time
    return rows[camera.sees(head[None])]
