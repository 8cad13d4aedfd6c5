import random
from dataclasses import replace

import pytest
from shared_data import real_data

from headwise.ardrone.damage import DamageCount
from headwise.ardrone.pave import MAX_PAYLOAD_BYTES, FrameType, PaveParser, VideoPacket

PACKETS = [
    VideoPacket(n, 33 * n, FrameType.PREDICTED, (640, 368), (640, 360), b"PaVE inside" * (n + 1))
    for n in range(6)
]
RECORDS = [packet.to_bytes() for packet in PACKETS]


def feed_in_pieces(parser, stream, rng, longest):
    packets, start = [], 0
    while start < len(stream):
        end = start + rng.randint(1, longest)
        packets += parser.feed(stream[start:end])
        start = end
    return packets


@pytest.mark.parametrize("longest", [1, 100, 100_000])
@pytest.mark.parametrize(
    ("name", "numbers", "keyframes"),
    [
        ("pave.bin", [17368, *range(17563, 17582)], [17565, 17580]),
        ("pave-68.bin", list(range(245401, 245406)), [245401]),
    ],
)
def test_real_captures_however_they_are_split(name, numbers, keyframes, longest):
    parser = PaveParser()
    stream = (real_data("ardrone2") / name).read_bytes()
    packets = feed_in_pieces(parser, stream, random.Random(0), longest)
    assert [packet.frame_number for packet in packets] == numbers
    assert [packet.frame_number for packet in packets if packet.is_keyframe] == keyframes
    assert {(p.encoded_size, p.display_size) for p in packets} == {((640, 368), (640, 360))}
    assert all(packet.payload.startswith(b"\0\0\0\1") for packet in packets)
    assert (parser.damage, parser.buffered_bytes) == (DamageCount(), 0)


def test_written_header_matches_a_real_one():
    stream = (real_data("ardrone2") / "pave.bin").read_bytes()
    assert PaveParser().feed(stream)[0].to_bytes()[:32] == stream[:32]


@pytest.mark.parametrize("seed", range(20))
def test_each_stretch_of_garbage_is_counted_once_and_costs_no_picture(seed):
    rng, parser = random.Random(seed), PaveParser()
    stream = b"".join(rng.randbytes(rng.randint(1, 300)) + record for record in RECORDS)
    assert feed_in_pieces(parser, stream, rng, 90) == PACKETS
    assert parser.damage == DamageCount(malformed=len(RECORDS))


@pytest.mark.parametrize(
    ("change", "damage"),
    [
        ({"payload": bytes(MAX_PAYLOAD_BYTES + 1)}, DamageCount(oversized=1)),
        ({"encoded_size": (60000, 368)}, DamageCount(oversized=1)),
        ({"display_size": (641, 360)}, DamageCount(malformed=1)),
        ({"display_size": (640, 0)}, DamageCount(malformed=1)),
        ({"frame_type": 9}, DamageCount(malformed=1)),
        ({"frame_type": FrameType.HEADERS}, DamageCount()),
        ({"payload": b""}, DamageCount()),
    ],
)
def test_records_without_a_sound_picture_are_dropped(change, damage):
    parser = PaveParser()
    assert parser.feed(replace(PACKETS[0], **change).to_bytes() + RECORDS[1]) == [PACKETS[1]]
    assert parser.damage == damage


def test_advertisement_has_no_payload():
    advertisement = RECORDS[0][:31] + b"\1" + RECORDS[0][32:64]
    assert PaveParser().feed(advertisement + RECORDS[1]) == [PACKETS[1]]


def test_garbage_is_not_kept():
    parser = PaveParser()
    assert parser.feed(b"PaVE" * 1000 + bytes(3 * MAX_PAYLOAD_BYTES)) == []
    assert parser.buffered_bytes < 64


def test_parser_recovers_from_any_mutation():
    rng = random.Random(0)
    for _ in range(200):
        stream = bytearray(b"".join(RECORDS))
        for _ in range(rng.randint(1, 30)):
            stream[rng.randrange(len(stream))] = rng.randrange(256)
        parser = PaveParser()
        feed_in_pieces(parser, bytes(stream), rng, 200)
        assert parser.feed(bytes(MAX_PAYLOAD_BYTES + 256) + RECORDS[0])[-1] == PACKETS[0]
