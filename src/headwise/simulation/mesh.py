"""Textured, skinned triangle meshes, assembled from grids of points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from headwise.arrays import Floats, Image, Ints

ATLAS_WIDTH = 256


@dataclass(frozen=True, eq=False)
class Surface:
    """Sheets of points (sheets × rows × columns × 3) that share a texture.

    Rows run downwards and columns counter-clockwise seen from above, so that normals point out.
    `texture` is stretched over each sheet, or with `side_by_side`, gives each sheet one column.
    A point follows `bone`, except for the share `slack` that follows `parent`.
    """

    points: Floats
    texture: Floats
    bone: int = 0
    parent: int = 0
    slack: Floats | float = 0.0
    gloss: float = 0.05
    normals: Floats | None = None
    side_by_side: bool = False

    def placed(self, scale: float, offset: ArrayLike, bone: int) -> "Surface":
        return replace(self, points=self.points * scale + np.asarray(offset), bone=bone)


@dataclass(frozen=True, eq=False)
class Mesh:
    """What the rasteriser draws; all but `triangles` and `atlas` are per vertex."""

    points: Floats
    normals: Floats
    texels: Floats
    bones: Ints
    slack: Floats
    gloss: Floats
    triangles: Ints
    atlas: Image


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def grid_normals(points: Floats) -> Floats:
    """Outward normals of a grid whose last three axes are rows, columns and x, y, z."""
    return unit(np.cross(np.gradient(points, axis=-3), np.gradient(points, axis=-2)))


def loft(rings: ArrayLike, columns: int = 13, squareness: float = 1.0) -> Floats:
    """One sheet through level ellipses, each (x, y, z, depth radius, width radius), top first.

    The middle column faces +x. A `squareness` under 1 fills the ellipses' corners.
    """
    x, y, z, depth, width = np.asarray(rings, dtype=float).T[..., None]
    azimuth = np.linspace(-np.pi, np.pi, columns)
    forward, left = (
        np.sign(w) * np.abs(w) ** squareness for w in (np.cos(azimuth), np.sin(azimuth))
    )
    return np.stack(np.broadcast_arrays(x + depth * forward, y + width * left, z), axis=-1)[None]


def ellipsoid(centre: ArrayLike, radii: ArrayLike, rows: int = 7) -> Floats:
    """One closed sheet."""
    polar = np.linspace(0.05, np.pi - 0.05, rows)
    zeros = np.zeros(rows)
    sphere = loft(np.column_stack([zeros, zeros, np.cos(polar), np.sin(polar), np.sin(polar)]))
    return sphere * np.asarray(radii) + np.asarray(centre)


def plain(colour: ArrayLike) -> Floats:
    """A texture of one colour."""
    return np.tile(np.asarray(colour, dtype=np.float32), (2, 2, 1))


def assemble(surfaces: Sequence[Surface]) -> Mesh:
    """Join surfaces into one mesh, with their textures stacked in one atlas."""
    vertices, triangles, textures = [], [], []
    first_vertex = first_texel_row = 0
    for surface in surfaces:
        shape = surface.points.shape[:3]
        texel_rows = len(surface.texture)
        sheet, row, column = np.indices(shape)
        across = sheet / max(shape[0] - 1, 1) if surface.side_by_side else column / (shape[2] - 1)
        normals = grid_normals(surface.points) if surface.normals is None else surface.normals
        values = np.empty((*shape, 12), np.float32)
        values[..., :3], values[..., 3:6] = surface.points, normals
        values[..., 6] = across * (ATLAS_WIDTH - 1)
        values[..., 7] = first_texel_row + row / (shape[1] - 1) * (texel_rows - 1)
        values[..., 8:10] = surface.bone, surface.parent
        values[..., 10], values[..., 11] = surface.slack, surface.gloss
        vertices.append(values.reshape(-1, 12))
        index = first_vertex + np.arange(row.size).reshape(shape)
        a, b, c, d = index[:, :-1, :-1], index[:, 1:, :-1], index[:, 1:, 1:], index[:, :-1, 1:]
        triangles.append(np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))
        textures.append(cv2.resize(surface.texture.astype(np.float32), (ATLAS_WIDTH, texel_rows)))
        first_vertex += row.size
        first_texel_row += texel_rows
    table = np.concatenate(vertices)
    return Mesh(
        points=table[:, :3].copy(),
        normals=table[:, 3:6].copy(),
        texels=table[:, 6:8].copy(),
        bones=table[:, 8:10].astype(np.int32),
        slack=table[:, 10].copy(),
        gloss=table[:, 11].copy(),
        triangles=np.concatenate(triangles).astype(np.int32),
        atlas=np.clip(np.concatenate(textures), 0, 255).astype(np.uint8),
    )
