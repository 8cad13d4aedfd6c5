"""The exchange that configures a drone, free of sockets and clocks."""

from collections import deque

from headwise.ardrone.commands import CommandWriter, Configuration
from headwise.ardrone.navdata import State

_RETRY = 0.4  # s: six reports without an acknowledgement
_CODECS = {"360p": Configuration.VIDEO_360P, "720p": Configuration.VIDEO_720P}


class Handshake:
    """Writes one entry at a time: send it, see the acknowledgement rise, clear it, see it fall."""

    def __init__(self, writer: CommandWriter, resolution: str) -> None:
        self._writer = writer
        self._entries = (
            # The ids come first: the codec is writable only in a session of our own.
            Configuration.SESSION,
            Configuration.PROFILE,
            Configuration.APPLICATION,
            Configuration.DEMO_NAVDATA,
            Configuration.TIMED_NAVDATA,
            _CODECS[resolution],
        )
        self._pending = deque(self._entries)
        self._sent_at: float | None = None
        self.done = False

    def reply(self, state: State, now: float) -> bytes | None:
        """The datagram, if any, that answers a report of this state."""
        if self.done:
            if State.BOOTSTRAP not in state:
                return None  # any acknowledgement now belongs to another program
            self._pending.extend(self._entries)
            self.done = False
        if State.ACKNOWLEDGED in state:
            if self._sent_at is not None:
                self._pending.popleft()
                self._sent_at = None
            return self._writer.clear_acknowledgement()
        if not self._pending:
            self.done = True
        elif self._sent_at is None or now - self._sent_at > _RETRY:
            self._sent_at = now
            return self._writer.configure(self._pending[0])
        return None
