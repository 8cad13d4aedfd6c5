"""Every layout of bag gives the same frames, and one that is cut short gives its start."""

import gc
import os
import random
import shutil
import sqlite3
import tempfile
import tracemalloc
from contextlib import closing, suppress

import numpy as np
import pytest
from bag_tools import (
    EPOCH_NS,
    PERIOD_NS,
    ROS1,
    ROS2,
    as_humble,
    footage,
    image,
    write_ros1,
    write_ros2,
    write_split,
)
from debian_ros import run_with
from footage import HEIGHT, WIDTH, picture

from headwise.errors import InputError
from headwise.formats.bag import Bag
from headwise.formats.recording import open_recording
from headwise.formats.sources import Selection
from headwise.geometry.camera import pinhole

CAMERAS = tuple(pinhole(name, WIDTH, HEIGHT, 60) for name in ("cam1", "cam2"))
COUNT = 36


def whole(types=ROS2):
    return footage(types, range(COUNT))


def pieces(types=ROS2):
    """Twelve, so that the tenth would sort before the second as text."""
    return [footage(types, range(start, start + 3)) for start in range(0, COUNT, 3)]


def unlisted(folder):
    (folder / "metadata.yaml").unlink()
    return folder


def unlabelled(path):
    path.write_bytes(path.read_bytes().replace(b"ros2", b"mine", 1))
    return path


def ros1_parts(folder, parts):
    folder.mkdir()
    for number, messages in enumerate(parts):
        write_ros1(folder / f"take_{number}.bag", messages)
    return folder


def only_file(path):
    return path if path.is_file() else next(path.glob("bag*"))


SINGLE = {
    "sqlite3": lambda path: write_ros2(path, whole()),
    "mcap": lambda path: write_ros2(path, whole(), "mcap"),
    "zstd chunks": lambda path: write_ros2(path, whole(), "mcap", "storage"),
    "zstd messages": lambda path: write_ros2(path, whole(), "sqlite3", "message"),
    "zstd db3": lambda path: write_ros2(path, whole(), "sqlite3", "file"),
    "zstd mcap": lambda path: write_ros2(path, whole(), "mcap", "file"),
    "lone mcap": lambda path: only_file(write_ros2(path, whole(), "mcap", "message")),
    "lone db3": lambda path: only_file(write_ros2(path, whole())),
    "ros1": lambda path: write_ros1(path.with_suffix(".bag"), whole(ROS1)),
    "ros1 bz2": lambda path: write_ros1(path.with_suffix(".bag"), whole(ROS1), "bz2"),
    "ros1 lz4": lambda path: write_ros1(path.with_suffix(".bag"), whole(ROS1), "lz4"),
}
LAYOUTS = SINGLE | {
    "humble": lambda path: as_humble(write_ros2(path, whole())),
    "its metadata": lambda path: write_ros2(path, whole()) / "metadata.yaml",
    "mcap of no profile": lambda path: unlabelled(only_file(write_ros2(path, whole(), "mcap"))),
    "odd name": lambda path: write_ros2(path, whole()).rename(path.with_name("take #2? 100%")),
    "split": lambda path: write_split(path, pieces(), storage="mcap"),
    "split zstd": lambda path: write_split(path, pieces(), storage="mcap", compression="file"),
    "ros1 parts": lambda path: ros1_parts(path, pieces(ROS1)),
    "ros1 for each camera": lambda path: ros1_parts(path, [whole(ROS1)[::2], whole(ROS1)[1::2]]),
    "ros1 topic by topic": lambda path: write_ros1(
        path.with_suffix(".bag"), sorted(whole(ROS1), key=lambda message: message[0])
    ),
}


def indices_in(path, *span_s):
    """Of the moments that both cameras show, whose pictures must be exact."""
    indices = []
    for frame_set in open_recording(path, CAMERAS, Selection(*span_s)):
        index, remainder = divmod(frame_set.stamp_ns - EPOCH_NS, PERIOD_NS)
        assert not remainder
        assert all(np.array_equal(frame.image, picture(index)) for frame in frame_set.frames)
        indices += [index] * (len(frame_set.frames) == 2)
    return indices


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_frames(tmp_path, caplog, layout):
    path = LAYOUTS[layout](tmp_path / "bag")
    assert indices_in(path) == list(range(COUNT))
    assert indices_in(path, 0.4, 1.0) == list(range(10, 25))
    assert not caplog.text


@pytest.mark.parametrize("layout", SINGLE)
def test_a_bag_that_is_cut_short_yields_its_start(tmp_path, caplog, layout):
    path = SINGLE[layout](tmp_path / "bag")
    data = only_file(path).read_bytes()
    only_file(path).write_bytes(data[: int(0.6 * len(data))])
    indices = indices_in(path)
    assert indices == list(range(len(indices)))
    assert 0.3 * COUNT < len(indices) < 0.8 * COUNT
    assert caplog.text.count("is cut short; using what is readable") == 1


def test_the_time_of_a_cut_does_not_depend_on_the_topic_read(tmp_path, caplog):
    path = write_ros1(tmp_path / "a.bag", [*footage(ROS1, [0], ["/once"]), *whole(ROS1)])
    os.truncate(path, path.stat().st_size - 10)
    assert len(list(Bag(path).messages(["/once"]))) == 1
    assert "up to 1.4 s" in caplog.text


@pytest.mark.parametrize("share", [0.05, 0.3, 0.7])
def test_a_cut_database_gives_the_rows_that_sqlite_gives_of_the_whole(tmp_path, share):
    """Enough rows for a tree of three levels, of every length about the size of a page."""
    rng = np.random.default_rng(0)
    pictures = [rng.integers(0, 256, (1, size), np.uint8) for size in rng.integers(1, 9000, 1500)]
    messages = [("/a", n**5, image(ROS2, 0, pixels)) for n, pixels in enumerate(pictures)]
    path = only_file(write_ros2(tmp_path / "bag", messages))
    expected = [(ns, message.data.tobytes()) for _, ns, message in Bag(path).messages(["/a"])]
    os.truncate(path, int(share * path.stat().st_size))
    found = [(ns, message.data.tobytes()) for _, ns, message in Bag(path).messages(["/a"])]
    assert found == expected[: len(found)]
    assert len(found) / len(expected) == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_folder_without_metadata_is_read_in_order(tmp_path, caplog, storage):
    path = unlisted(write_split(tmp_path / "bag", pieces(), storage=storage))
    assert indices_in(path) == list(range(COUNT))
    assert "no usable metadata.yaml" in caplog.text


def test_a_lost_part_leaves_a_gap_and_is_named(tmp_path, caplog):
    path = write_split(tmp_path / "bag", pieces(), storage="mcap")
    (path / "take_2.mcap").unlink()
    assert indices_in(path) == [index for index in range(COUNT) if index not in (6, 7, 8)]
    assert "take_2.mcap is damaged (No such file" in caplog.text


def test_the_log_of_a_killed_sqlite_recorder_is_read(tmp_path):
    source = only_file(write_ros2(tmp_path / "bag", footage(ROS2, range(5))))
    with closing(sqlite3.connect(source, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        for number, (_, received_ns, message) in enumerate(footage(ROS2, range(5, 8))):
            row = (1 + number % 2, received_ns, ROS2.serialize_cdr(message, message.__msgtype__))
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", row)
        killed = shutil.copytree(source.parent, tmp_path / "killed")
    assert indices_in(unlisted(killed)) == list(range(8))


def test_a_garbled_message_is_skipped_and_counted(tmp_path, caplog):
    path = write_ros2(tmp_path / "bag", whole())
    with closing(sqlite3.connect(only_file(path), isolation_level=None)) as database:
        database.execute("UPDATE messages SET data = substr(data, 1, 30) WHERE id = 41")
    recording = open_recording(path, CAMERAS)
    assert (len(list(recording.frames())), recording.skipped) == (2 * COUNT - 1, {"cam1": 1})
    assert "skipped 1 damaged message(s) of /cam1/image_raw" in caplog.text


def test_unpacked_parts_are_removed_as_reading_goes_on(tmp_path, monkeypatch):
    path = LAYOUTS["split zstd"](tmp_path / "bag")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    assert max(len(list(scratch.iterdir())) for _ in open_recording(path, CAMERAS)) == 2
    gc.collect()
    assert not list(scratch.iterdir())


RECORD_ROS1 = """
import os
from sensor_msgs.msg import Image
bags = [rosbag.Bag(f"{given}/{kind}.bag", "w", kind, 20_000) for kind in ("none", "bz2", "lz4")]
for index in range(30):
    for bag in bags:
        message = Image(height=40, width=40, encoding="mono8", step=40, data=bytes([index]) * 1600)
        bag.write("cam/image_raw", message, genpy.Time(100, index))
for bag in bags:
    bag.flush() if bag.compression != "none" else bag._file.flush()
    os.system(f"cp {bag.filename} {bag.filename}.active")
    bag.close()
print("null")
"""


def test_bags_of_the_real_rosbag_are_read_closed_or_not(tmp_path):
    run_with(["rosbag", "genpy", "sensor_msgs"], RECORD_ROS1, str(tmp_path))
    paths = sorted(tmp_path.iterdir())
    assert len(paths) == 6
    for path in paths:
        found = [(ns, m.data[0]) for _, ns, m in Bag(path).messages(["/cam/image_raw"])]
        assert found == [(100 * 10**9 + index, index) for index in range(30)], path.name


@pytest.mark.parametrize("layout", ["mcap", "zstd chunks", "lone db3", "lone mcap", "ros1 lz4"])
def test_any_damage_gives_frames_or_one_line(tmp_path, layout):
    path, rng = SINGLE[layout](tmp_path / "bag"), random.Random(0)
    sound, frames = only_file(path).read_bytes(), 0
    for _ in range(15):
        data = bytearray(sound[: rng.choice([len(sound), rng.randrange(len(sound))])])
        for _ in range(rng.randint(1, 6)):
            near = rng.choice([300, 5000, len(data)])  # headers and indices lie at the ends
            data[rng.choice([1, -1]) * rng.randrange(min(near, len(data)))] = rng.randrange(256)
        only_file(path).write_bytes(data)
        with suppress(InputError):
            frames += len(list(open_recording(path, CAMERAS).frames()))
    assert frames > 3 * COUNT


@pytest.mark.parametrize("types", [ROS1, ROS2], ids=["ros1", "sqlite3"])
def test_memory_does_not_grow_with_the_number_of_messages(tmp_path, types):
    def peak_bytes(count):
        message = image(types, EPOCH_NS, np.zeros((16, 16, 3), np.uint8))
        messages = [("/cam/image_raw", EPOCH_NS + n, message) for n in range(count)]
        write = write_ros1 if types is ROS1 else write_ros2
        path = write(tmp_path / f"{count}.bag", messages)
        tracemalloc.start()
        try:
            assert sum(1 for _ in Bag(path).messages(["/cam/image_raw"])) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(300) + 50_000 > peak_bytes(3000)
