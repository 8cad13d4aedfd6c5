"""Looking for the faces that no track explains, a part of the image at each frame."""

import math

import numpy as np

from headwise.arrays import Bools, Floats
from headwise.face.cascades import HaarDetector
from headwise.face.descriptor_reader import WIDEST_TURN
from headwise.face.readings import covers, within_lens
from headwise.face.settings import FaceTrackerSettings
from headwise.face.tables import upright_axes
from headwise.geometry.camera import Camera
from headwise.vision.changes import WatchedTile
from headwise.vision.describer import Describer, Descriptions
from headwise.vision.detector import Detector
from headwise.vision.network import HEAD_WIDTH_M
from headwise.vision.search import Sweep, search_tiles
from headwise.vision.sightings import View, guess_heads, look

_MIN_DETECTION = 0.25
_MIN_FIRST_PRESENCE, _LIKELY, _TURN_SPREADS = 0.15, 0.7, 3.0
_HAAR_SLOWNESS = 5
_FOLLOWING_SLOWNESS = 1.4
_NO_HEADS = np.empty((0, 3))
_CLOSE_UP_SHARES = np.array([0.5, 0.75, 1.1])  # head widths, of the image's shorter side
_SAME_LOG_SIZE = 0.5


class FaceSearch:
    """Proposes heads. It searches everything at the first call, and after `reset`."""

    def __init__(self, camera: Camera, settings: FaceTrackerSettings) -> None:
        roll = math.radians(settings.camera_roll)
        is_haar = settings.search == "haar"
        self._detector = HaarDetector() if is_haar else Detector()
        self._describer = None if is_haar else Describer()
        self._period_s = settings.search_period * (_HAAR_SLOWNESS if is_haar else 1)
        self._up, self._most_proposals = upright_axes(roll)[2], 2 * settings.max_faces

        side = min(camera.width, camera.height)
        smallest = max(settings.smallest_face, camera.focal_px * HEAD_WIDTH_M / settings.max_range)
        widths = np.array([smallest, side]) / (HaarDetector.ENLARGEMENT if is_haar else 1)
        self._tiles = search_tiles(camera.width, camera.height, widths[0], widths[1], roll)
        middles = np.tile([camera.width / 2, camera.height / 2], (len(_CLOSE_UP_SHARES), 1))
        self._close_ups = guess_heads(camera, middles, side * _CLOSE_UP_SHARES)
        self.reset()

    def reset(self) -> None:
        self._sweep = Sweep([tile.pixels for tile in self._tiles], self._period_s)
        self._watched = [WatchedTile(tile, turn) for turn, tile in enumerate(self._tiles)]
        self._time = self._hurried_at = -math.inf

    def propose(self, view: View, time: float, known: Floats, is_urgent: bool) -> Floats:
        """Likely heads (N × 3) other than the `known` ones.

        An urgent search covers the whole image, unless it did so lately or the cascades do it.
        """
        elapsed, self._time = time - self._time, time
        is_first = math.isinf(elapsed)
        if is_urgent and self._describer and time - self._hurried_at >= self._period_s:
            elapsed, self._hurried_at = math.inf, time
        elif len(known) and self._describer:
            elapsed /= _FOLLOWING_SLOWNESS
        heads = self._detected(view, self._sweep.due(elapsed), math.isinf(elapsed))
        if len(heads):
            heads = self._vetted(view, heads, known)
        if is_first and not len(heads):  # detectors need context, which a close-up has cut away
            return self._vetted(view, self._close_ups, known)
        return heads

    def _detected(self, view: View, due: list[int], is_urgent: bool) -> Floats:
        """What the detector finds where these tiles have changed, the likeliest first."""
        parts = [self._watched[index].to_search(view.image, is_urgent) for index in due]
        finds = [part.search(self._detector, view.image, _MIN_DETECTION) for part in parts if part]
        if not any(map(len, finds)):
            return _NO_HEADS
        found = np.vstack(finds)
        found = found[np.argsort(-found[:, 3], kind="stable")]
        return guess_heads(view.camera, found[:, :2], found[:, 2])

    def _vetted(self, view: View, heads: Floats, known: Floats) -> Floats:
        """Those that are new, centred by the descriptor if it too sees a face there."""
        heads = _unexplained(heads, known)[: self._most_proposals]
        for is_centred in (False, True):
            if self._describer and len(heads) and len(heads := within_lens(view.camera, heads)):
                seen = look(self._describer, {0: view}, np.zeros(len(heads), int), heads, self._up)
                if is_centred:
                    kept = _may_be_faces(seen.found)
                else:
                    kept = seen.found.presence > _MIN_FIRST_PRESENCE
                heads = _unexplained(seen.heads[kept], known)
        return heads


def _may_be_faces(found: Descriptions) -> Bools:
    """The descriptor alone may take a dark face for the back of a head, but is then unsure."""
    turn = np.arccos(found.facing[:, 2])
    return (found.presence > _LIKELY) & (turn < WIDEST_TURN + _TURN_SPREADS * found.spread)


def _unexplained(heads: Floats, known: Floats) -> Floats:
    """A known head explains what it covers, if that is of about its own size."""
    if not len(known) or not len(heads):
        return heads
    ratios = np.linalg.norm(heads, axis=1) / np.linalg.norm(known, axis=1, keepdims=True)
    is_explained = covers(known, heads) & (np.abs(np.log(ratios)) < _SAME_LOG_SIZE)
    return heads[~is_explained.any(axis=0)]
