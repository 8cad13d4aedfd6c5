"""The heads of an unlabelled recording, kept as crops so that they can be described again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Floats, Image
from headwise.errors import InputError
from headwise.geometry.rig import UP, Rig
from headwise.geometry.sightlines import view_axes
from headwise.records import FrameSet, positions
from headwise.room.tracker import HeadTracker
from headwise.room.views import ViewMatcher, Views
from headwise.vision.crops import upright_crops
from headwise.vision.describer import CROP_M, CROP_PX, Describer
from headwise.vision.retouch import Retouch

_SAMPLE_PERIOD_S = 0.12  # frames closer than this say the same
_MOST_HEADS = 2400
_BATCH = 128


@dataclass(frozen=True, eq=False)
class Watched:
    """`heads` rows in order of time. For each row and camera: a plain crop, and its axes."""

    rows: np.ndarray
    crops: Image
    axes: Floats

    def __getitem__(self, part: slice) -> "Watched":
        return Watched(self.rows[part], self.crops[part], self.axes[part])

    def seen_by(self, camera: int) -> Image:
        return self.crops[self.rows["visibility"][:, camera] > 0, camera]

    def described(self, describer: Describer, retouches: Mapping[int, Retouch]) -> np.ndarray:
        """The rows, with each view's direction and doubt read from its retouched crop."""
        rows = self.rows.copy()
        facing = np.zeros((*rows["visibility"].shape, 3))
        for camera, visibility in enumerate(rows["visibility"].T):
            seen = np.flatnonzero(visibility)
            for batch in np.array_split(seen, len(seen) // _BATCH + 1):
                crops = self.crops[batch, camera]
                found = describer(retouches[camera](crops) if camera in retouches else crops)
                axes = self.axes[batch, camera]
                facing[batch, camera] = np.einsum("ni,nij->nj", found.facing, axes)
                rows["facing_spread"][batch, camera] = found.spread
        rows["facing"] = facing.reshape(rows["facing"].shape)
        return rows


def watch(rig: Rig, retouches: Mapping[str, Retouch], frame_sets: Iterable[FrameSet]) -> Watched:
    """Track everybody. A long recording is thinned evenly, so memory stays bounded."""
    tracker, match = HeadTracker(rig, retouches=retouches), ViewMatcher(rig)
    kept, count, period_s, last_time = [], 0, _SAMPLE_PERIOD_S, -np.inf
    for frame_set in frame_sets:
        heads = tracker.step(frame_set)
        rows = heads.rows[heads.rows["visibility"].any(axis=1)]
        if len(rows) and abs(heads.time - last_time) >= period_s:
            kept.append((rows, *_crops(match(frame_set), rows)))
            count, last_time = count + len(rows), heads.time
        if count > _MOST_HEADS:
            kept, period_s = kept[::2], 2 * period_s
            count = sum(len(rows) for rows, *_ in kept)
    if not kept:
        raise InputError("found nobody; check that the calibration belongs to this recording")
    return Watched(*map(np.concatenate, zip(*kept, strict=True)))


def _crops(views: Views, rows: np.ndarray) -> tuple[Image, Floats]:
    crops = np.zeros((*rows["visibility"].shape, CROP_PX, CROP_PX, 3), np.uint8)
    axes = np.zeros((*rows["visibility"].shape, 3, 3))
    for index, view in views.items():
        is_seen = rows["visibility"][:, index] > 0
        heads = positions(rows[is_seen])
        axes[is_seen, index] = view_axes(view.camera.position, heads, UP)
        crops[is_seen, index] = upright_crops(
            view.image, view.camera, heads, axes[is_seen, index], CROP_M, CROP_PX
        )
    return crops, axes
