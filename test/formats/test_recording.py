import av
import cv2
import numpy as np
import pytest
from footage import HEIGHT, WIDTH, make_raw_bag, make_video, picture
from rosbags.rosbag2 import StoragePlugin
from shared_data import real_data

from headwise.errors import InputError
from headwise.formats.calibration import read_cameras
from headwise.formats.recording import open_recording
from headwise.formats.sources import Selection
from headwise.geometry.camera import pinhole

CAMERAS = tuple(pinhole(name, WIDTH, HEIGHT, 60) for name in ("cam_02", "cam_01"))
EPOCH_NS, PERIOD_NS = 1_700_000_000 * 10**9, 40_000_000


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])


def test_videos_are_matched_by_name_and_timed_from_zero(tmp_path):
    make_video(tmp_path / "CAM1.MP4", rate=25)
    make_video(tmp_path / "cam2.mkv", rate=25, start=100)
    (tmp_path / "._cam2.mkv").write_text("left by macOS")
    (tmp_path / "notes.txt").write_text("take two")
    recording = open_recording(tmp_path, CAMERAS)
    assert [camera.name for camera in recording.cameras] == ["cam_01", "cam_02"]
    assert (recording.length, recording.frame_rate) == (12, pytest.approx(25))
    sets = list(recording)
    assert [frame_set.stamp_ns for frame_set in sets] == [n * PERIOD_NS for n in range(12)]
    for index, frame_set in enumerate(sets):
        assert [frame.camera for frame in frame_set.frames] == ["cam_01", "cam_02"]
        for frame in frame_set.frames:
            np.testing.assert_allclose(frame.image[40, 50], picture(index)[40, 50], atol=6)
    assert len(list(recording.frames())) == 24


def test_resized_videos_rescale_the_lens(tmp_path, caplog):
    make_video(tmp_path / "cam1.mp4", size=(32, 24))
    (camera,) = open_recording(tmp_path, CAMERAS).cameras
    assert camera.focal_px == pytest.approx(16 / np.tan(np.radians(30)))
    assert "resizing" in caplog.text
    assert "no footage of cam_02" in caplog.text


@pytest.mark.parametrize("rotation", [90, -90, 180])
def test_phone_videos_are_turned_upright(tmp_path, rotation):
    """FFmpeg's display rotation is counter-clockwise."""
    path = make_video(tmp_path / "clip.mp4", rotation=rotation)
    plain = cv2.VideoCapture(str(make_video(tmp_path / "plain.mp4"))).read()[1]
    expected = np.rot90(plain, rotation // 90)
    recording = open_recording(path, [pinhole("phone", *expected.shape[1::-1], 60)])
    np.testing.assert_allclose(next(recording.frames()).image, expected, atol=8)


CONTAINERS = [
    ("cam1.mp4", {"movflags": "+faststart"}),
    ("cam1.mkv", {"start": 100}),
    ("cam1.avi", {"codec": "mpeg4"}),
]


@pytest.mark.parametrize(("name", "options"), CONTAINERS)
def test_a_video_that_is_cut_short_yields_its_start(tmp_path, caplog, name, options):
    path = make_video(tmp_path / name, count=90, **options)
    assert len(list(open_recording(tmp_path, CAMERAS))) == 90
    assert "cut short" not in caplog.text
    cut(path, 0.7)
    assert 30 < len(list(open_recording(tmp_path, CAMERAS))) < 80
    assert f"{name} is cut short" in caplog.text


def test_an_mp4_without_its_index_says_so(tmp_path):
    cut(make_video(tmp_path / "cam1.mp4"), 0.7)
    with pytest.raises(InputError, match=r"cam1.mp4: it is cut short before its index"):
        open_recording(tmp_path, CAMERAS)


def test_a_damaged_frame_of_a_video_is_skipped(tmp_path, caplog):
    path = make_video(tmp_path / "cam1.avi", codec="mpeg4")
    with av.open(str(path)) as container:
        place = [packet.pos for packet in container.demux()][5]
    with path.open("r+b") as file:
        file.seek(place)
        file.write(bytes(40))
    recording = open_recording(tmp_path, CAMERAS)
    assert (len(list(recording)), recording.skipped) == (11, {"cam_01": 1})
    assert "skipped 1 damaged frame(s)" in caplog.text


@pytest.mark.parametrize(
    ("name", "options"), [*CONTAINERS, ("cam1.ts", {"codec": "mpeg2video"}), ("h264.avi", {})]
)
def test_a_range_of_a_video_is_that_part_of_the_whole(tmp_path, caplog, name, options):
    path = make_video(tmp_path / name, count=60, rate=25, **options)
    whole = list(open_recording(path, CAMERAS[:1]).frames())
    part = list(open_recording(path, CAMERAS[:1], Selection(1.0, 2.0)).frames())
    assert [frame.stamp_ns for frame in part] == [n * PERIOD_NS for n in range(25, 50)]
    np.testing.assert_array_equal([f.image for f in part], [f.image for f in whole[25:50]])
    assert not caplog.text
    with pytest.raises(InputError, match=r"the recording lasts 2\.[34]"):
        open_recording(path, CAMERAS[:1], Selection(5.0))


def test_a_video_that_ends_before_the_others_is_named(tmp_path, caplog):
    make_video(tmp_path / "cam1.mp4", count=60)
    make_video(tmp_path / "cam2.mp4", count=30)
    assert len(list(open_recording(tmp_path, CAMERAS))) == 60
    assert "cam2.mp4 ends after 1.00 s, but cam1.mp4 lasts 2.00 s" in caplog.text


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda folder: None, "no bag and no videos"),
        (lambda folder: folder.rmdir(), "does not exist"),
        (lambda folder: (folder / "cam1.mp4").write_bytes(b""), "cannot read video"),
        (lambda folder: (folder / "cam1.mp4").write_text("text"), "cannot read video"),
        (lambda folder: (folder / "a_0.db3").write_text(""), "not an SQLite file"),
        (lambda folder: (folder / "metadata.yaml").write_text("a: ["), "cannot read bag"),
        (lambda folder: make_raw_bag(folder / "bag", []), "holds one; give .*bag"),
        (lambda folder: make_video(folder / "cam3.mp4"), "cam3 has no calibration"),
        (lambda folder: make_video(folder / "cam1.mp4", size=(48, 48)), "64 × 48 .* 48 × 48"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, make, message):
    make(tmp_path)
    with pytest.raises(InputError, match=message) as raised:
        open_recording(tmp_path, CAMERAS)
    assert "\n" not in str(raised.value)


def messages(count=12, stamp=lambda camera, time_ns: time_ns):
    """Two cameras, recorded 5 and 90 ms after capture."""
    for index in range(count):
        time_ns = EPOCH_NS + index * PERIOD_NS
        for camera, delay_ms in ((1, 5), (2, 90)):
            topic, recorded_ns = f"/lab/cam{camera}/image_raw", time_ns + delay_ms * 10**6
            yield topic, recorded_ns, stamp(camera, time_ns), picture(index)[..., ::-1]


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_bags_are_grouped_by_header_stamp(tmp_path, storage):
    in_order = sorted(messages(), key=lambda message: message[1])
    recording = open_recording(make_raw_bag(tmp_path / "bag", in_order, storage), CAMERAS)
    assert (recording.length, recording.frame_rate) == (12, pytest.approx(25))
    sets = list(recording)
    assert [s.stamp_ns for s in sets] == [EPOCH_NS + n * PERIOD_NS for n in range(12)]
    for index, frame_set in enumerate(sets):
        np.testing.assert_array_equal([f.image for f in frame_set.frames], [picture(index)] * 2)


def test_unstamped_images_take_the_time_of_recording(tmp_path, caplog):
    bag = make_raw_bag(tmp_path / "bag", messages(stamp=lambda camera, time_ns: 0))
    assert next(open_recording(bag, CAMERAS).frames()).stamp_ns == EPOCH_NS + 5_000_000
    assert "no header stamps" in caplog.text


def test_a_camera_on_another_clock_is_reported(tmp_path, caplog):
    skewed = messages(stamp=lambda camera, time_ns: time_ns + (camera - 1) * 9 * 10**9)
    assert len(list(open_recording(make_raw_bag(tmp_path / "bag", skewed), CAMERAS))) == 12
    assert "cam_02 was left out, as its clock is +9.0 s off" in caplog.text


def test_a_broken_image_is_skipped_and_counted(tmp_path, caplog):
    broken = ("/lab/cam1/image_raw", EPOCH_NS, EPOCH_NS, picture(0)[..., 0])
    bag = make_raw_bag(tmp_path / "bag", [broken, *messages()])
    assert len(list(open_recording(bag, CAMERAS).frames())) == 24
    assert "skipped 1 image(s) of /lab/cam1/image_raw" in caplog.text


def test_an_image_of_another_size_is_skipped_and_counted(tmp_path, caplog):
    smaller = ("/lab/cam1/image_raw", EPOCH_NS + 10**9, EPOCH_NS + 10**9, picture(0, 32, 24))
    recording = open_recording(make_raw_bag(tmp_path / "bag", [*messages(), smaller]), CAMERAS)
    assert (len(list(recording)), recording.skipped) == (12, {"cam_01": 1})
    assert "their size changed" in caplog.text


def test_a_looping_bag_gives_both_passes_and_a_range_gives_one(tmp_path, caplog):
    again = [(topic, ns + 10**9, *rest) for topic, ns, *rest in messages(20)]
    bag = make_raw_bag(tmp_path / "bag", [*messages(20), *again])
    one_pass = [EPOCH_NS + n * PERIOD_NS for n in range(20)]
    assert [s.stamp_ns for s in open_recording(bag, CAMERAS, Selection(0.95))] == one_pass
    assert not caplog.text
    assert [s.stamp_ns for s in open_recording(bag, CAMERAS)] == 2 * one_pass
    assert caplog.text.count("looping bag") == 1


def test_a_bag_without_cameras_lists_its_topics(tmp_path):
    bag = make_raw_bag(tmp_path / "bag", [("/debug/mask", 1, 1, picture(0))])
    with pytest.raises(InputError, match="no camera's images among /debug/mask"):
        open_recording(bag, CAMERAS)


def test_real_videos_open_with_their_own_calibration(caplog):
    folder = real_data("pose2sim")
    recording = open_recording(folder / "videos", read_cameras(folder / "Calib_qualisys.toml"))
    assert [camera.width for camera in recording.cameras] == [1080, 1080, 1088, 1088]
    assert (recording.length, recording.frame_rate) == (100, pytest.approx(60))
    assert caplog.text.count("cropping") == 2
    expected = cv2.VideoCapture(str(folder / "videos" / "cam01.mp4")).read()[1]
    assert cv2.absdiff(next(iter(recording)).frames[0].image, expected).mean() < 2
