"""Every camera's annotated view, beside the floor plan."""

from functools import partial

from headwise.arrays import Image
from headwise.drawing.floor_plan import FloorPlan
from headwise.drawing.mosaic import Mosaic
from headwise.drawing.sight_lines import draw_sight_lines
from headwise.drawing.view import annotate_view, canvas_projection
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig
from headwise.records import FrameSet, Table


class RoomPicture(Mosaic):
    def __init__(self, rig: Rig) -> None:
        super().__init__(rig.cameras)
        self._rig, self._plan = rig, FloorPlan(rig, *self.plan_size)

    def draw(self, frame_set: FrameSet, states: Table, attention: Table | None = None) -> Image:
        """A new image of one moment, from `HEAD_STATE` rows and maybe `ATTENTION` rows."""
        looks = None if attention is None else attention.rows

        def annotate(camera: Camera, view: Image) -> None:
            if looks is not None:
                pixels = canvas_projection(view, camera)
                draw_sight_lines(view, pixels, states.rows, looks, self._rig)
            annotate_view(view, camera, states)

        for frame in frame_set.frames:
            self.show(frame, partial(annotate, self._rig[frame.camera]))
        count = len(states.rows)
        caption = f"{count} {'person' if count == 1 else 'people'}"
        return self.compose(frame_set.stamp_ns, self._plan.draw(states, looks), caption)
