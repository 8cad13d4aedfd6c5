"""The stage that crops each tracked head in each view that sees it."""

import numpy as np

from headwise.geometry.rig import UP, Rig
from headwise.geometry.sightlines import view_axes
from headwise.records import FrameSet, Table, positions
from headwise.room.cells import CROP_M, CROP_PX, colour_cells, hog
from headwise.room.tables import feature_type
from headwise.room.views import ViewMatcher, Views
from headwise.vision.crops import upright_crops


class FeatureExtractor:
    """Adds upright crops, HOG and colour cells to `heads`; a hidden view's are all zero."""

    def __init__(self, rig: Rig) -> None:
        self._match = ViewMatcher(rig)

    def step(self, frame_set: FrameSet, heads: Table) -> Table:
        return Table(heads.stamp_ns, extract_features(self._match(frame_set), heads.rows))


def extract_features(views: Views, heads: np.ndarray) -> np.ndarray:
    count, cameras = heads["visibility"].shape
    rows = np.zeros(count, feature_type(cameras))
    for name in heads.dtype.names or ():
        rows[name] = heads[name]
    rows["visibility"][:, [index for index in range(cameras) if index not in views]] = 0
    is_visible, centres = rows["visibility"] > 0, positions(heads)
    crops = np.zeros((count, cameras, CROP_PX, CROP_PX, 3), np.uint8)
    for index, view in views.items():
        seen = centres[is_visible[:, index]]
        axes = view_axes(view.camera.position, seen, UP)
        crops[is_visible[:, index], index] = upright_crops(
            view.image, view.camera, seen, axes, CROP_M, CROP_PX
        )
    stack = crops.reshape(-1, CROP_PX, CROP_PX, 3)
    for name, values in (("crop", stack), ("hog", hog(stack)), ("colour", colour_cells(stack))):
        rows[name] = values.reshape(rows[name].shape)
    return rows
