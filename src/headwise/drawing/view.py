"""One camera's picture, with a box, an id and a view frustum on each head."""

from collections.abc import Callable

import numpy as np

from headwise.arrays import Floats, Image
from headwise.drawing import pen
from headwise.drawing.people import frustum_segments, person_colour
from headwise.geometry.camera import Camera
from headwise.records import Table, positions

_BOX_HALF_SIDE_M = 0.15
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])


def draw_view(image: Image, camera: Camera, states: Table) -> Image:
    """An annotated copy of a camera's image. `states` holds `HEAD_STATE` rows."""
    canvas = image.copy()
    annotate_view(canvas, camera, states)
    return canvas


def canvas_projection(canvas: Image, camera: Camera) -> Callable[[Floats], Floats]:
    """World points to the pixels of the camera's image at the canvas's size."""
    scale = np.array([canvas.shape[1] / camera.width, canvas.shape[0] / camera.height])
    return lambda points: (camera.project(points) + 0.5) * scale - 0.5


def annotate_view(canvas: Image, camera: Camera, states: Table) -> None:
    """Draw in place, on the camera's image at any size."""
    scale, pixels = canvas.shape[1] / camera.width, canvas_projection(canvas, camera)
    line_px = max(1, round(max(canvas.shape) / 900))
    heads = positions(states.rows)
    visible = np.flatnonzero(camera.sees(heads))
    ranges = np.linalg.norm(heads[visible] - camera.position, axis=1)
    for index in visible[np.argsort(-ranges)]:  # nearer people are drawn over farther ones
        row = states.rows[index]
        colour = person_colour(row["id"])
        frustum = pixels(frustum_segments(row))
        pen.fill(canvas, frustum[4:, 0], colour, opacity=0.3)
        pen.lines(canvas, frustum, colour, line_px)

        centre = pixels(heads[index])
        depth = camera.rotation[2] @ (heads[index] - camera.position)
        box = centre + _SQUARE * scale * camera.focal_px * _BOX_HALF_SIDE_M / depth
        pen.lines(canvas, [box], colour, line_px + 1)
        label_px = 4 + 6 * line_px
        pen.text(canvas, str(row["id"]), box[0] - 1, pen.BACKDROP, label_px, (0, 1), plate=colour)
