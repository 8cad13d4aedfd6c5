"""Every drone's annotated view, beside the plan of the swarm."""

from collections.abc import Sequence
from functools import partial

from headwise.arrays import Image
from headwise.drawing.faces import annotate_faces
from headwise.drawing.mosaic import Mosaic
from headwise.drawing.swarm_plan import SwarmPlan
from headwise.face.swarm_tables import SwarmState
from headwise.geometry.camera import Camera
from headwise.records import Frame, Table


class SwarmPicture(Mosaic):
    def __init__(self, cameras: Sequence[Camera], safe_distance_m: float) -> None:
        super().__init__(cameras)
        names = [camera.name for camera in cameras]
        self._plan = SwarmPlan(names, safe_distance_m, *self.plan_size)

    def show_faces(self, frame: Frame, camera: Camera, faces: Table) -> None:
        """Put a frame and its `FACE_STATE` rows into the next picture."""
        self.show(frame, partial(annotate_faces, camera=camera, states=faces))

    def draw(self, state: SwarmState) -> Image:
        if len(state.operator.rows):
            caption = f"head fused from {state.operator.rows['views'][0]} view(s)"
        else:
            caption = "each drone by its own view" if state.best else "no operator"
        return self.compose(state.drones.stamp_ns, self._plan.draw(state), caption)
