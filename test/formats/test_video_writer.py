import av
import cv2
import numpy as np
import pytest
from footage import picture

from headwise.formats.video_writer import write_video


def test_video_is_what_browsers_need_and_keeps_its_colours(tmp_path):
    path = tmp_path / "out.mp4"
    with write_video(path, 29.97) as video:
        for index in range(10):
            video.write(picture(index, 65, 49))
    with av.open(str(path)) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 66, 50)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")
    capture = cv2.VideoCapture(str(path))
    assert capture.get(cv2.CAP_PROP_FPS) == pytest.approx(29.97, abs=0.01)
    for index in range(10):
        np.testing.assert_allclose(capture.read()[1][40, 50], picture(index)[40, 50], atol=8)
    assert not capture.read()[0]


def test_an_interrupted_video_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), write_video(tmp_path / "out.mp4", 30) as video:
        video.write(picture(0))
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
