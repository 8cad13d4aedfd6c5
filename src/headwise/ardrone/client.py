"""One drone as a source of pictures and telemetry."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from headwise.ardrone.decoder import DecodedFrame
from headwise.ardrone.navdata_link import NavdataLink, Telemetry
from headwise.ardrone.settings import DroneSettings
from headwise.ardrone.status import DroneStatus
from headwise.ardrone.video_link import VideoLink
from headwise.arrays import Image
from headwise.mailbox import Mailbox


@dataclass(frozen=True)
class Picture:
    time: float
    """Capture time in Unix seconds."""
    frame_number: int
    image: Image


class DroneClient:
    """Keeps the newest picture and telemetry, and reconnects by itself until stopped.

    `on_picture` and `on_telemetry` say that there is something to take. They run on the client's
    threads, so they should only wake the taker, as a guard condition's `trigger` does.
    """

    def __init__(
        self,
        settings: DroneSettings,
        on_picture: Callable[[], object] | None = None,
        on_telemetry: Callable[[], object] | None = None,
    ) -> None:
        self.settings = settings
        self._frames: Mailbox[tuple[float, DecodedFrame]] = Mailbox(on_picture)
        self._reports: Mailbox[Telemetry] = Mailbox(on_telemetry)
        self._video = VideoLink(settings, self._frames)
        self._navdata = NavdataLink(settings, self._reports)
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        """Returns at once; the drone need not be on yet."""
        if self._threads:
            return
        self._stopping.clear()
        for link in [self._video] if self.settings.video_only else [self._video, self._navdata]:
            thread = threading.Thread(target=link.run, args=(self._stopping,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def stop(self) -> None:
        """No callback runs after this returns."""
        self._stopping.set()
        while self._threads:
            self._threads.pop().join()

    def __enter__(self) -> "DroneClient":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def take_picture(self, timeout: float = 0.0) -> Picture | None:
        """The newest picture not yet taken, waiting up to `timeout` seconds for one."""
        stamped = self._frames.take(timeout)
        if stamped is None:
            return None
        capture_time, frame = stamped
        return Picture(capture_time, frame.packet.frame_number, frame.to_bgr())

    def take_telemetry(self, timeout: float = 0.0) -> Telemetry | None:
        """The newest report not yet taken, waiting up to `timeout` seconds for one."""
        return self._reports.take(timeout)

    def status(self) -> DroneStatus:
        return DroneStatus.of(self.settings, self._video, self._navdata)
