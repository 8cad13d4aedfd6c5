"""What the emulated drone sees and feels at each moment."""

import math
from dataclasses import dataclass

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.navdata import Motion
from headwise.ardrone.pave import COUNTER_PERIOD, RESOLUTIONS, FrameType, VideoPacket

_MACROBLOCK = 16  # px


@dataclass(frozen=True)
class Playback:
    """Frame n is captured at `start_at + n / fps`; frames before 0 hold the first picture."""

    clip: Clip
    start_at: float
    loop: bool
    booted_at: float

    def frame_at(self, now: float) -> int:
        return math.floor((now - self.start_at) * self.clip.fps)

    def time_of(self, frame: int) -> float:
        return self.start_at + frame / self.clip.fps

    def is_over(self, frame: int) -> bool:
        return not self.loop and frame >= len(self.clip)

    def is_keyframe(self, frame: int) -> bool:
        return self.clip.is_keyframe(self._index(frame))

    def motion(self, frame: int) -> Motion:
        return self.clip.motions[self._index(frame)]

    def packet(self, frame: int, resolution: str) -> VideoPacket:
        width, height = RESOLUTIONS[resolution]
        return VideoPacket(
            frame_number=frame % COUNTER_PERIOD,
            timestamp_ms=round((self.time_of(frame) - self.booted_at) * 1000) % COUNTER_PERIOD,
            frame_type=FrameType.IDR if self.is_keyframe(frame) else FrameType.PREDICTED,
            encoded_size=(width, height + -height % _MACROBLOCK),
            display_size=(width, height),
            payload=self.clip.payloads[resolution][self._index(frame)],
        )

    def _index(self, frame: int) -> int:
        frame = max(frame, 0)
        return frame % len(self.clip) if self.loop else min(frame, len(self.clip) - 1)
