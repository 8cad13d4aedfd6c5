import math

import av
import numpy as np
import pytest

from headwise.ardrone.decoder import Decoder
from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.encoding import encode_images, encode_video
from headwise.ardrone.emulator.playback import Playback
from headwise.ardrone.navdata import Motion
from headwise.errors import InputError

GREY = np.full((48, 48, 3), 128, np.uint8)


def test_clip_survives_the_disk(clip, clip_file):
    assert Clip.load(clip_file) == clip


def test_keyframes_are_where_the_clip_says_and_carry_their_headers(clip):
    for payloads in clip.payloads.values():
        with_headers = [n for n, payload in enumerate(payloads) if payload[:5] == b"\0\0\0\1\x67"]
        assert with_headers == [n for n in range(len(clip)) if clip.is_keyframe(n)] == [0, 10]


def test_playback_holds_the_first_picture_then_plays_and_loops(clip, index_shown):
    playback, decoder = Playback(clip, 0, True, 0), Decoder()
    frames = [decoder.newest([playback.packet(frame, "360p")]) for frame in range(-2, 22)]
    assert [index_shown(frame.to_bgr()) for frame in frames] == [0, 0, *range(20), 0, 1]


def test_video_file_keeps_its_rate_and_its_shape(tmp_path):
    with av.open(str(tmp_path / "square.mp4"), "w") as file:
        stream = file.add_stream("mpeg4", 6, width=48, height=48)
        for frame in [av.VideoFrame.from_ndarray(GREY, "bgr24") for _ in range(3)] + [None]:
            file.mux(stream.encode(frame))
    clip = encode_video(tmp_path / "square.mp4")
    assert (len(clip), clip.fps) == (3, 6)
    image = Decoder().newest([Playback(clip, 0, True, 0).packet(0, "720p")]).to_bgr()
    assert np.flatnonzero(image[360, :, 0] > 64)[[0, -1]].tolist() == [280, 999]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "no pictures"),
        (([GREY[..., 0]],), "picture 1 is not 8-bit BGR"),
        (([GREY, GREY / 255],), "picture 2 is not 8-bit BGR"),
        (([GREY], 0), "choose a rate"),
        (([GREY], 30, []), "0 motions for 1 pictures"),
        (([GREY], 30, [Motion(yaw=math.nan)]), "not finite"),
    ],
)
def test_bad_material_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        encode_images(*arguments)


@pytest.mark.parametrize("read", [Clip.load, encode_video])
@pytest.mark.parametrize("name", ["absent", "garbage"])
def test_unreadable_file_is_named(tmp_path, read, name):
    (tmp_path / "garbage").write_text("not a video")
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)
