"""The `ardrone_camera` node: one drone's sockets in, images and telemetry out."""

import time
from dataclasses import asdict, dataclass

from sensor_msgs.msg import BatteryState, CameraInfo, Imu, Range

from headwise.ardrone.camera import body_axes, typical_lens
from headwise.ardrone.client import DroneClient, Picture
from headwise.ardrone.pave import Size
from headwise.ardrone.settings import DroneSettings
from headwise.formats.images import camera_info_fields
from headwise.messages import swarm_topics
from headwise.messages.frames import body_frame, optical_frame
from headwise.messages.swarm import imu
from headwise.nodes.base import Shared
from headwise.nodes.camera_node import CameraNode
from headwise.nodes.feed import ImageOutput
from headwise.nodes.messages import ROS, header
from headwise.nodes.relay import Output
from headwise.nodes.swarm_messages import altitude_message, battery_message
from headwise.records import NANOSECONDS
from headwise.settings import Settings, parameter

_INSPECT_EVERY_S, _LOG_AFTER_S = 0.5, 5.0
_LEAST_STEP_NS, _CLOCK_JUMP_NS = NANOSECONDS // 1000, NANOSECONDS


@dataclass(frozen=True)
class DelaySettings(Settings):
    video_delay: float = parameter(
        0.0,
        "Taken off the pictures' stamps; on hardware, video is said to trail attitude by 0.06",
        unit="s",
        limits=(0.0, 1.0),
    )


class ArdroneCameraNode(CameraNode):
    """The other nodes of its process get each picture without a message or a copy."""

    def __init__(self, name: str, shared: Shared) -> None:
        super().__init__(name, shared)
        settings = self.settings(DroneSettings)
        self._delay_s = self.settings(DelaySettings).video_delay
        self._images = ImageOutput(self, swarm_topics.IMAGE)
        infos = self.create_publisher(CameraInfo, swarm_topics.CAMERA_INFO, self.queue_depth)
        self._infos = Output(infos, self.relay)
        if not settings.video_only:
            self._imu = self.create_publisher(Imu, swarm_topics.IMU, self.queue_depth)
            self._altitude = self.create_publisher(Range, swarm_topics.ALTITUDE, self.queue_depth)
            self._battery = self.create_publisher(BatteryState, swarm_topics.BATTERY, 1)
        self._info: CameraInfo | None = None
        self._stamp_ns, self._healthy_at = 0, time.monotonic()
        self._health = self.health("link")

        on_picture = self.create_guard_condition(lambda: self.relay.call(self._on_picture))
        on_telemetry = self.create_guard_condition(self._on_telemetry)
        self._client = DroneClient(settings, on_picture.trigger, on_telemetry.trigger)
        self.cleanup.enter_context(self._client)
        self.every(_INSPECT_EVERY_S, self._inspect)

    def _on_picture(self) -> None:
        if picture := self._client.take_picture():
            with self._health.step():
                self._publish(picture)

    def _publish(self, picture: Picture) -> None:
        stamp_ns = round((picture.time - self._delay_s) * NANOSECONDS)
        # A better estimate of the drone's clock must not look like time running backwards.
        is_correction = 0 <= self._stamp_ns - stamp_ns < _CLOCK_JUMP_NS
        self._stamp_ns = self._stamp_ns + _LEAST_STEP_NS if is_correction else stamp_ns
        info = self._info_for((picture.image.shape[1], picture.image.shape[0]))
        frame_id = optical_frame(self.camera_name)
        info.header = header(self._stamp_ns, frame_id)
        self._infos.publish(info)
        self._images.publish(self._stamp_ns, frame_id, lambda: picture.image)

    def _info_for(self, size: Size) -> CameraInfo:
        if self._info is None or (self._info.width, self._info.height) != size:
            lens = self.calibrated or typical_lens(self.camera_name, size)
            self._info = CameraInfo(**camera_info_fields(lens.for_stream(*size)))
        return self._info

    def _on_telemetry(self) -> None:
        if report := self._client.take_telemetry():
            stamped = header(round(report.time * NANOSECONDS), body_frame(self.camera_name))
            self._imu.publish(imu(ROS, stamped, body_axes(report.motion)))
            if self._altitude.get_subscription_count():
                self._altitude.publish(altitude_message(stamped, report.motion.altitude))
            if self._battery.get_subscription_count():
                self._battery.publish(battery_message(stamped, report.battery))
            self._health.values["battery"] = f"{report.battery:.0%}"

    def _inspect(self) -> None:
        values = asdict(self._client.status())
        self._health.fault = ". ".join(values.pop("problems"))
        self._health.values |= {k: f"{v:.3f}" if type(v) is float else v for k, v in values.items()}
        if not self._health.fault:
            self._healthy_at = time.monotonic()
        elif time.monotonic() - self._healthy_at > _LOG_AFTER_S:
            self._health.log("link", self._health.fault)
