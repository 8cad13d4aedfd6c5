"""One camera's picture, with a box, a direction and a caption on each face."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from headwise.arrays import Image
from headwise.drawing import pen
from headwise.drawing.people import Colour, person_colour
from headwise.face.tables import face_directions
from headwise.geometry.camera import Camera
from headwise.records import Table, positions

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]) / 2
_POINTER_M = np.array([0.1, 0.25])  # from the nose outwards


def annotate_faces(
    canvas: Image, camera: Camera, states: Table, colour_of: Callable[[int], Colour] = person_colour
) -> None:
    """Draw `FACE_STATE` rows in place, on the camera's image at any size."""
    scale = np.array([canvas.shape[1] / camera.width, canvas.shape[0] / camera.height])
    line_px = max(1, round(max(canvas.shape) / 900))
    rows = states.rows[np.argsort(-states.rows["distance"])]
    for row, head, facing in zip(rows, positions(rows), face_directions(rows), strict=True):
        colour = colour_of(row["id"])
        box = (np.array([row["u"], row["v"]]) + row["width"] * _SQUARE + 0.5) * scale - 0.5
        pen.lines(canvas, [box], colour, line_px + 1)
        reach = _POINTER_M * min(row["distance"], 1.0)  # a close-up's would pass the camera
        in_world = camera.position + (head + np.outer(reach, facing)) @ camera.rotation
        pointer = (camera.project(in_world) + 0.5) * scale - 0.5
        if np.isfinite(pointer).all():
            pen.lines(canvas, [pointer], colour, line_px + 1)
            pen.disc(canvas, pointer[1], 2 + 2 * line_px, colour)
        caption = f"{row['id']}  {math.degrees(row['yaw']):+.0f} deg  {row['distance']:.1f} m"
        pen.text(canvas, caption, box[0] - 1, pen.BACKDROP, 5 + 6 * line_px, (0, 1), plate=colour)


def draw_faces(image: Image, camera: Camera, states: Table, size: tuple[int, int]) -> Image:
    """An annotated copy, fitted into the middle of a picture of this width and height."""
    scale = min(size[0] / camera.width, size[1] / camera.height)
    width, height = max(round(camera.width * scale), 1), max(round(camera.height * scale), 1)
    style = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    view = np.asarray(cv2.resize(image, (width, height), interpolation=style), np.uint8)
    annotate_faces(view, camera, states)
    canvas = np.full((size[1], size[0], 3), pen.BACKDROP, np.uint8)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    canvas[top : top + height, left : left + width] = view
    return canvas
