"""`headwise check` on real footage."""

from itertools import islice

import av
import cv2
from check_tools import faults, run_check
from shared_data import real_data


def test_a_real_rig_with_cameras_on_their_sides_passes_and_is_drawn(tmp_path, capsys):
    folder = real_data("caliscope_4cam")
    arguments = folder, "--calibration", folder / "camera_array.toml", "--out", tmp_path
    status, lines = run_check(capsys, *arguments)
    assert status == 0
    assert "cam_0, cam_1, cam_2 and cam_3 agree" in lines[0]
    views, coverage = (cv2.imread(str(tmp_path / f"{name}.png")) for name in ("views", "coverage"))
    assert (views[:-40] == (110, 255, 110)).all(axis=-1).any(), "no head is ringed"
    assert (coverage[:600] == (110, 164, 70)).all(axis=-1).any(), "four cameras see no spot"


def test_a_real_video_that_starts_late_is_named_and_nothing_is_saved(tmp_path, capsys, monkeypatch):
    folder = real_data("pose2sim")
    for name in ("cam01.mp4", "cam03.mp4"):
        (tmp_path / name).symlink_to(folder / "videos" / name)
    with av.open(folder / "videos/cam02.mp4") as whole, av.open(tmp_path / "cam02.mp4", "w") as cut:
        video = cut.add_stream("libx264", rate=60, options={"preset": "ultrafast"})
        video.codec_context.width, video.codec_context.height = 540, 960
        for frame in islice(whole.decode(video=0), 18, None):
            image = frame.to_ndarray(width=540, height=960, format="bgr24")
            cut.mux(video.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        cut.mux(video.encode())
    monkeypatch.chdir(tmp_path)
    status, lines = run_check(capsys, ".", "--calibration", folder / "Calib_qualisys.toml")
    (fault,) = faults(lines)
    assert status == 1
    assert -0.35 < float(fault.split("the clock of cam_02 is ")[1].split()[0]) < -0.25
    assert any(line.startswith("warning: no footage") and "cam_04" in line for line in lines)
    assert len(list(tmp_path.iterdir())) == 3
