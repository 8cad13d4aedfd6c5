"""A simulated swarm as a bag, or as the clips that emulated drones serve."""

from collections.abc import Iterator
from pathlib import Path

from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.encoding import encode_images
from headwise.arrays import Image
from headwise.formats.bag_writer import write_bag
from headwise.progress import Progress, silent
from headwise.records import Frame, FrameSet
from headwise.simulation.swarm import Drone, Swarm

_FRAMES_PER_ATTITUDE = 2  # an AR.Drone reports at 15 Hz


def write_swarm_bag(path: Path, swarm: Swarm, progress: Progress = silent) -> None:
    """Each drone's images, `camera_info`, `imu` and `pose`."""
    with write_bag(path, swarm.lenses, swarm.jpeg_quality) as bag:
        for index, shots in enumerate(swarm):
            progress("Rendering", (index + 1) / len(swarm))
            for drone in swarm.drones:
                bag.write_fix(swarm.pose(drone, index / swarm.rate_hz))
                if index % _FRAMES_PER_ATTITUDE == 0:
                    bag.write_fix(swarm.attitude(drone, index / swarm.rate_hz))
            for drone, time in shots:
                frame = Frame(drone.name, swarm.stamp_ns(time), swarm.picture(drone, time))
                bag.write(FrameSet(frame.stamp_ns, (frame,)))


def swarm_clips(swarm: Swarm, progress: Progress = silent) -> dict[str, Clip]:
    """Each drone's video and telemetry. All run in step, and lose no frame."""
    clips: dict[str, Clip] = {}
    times = [index / swarm.rate_hz for index in range(len(swarm))]

    def pictures(drone: Drone) -> Iterator[Image]:
        for count, time in enumerate(times, start=1):
            progress("Rendering a swarm", (len(clips) + count / len(times)) / len(swarm.drones))
            yield swarm.picture(drone, time)

    for drone in swarm.drones:
        motions = [swarm.motion(drone, time) for time in times]
        clips[drone.name] = encode_images(pictures(drone), swarm.rate_hz, motions)
    return clips
