"""Every drone's annotated view, beside the plan of the swarm."""

from collections.abc import Sequence
from functools import partial

from headwise.arrays import Image
from headwise.drawing import pen
from headwise.drawing.faces import annotate_faces
from headwise.drawing.mosaic import Mosaic
from headwise.drawing.people import Colour
from headwise.drawing.swarm_plan import OPERATOR_COLOUR, SwarmPlan
from headwise.face.swarm_tables import SwarmState
from headwise.geometry.camera import Camera
from headwise.records import Frame, Table


class SwarmPicture(Mosaic):
    def __init__(self, cameras: Sequence[Camera], safe_distance_m: float) -> None:
        super().__init__(cameras)
        names = [camera.name for camera in cameras]
        self._plan = SwarmPlan(names, safe_distance_m, *self.plan_size)
        self._news: dict[str, tuple[Frame, Camera, Table]] = {}
        self._face_ids: dict[str, int] = {}

    def show_faces(self, frame: Frame, camera: Camera, faces: Table) -> None:
        """Put a frame and its `FACE_STATE` rows into the next picture."""
        self._news[frame.camera] = frame, camera, faces

    def draw(self, state: SwarmState) -> Image:
        """A new image, in which the operator has one colour and all other faces are grey."""
        self._face_ids.update(state.drones.rows[["drone", "face_id"]].tolist())
        while self._news:
            drone, (frame, camera, faces) = self._news.popitem()
            colour_of = partial(_face_colour, self._face_ids.get(drone, 0))
            self.show(
                frame, partial(annotate_faces, camera=camera, states=faces, colour_of=colour_of)
            )
        if len(state.operator.rows):
            caption = f"head fused from {state.operator.rows['views'][0]} view(s)"
        else:
            caption = "each drone by its own view" if state.best else "no operator"
        return self.compose(state.drones.stamp_ns, self._plan.draw(state), caption)


def _face_colour(operator_id: int, face_id: int) -> Colour:
    return OPERATOR_COLOUR if face_id == operator_id else pen.MUTED
