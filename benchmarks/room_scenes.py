"""Simulated parties for the room's benchmarks, compressed as their bags would be."""

from dataclasses import replace

import cv2

from headwise.formats.images import encode_jpeg


class Film:
    """Rendered once, so that the simulator is never what gets timed."""

    def __init__(self, party):
        self.party, self.rig, self.truth, self._packed = party, party.rig, [], []
        for frame_set, truth in party:
            self._packed.append(changed(frame_set, lambda i: encode_jpeg(i, party.jpeg_quality)))
            self.truth.append(truth)

    def frame_sets(self, part=slice(None)):
        for packed in self._packed[part]:
            yield changed(packed, lambda jpeg: cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def changed(frame_set, change):
    frames = tuple(replace(frame, image=change(frame.image)) for frame in frame_set.frames)
    return replace(frame_set, frames=frames)
