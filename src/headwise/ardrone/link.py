"""What the video and navdata connections share: they reopen themselves until told to stop."""

import math
import threading
import time
from abc import ABC, abstractmethod

from headwise.ardrone.damage import DamageCount
from headwise.ardrone.settings import DroneSettings

_RECONNECT_PAUSE = 0.2  # s


class Link(ABC):
    """One thread writes the public attributes; any thread may read them."""

    def __init__(self, settings: DroneSettings) -> None:
        self.damage = DamageCount()
        self.connected = False
        self.connections = 0
        self.failure = "not connected yet"
        self.newest_capture = -math.inf
        self._settings = settings
        self._heard_at = 0.0

    def run(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            self._heard_at = time.monotonic()
            try:
                self._converse(stopping)
                self.failure = "the client is stopped"
            except OSError as error:
                self.failure = error.strerror or str(error)
            finally:
                self.connected = False
            stopping.wait(_RECONNECT_PAUSE)

    @abstractmethod
    def _converse(self, stopping: threading.Event) -> None:
        """Serve one connection until `stopping` is set, or raise `OSError`."""

    def _check_alive(self, heard: bool) -> None:
        """Only sound packets count as heard: a stream of garbage is reopened too."""
        if heard:
            self._heard_at = time.monotonic()
            self.connections += not self.connected
            self.connected = True
        elif time.monotonic() - self._heard_at > self._settings.timeout:
            raise TimeoutError(f"silent for {self._settings.timeout:g} s")
