"""Peak memory of reading a bag into frame sets, and of one ten times as long. Linux only."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from headwise.formats.images import encode_jpeg
from headwise.formats.prefetch import prefetched
from headwise.formats.recording import open_recording
from headwise.geometry.camera import pinhole

CAMERAS = [pinhole(f"cam{number}", 160, 120, 60) for number in range(4)]


def read(path: Path) -> None:
    with prefetched(open_recording(path, CAMERAS)) as frame_sets:
        count = sum(1 for _ in frame_sets)
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(f"{count} sets, peak {int(peak_kb) / 1024:.1f} MB")


def compare() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "test"))
    from bag_tools import EPOCH_NS, PERIOD_NS, ROS1, ROS2, header, new, write_ros1, write_ros2

    jpeg = encode_jpeg(np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8), 95)
    layouts = {
        "sqlite3": (ROS2, write_ros2, ()),
        "MCAP": (ROS2, write_ros2, ("mcap",)),
        "zstd MCAP": (ROS2, write_ros2, ("mcap", "file")),
        "ROS 1": (ROS1, write_ros1, ("lz4",)),
    }
    for name, (types, write, options) in layouts.items():
        for count in (300, 3000):
            messages = (
                (f"/{camera.name}/image_raw/compressed", stamp_ns, image)
                for stamp_ns in range(EPOCH_NS, EPOCH_NS + count * PERIOD_NS, PERIOD_NS)
                for stamped in [header(types, stamp_ns)]
                for image in [new(types, "sensor_msgs/CompressedImage", stamped, "jpeg", jpeg)]
                for camera in CAMERAS
            )
            with tempfile.TemporaryDirectory() as folder:
                path = write(Path(folder) / "take.bag", messages, *options)
                print(name, end=": ", flush=True)
                subprocess.run([sys.executable, __file__, path], check=True)


if __name__ == "__main__":
    read(Path(sys.argv[1])) if sys.argv[1:] else compare()
