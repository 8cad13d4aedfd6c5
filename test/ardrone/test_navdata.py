import math
import struct
from contextlib import suppress
from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shared_data import real_data

from headwise.ardrone.damage import MalformedPacket, OversizedPacket
from headwise.ardrone.navdata import Motion, Navdata, State

seeded = settings(derandomize=True, deadline=None, database=None)
REPORT = Navdata(State.DEMO, 7, Motion(altitude=1.0), 0.5, 12.5).to_bytes()


def with_checksum(options):
    body = struct.pack("<4I", 0x55667788, 0, 1, 0) + options
    return body + struct.pack("<HHI", 0xFFFF, 8, sum(body))


def demo_option(theta=0, phi=0, psi=0, altitude=0, velocity=(0, 0, 0)):
    fields = struct.pack("<HHII3fi3f", 0, 148, 0, 75, theta, phi, psi, altitude, *velocity)
    return fields.ljust(148, b"\0")


def test_real_capture():
    report = Navdata.parse((real_data("ardrone2") / "navdata.bin").read_bytes())
    assert (report.sequence, report.battery) == (300711, 0.5)
    assert report.drone_time == pytest.approx(362.979125)
    assert State.CAMERA_READY in report.state
    assert not report.state & (State.FLYING | State.BOOTSTRAP)
    degrees = [math.degrees(angle) for angle in astuple(report.motion)[:3]]
    assert degrees == pytest.approx([0.55, -2.974, -1.933])


def test_signs_and_units_are_those_of_ros():
    option = demo_option(10_000, 20_000, 90_000, altitude=1500, velocity=(100, 200, 300))
    report = Navdata.parse(with_checksum(option))
    angles = [math.radians(degrees) for degrees in (20, -10, -90)]
    assert astuple(report.motion) == pytest.approx([*angles, 1.5, 0.1, -0.2, -0.3])
    assert report.battery == 0.75


def test_bootstrap_report_is_header_and_checksum():
    datagram = Navdata(State.BOOTSTRAP, 1).to_bytes()
    assert len(datagram) == 24
    assert Navdata.parse(datagram).motion is None


@seeded
@given(st.tuples(*[st.floats(-3, 3)] * 7), st.integers(0, 10**7))
def test_round_trip(values, milliseconds):
    sent = Navdata(State.EMERGENCY, 9, Motion(*values), 0.25, milliseconds / 1000)
    report = Navdata.parse(sent.to_bytes())
    assert astuple(report.motion) == pytest.approx(values, abs=1e-3)
    assert report.drone_time == pytest.approx(sent.drone_time % 2048)
    assert (report.state, report.battery) == (State.EMERGENCY, 0.25)


def test_every_truncation_and_every_flipped_byte_is_refused():
    for at in range(len(REPORT)):
        for damaged in REPORT[:at], REPORT[:at] + bytes([REPORT[at] ^ 0x55]) + REPORT[at + 1 :]:
            with pytest.raises(MalformedPacket):
                Navdata.parse(damaged)


@pytest.mark.parametrize(
    "options", [struct.pack("<HH", 9, 0), struct.pack("<HHI", 0, 8, 0), demo_option(math.nan)]
)
def test_nonsense_under_a_right_checksum_is_refused(options):
    with pytest.raises(MalformedPacket):
        Navdata.parse(with_checksum(options))


def test_oversized_datagram_is_refused():
    with pytest.raises(OversizedPacket):
        Navdata.parse(REPORT + bytes(4096))


@seeded
@given(st.binary(min_size=36, max_size=36), st.binary(max_size=16))
def test_any_options_give_finite_motion_or_are_refused(fields, tail):
    option = (struct.pack("<HH", 0, 148) + fields).ljust(148, b"\0")
    with suppress(MalformedPacket):
        report = Navdata.parse(with_checksum(option + tail))
        assert all(map(math.isfinite, astuple(report.motion)))
        assert 0 <= report.battery <= 1
