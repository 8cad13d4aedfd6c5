"""A frame set's images, paired with the rig's cameras."""

from collections.abc import Mapping

from headwise.errors import InputError
from headwise.geometry.camera import Camera
from headwise.geometry.rig import Rig
from headwise.records import FrameSet
from headwise.vision.retouch import Retouch
from headwise.vision.sightings import View

Views = dict[int, View]
"""By the camera's index in the rig; cameras without an image are absent."""


class ViewMatcher:
    """Fits each camera to the size of the images that it delivers."""

    def __init__(self, rig: Rig, retouches: Mapping[str, Retouch] | None = None) -> None:
        self._rig, self._retouches = rig, retouches or {}
        self._fitted: list[Camera] = list(rig.cameras)

    def __call__(self, frame_set: FrameSet) -> Views:
        views = {}
        for frame in frame_set.frames:
            if frame.camera not in self._rig.names:
                raise InputError(
                    f"camera {frame.camera} is not in the rig ({', '.join(self._rig.names)}); "
                    "name it as the calibration does"
                )
            image = frame.image
            if image.dtype != "uint8" or image.shape[2:] != (3,) or min(image.shape) < 2:
                raise InputError(
                    f"camera {frame.camera} gave a {image.dtype} image of shape {image.shape}; "
                    "convert it to 8-bit blue, green and red"
                )
            index, (height, width) = self._rig.names.index(frame.camera), image.shape[:2]
            if (self._fitted[index].width, self._fitted[index].height) != (width, height):
                self._fitted[index] = self._rig.cameras[index].for_stream(width, height)
            views[index] = View(self._fitted[index], image, self._retouches.get(frame.camera))
        return dict(sorted(views.items()))
