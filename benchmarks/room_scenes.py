"""Simulated parties for the room's benchmarks, compressed as their bags would be."""

from dataclasses import replace

import cv2
from threadpoolctl import threadpool_limits

from headwise.formats.images import encode_jpeg


class Film:
    """Rendered once, so that the simulator is never what gets timed."""

    def __init__(self, party, story=None):
        self.party, self.rig, self.truth, self._packed = party, party.rig, [], []
        for frame_set, truth in party.film(story or party.moments()):
            self._packed.append(changed(frame_set, lambda i: encode_jpeg(i, party.jpeg_quality)))
            self.truth.append(truth)

    def frame_sets(self, part=slice(None)):
        return map(decoded, self._packed[part])

    def packed_frames(self):
        """Still compressed, in order of time."""
        frames = (frame for packed in self._packed for frame in packed.frames)
        return sorted(frames, key=lambda frame: frame.stamp_ns)


def on_one_core():
    cv2.setNumThreads(1)
    threadpool_limits(1)


def decoded(packed):
    return changed(packed, lambda jpeg: cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def changed(frame_set, change):
    frames = tuple(replace(frame, image=change(frame.image)) for frame in frame_set.frames)
    return replace(frame_set, frames=frames)
