import random
from dataclasses import replace

import pytest
from shared_data import real_data

from headwise.ardrone.decoder import Decoder, FrameCount
from headwise.ardrone.emulator.playback import Playback
from headwise.ardrone.pave import PaveParser


def real_packets(name):
    return PaveParser().feed((real_data("ardrone2") / name).read_bytes())


@pytest.fixture
def packets(clip):
    return [Playback(clip, 0, True, 0).packet(frame, "360p") for frame in range(len(clip))]


def shown_numbers(decoder, packets):
    return [frame.packet.frame_number for p in packets if (frame := decoder.newest([p]))]


@pytest.mark.parametrize(
    ("name", "numbers"), [("pave.bin", range(17565, 17582)), ("pave-68.bin", range(245401, 245406))]
)
def test_real_video_decodes_from_its_first_keyframe_without_delay(name, numbers):
    assert shown_numbers(Decoder(), real_packets(name)) == list(numbers)


def test_real_picture_shows_a_window_a_printer_and_a_yellow_handle():
    image = Decoder().newest(real_packets("pave.bin")).to_bgr()
    assert image.shape == (360, 640, 3)
    assert image[10:50, 60:180].mean() > 240
    assert image[200:240, 250:450].mean() < 50
    blue, _, red = image[235:255, 35:60].mean(axis=(0, 1))
    assert red > blue + 20


def test_colours_survive_and_pictures_are_cropped_to_display_size(packets):
    image = Decoder().newest([replace(packets[0], display_size=(600, 300))]).to_bgr()
    assert image.shape == (300, 600, 3)
    assert image.flags.c_contiguous
    assert image[150, 300].tolist() == pytest.approx([40, 120, 200], abs=4)


def test_backlog_is_skipped_up_to_its_last_keyframe(packets, index_shown):
    decoder = Decoder()
    assert index_shown(decoder.newest(packets[:13]).to_bgr()) == 12
    assert decoder.count == FrameCount(decoded=3, skipped=10)


def test_nothing_is_shown_between_a_gap_and_the_next_keyframe(packets):
    assert shown_numbers(Decoder(), packets[:2] + packets[3:12]) == [0, 1, 10, 11]


@pytest.mark.parametrize(
    "change", [{"payload": b"\xff" * 50}, {"codec": 3}, {"display_size": (1280, 720)}]
)
def test_nothing_is_built_on_an_undecodable_picture(packets, change):
    packets[2] = replace(packets[2], **change)
    decoder = Decoder()
    assert shown_numbers(decoder, packets[:12]) == [0, 1, 10, 11]
    assert decoder.count.undecodable == 1


def test_truncated_real_picture_is_not_shown():
    keyframe = real_packets("pave-68.bin")[0]
    assert Decoder().newest([replace(keyframe, payload=keyframe.payload[:5000])]) is None


def test_decoder_recovers_exactly_from_any_mutation():
    rng, sound = random.Random(0), real_packets("pave-68.bin")
    expected, decoder = Decoder().newest(sound).to_bgr(), Decoder()
    for _ in range(40):
        for packet in sound:
            payload = bytearray(packet.payload)
            payload[rng.randrange(rng.choice([40, len(payload)]))] = rng.randrange(256)
            if frame := decoder.newest([replace(packet, payload=bytes(payload))]):
                assert frame.to_bgr().shape == expected.shape
        assert (decoder.newest(sound).to_bgr() == expected).all()
