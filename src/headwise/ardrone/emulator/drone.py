"""An emulated drone inside this process."""

import socket
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.playback import Playback
from headwise.ardrone.emulator.services import Services
from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.errors import InputError

_BOOT_TIME = 30.0  # s that the drone's clock shows when it starts to serve


class Emulator:
    """Serves a clip from two threads.

    `start` fills in the ports and the start time in `settings`, so a restarted emulator is found
    in the same place and plays on in step.
    """

    def __init__(self, clip: Clip, settings: EmulatorSettings | None = None) -> None:
        self.clip = clip
        self.settings = settings or EmulatorSettings()
        self._services = self._boot()
        self._services.off.set()
        self._running = ExitStack()
        self._stopping = threading.Lock()

    def start(self) -> None:
        """Switch on, or off and on again: the configuration is forgotten."""
        self.stop()
        with ExitStack() as running:
            navdata = running.enter_context(self._listen("navdata_port", socket.SOCK_DGRAM))
            commands = running.enter_context(self._listen("command_port", socket.SOCK_DGRAM))
            video = running.enter_context(self._listen("video_port", socket.SOCK_STREAM))
            self.settings = replace(
                self.settings,
                navdata_port=navdata.getsockname()[1],
                command_port=commands.getsockname()[1],
                video_port=video.getsockname()[1],
                start_at=self.settings.start_at or time.time(),
            )
            self._services = services = self._boot()
            for thread in (
                threading.Thread(target=services.serve_navdata, args=(navdata, commands)),
                threading.Thread(target=services.serve_video, args=(video,)),
            ):
                thread.daemon = True
                thread.start()
                running.callback(thread.join)
            self._running = running.pop_all()

    def stop(self) -> None:
        self._services.off.set()
        with self._stopping:
            self._running.close()

    def __enter__(self) -> "Emulator":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the drone to be off: stopped, or at the end of a clip that does not loop."""
        return self._services.off.wait(timeout)

    def stall(self, seconds: float) -> None:
        """Fall silent, as on bad Wi-Fi; then send the held-back video in one burst."""
        self._services.stalled_until = time.time() + seconds

    @property
    def received_commands(self) -> dict[str, int]:
        """How often each AT command has arrived since the last start."""
        return dict(self._services.firmware.received)

    def _boot(self) -> Services:
        settings, booted_at = self.settings, time.time() - _BOOT_TIME
        return Services(settings, Playback(self.clip, settings.start_at, settings.loop, booted_at))

    def _listen(self, name: str, kind: socket.SocketKind) -> socket.socket:
        port = getattr(self.settings, name)
        server = socket.socket(type=kind)
        try:
            if kind == socket.SOCK_STREAM:  # a restart must not wait out the last connection
                server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            server.bind((self.settings.address, port))
            if kind == socket.SOCK_STREAM:
                server.listen()
        except OSError as error:
            server.close()
            raise InputError(
                f"cannot listen on {name} {port} ({error.strerror}); choose another, or 0"
            ) from error
        return server
