"""A z-buffer rasteriser that draws one figure, through any lens, into a layer of its own."""

from dataclasses import dataclass

import cv2
import numpy as np

from headwise.arrays import Floats, Image, Ints
from headwise.compiled import compiled
from headwise.geometry.camera import Camera
from headwise.geometry.projection import project_point
from headwise.simulation.lighting import Figure
from headwise.simulation.mesh import unit

_SUPERSAMPLING = 2


@dataclass(frozen=True, eq=False)
class Layer:
    """A figure's pixels from (`left`, `top`): colour premultiplied by alpha, alpha, and depth."""

    left: int
    top: int
    pixels: Image
    depth: Floats

    def draw_on(self, image: Image, depth: Floats) -> None:
        """Blend into an image wherever this layer is nearer, and update the image's depth."""
        _blend(image, depth, self.pixels, self.depth, self.left, self.top)

    def whole(self, camera: Camera) -> Image:
        """The layer's four channels at the camera's full size."""
        canvas = np.zeros((camera.height, camera.width, 4), np.uint8)
        rows, columns = self.depth.shape
        canvas[self.top : self.top + rows, self.left : self.left + columns] = self.pixels
        return canvas


def render(figure: Figure, camera: Camera) -> Layer | None:
    """The figure as the camera sees it, or None if it is out of the picture."""
    halfway = unit(figure.light.directions[0] + unit(camera.position - figure.head_centre))
    vertices, box = _project(camera.packed, figure.points, figure.normals, figure.shades, halfway)
    left, top = np.floor(np.clip(box[:2], 0, 1e6)).astype(int).tolist()
    right, bottom = np.clip(box[2:] + 2, 0, (camera.width, camera.height)).astype(int).tolist()
    if right <= left or bottom <= top:
        return None
    vertices[:, :2] = (vertices[:, :2] - np.array([left - 0.5, top - 0.5])) * _SUPERSAMPLING - 0.5
    size = (right - left, bottom - top)
    pixels = np.zeros((size[1] * _SUPERSAMPLING, size[0] * _SUPERSAMPLING, 4), np.uint8)
    depth = np.full(pixels.shape[:2], np.inf, np.float32)
    _fill(vertices, figure.mesh.texels, figure.mesh.triangles, figure.mesh.atlas, pixels, depth)
    nearest = cv2.erode(depth, np.ones((_SUPERSAMPLING,) * 2, np.uint8), anchor=(0, 0))
    return Layer(
        left,
        top,
        cv2.resize(pixels, size, interpolation=cv2.INTER_AREA),
        np.ascontiguousarray(nearest[::_SUPERSAMPLING, ::_SUPERSAMPLING]),
    )


@compiled
def _project(
    camera: Floats, points: Floats, normals: Floats, shades: Floats, halfway: Floats
) -> tuple[Floats, Floats]:
    """Per vertex: column, row, depth, diffuse colour and highlight. Also their bounding box."""
    vertices = np.empty((len(points), 7), np.float32)
    box = np.array([np.inf, np.inf, -np.inf, -np.inf])
    for i in range(len(points)):
        x, y, z = float(points[i, 0]), float(points[i, 1]), float(points[i, 2])
        column, row, depth = project_point(camera, x, y, z)
        vertices[i, 0], vertices[i, 1], vertices[i, 2] = column, row, depth
        for c in range(3):
            vertices[i, 3 + c] = shades[i, c]
        facing = (
            normals[i, 0] * halfway[0] + normals[i, 1] * halfway[1] + normals[i, 2] * halfway[2]
        )
        vertices[i, 6] = shades[i, 3] * 2 * max(facing, 0.0) ** 16
        if not np.isnan(column):
            box[0], box[1] = min(box[0], column), min(box[1], row)
            box[2], box[3] = max(box[2], column), max(box[3], row)
    return vertices, box


@compiled
def _fill(
    vertices: Floats, texels: Floats, triangles: Ints, atlas: Image, pixels: Image, depth: Floats
) -> None:
    height, width = depth.shape
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay, bx, by = vertices[a, 0], vertices[a, 1], vertices[b, 0], vertices[b, 1]
        cx, cy = vertices[c, 0], vertices[c, 1]
        area = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        if not abs(area) > 1e-9:  # also skips corners that the lens cannot see
            continue
        left = int(np.ceil(max(min(ax, bx, cx), 0.0)))
        right = int(np.floor(min(max(ax, bx, cx), width - 1.0)))
        top = int(np.ceil(max(min(ay, by, cy), 0.0)))
        bottom = int(np.floor(min(max(ay, by, cy), height - 1.0)))
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                wb = ((x - ax) * (cy - ay) - (cx - ax) * (y - ay)) / area
                wc = ((bx - ax) * (y - ay) - (x - ax) * (by - ay)) / area
                wa = 1 - wb - wc
                if min(wa, wb, wc) < -1e-5:
                    continue
                z = wa * vertices[a, 2] + wb * vertices[b, 2] + wc * vertices[c, 2]
                if z >= depth[y, x]:
                    continue
                depth[y, x] = z
                u = int(wa * texels[a, 0] + wb * texels[b, 0] + wc * texels[c, 0] + 0.5)
                v = int(wa * texels[a, 1] + wb * texels[b, 1] + wc * texels[c, 1] + 0.5)
                shine = wa * vertices[a, 6] + wb * vertices[b, 6] + wc * vertices[c, 6]
                for k in range(3):
                    shade = (
                        wa * vertices[a, 3 + k] + wb * vertices[b, 3 + k] + wc * vertices[c, 3 + k]
                    )
                    pixels[y, x, k] = min(atlas[v, u, k] * shade + shine, 255.0)
                pixels[y, x, 3] = 255


@compiled
def _blend(image: Image, depth: Floats, pixels: Image, near: Floats, left: int, top: int) -> None:
    for y in range(near.shape[0]):
        for x in range(near.shape[1]):
            if near[y, x] < depth[top + y, left + x]:
                through = 1 - pixels[y, x, 3] / 255
                for c in range(3):
                    blended = pixels[y, x, c] + through * image[top + y, left + x, c]
                    image[top + y, left + x, c] = min(blended + 0.5, 255.0)
                if through < 0.5:
                    depth[top + y, left + x] = near[y, x]
