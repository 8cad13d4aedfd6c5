import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headwise.ardrone.emulator.firmware import Firmware
from headwise.ardrone.navdata import Motion, State

SESSION = b'AT*CONFIG=1,"custom:session_id","0000abcd"\r'
CODEC = b'AT*CONFIG=3,"video:video_codec","131"\r'


def ids(session):
    return b'AT*CONFIG_IDS=2,"%s","00000000","00000000"\r' % session


@pytest.fixture
def firmware():
    firmware = Firmware()
    firmware.wake_up(0)
    return firmware


def test_nothing_is_reported_before_the_wake_up():
    assert Firmware().report(Motion(), 0) is None


def test_fresh_drone_is_in_bootstrap_mode(firmware):
    report = firmware.report(Motion(), 0)
    assert State.BOOTSTRAP in report.state
    assert report.motion is None


@pytest.mark.parametrize(
    ("commands", "resolution"),
    [
        (ids(b"00000000") + CODEC, "360p"),
        (SESSION + CODEC, "360p"),
        (SESSION + ids(b"0000ffff") + CODEC, "360p"),
        (SESSION + ids(b"0000abcd") + CODEC, "720p"),
    ],
)
def test_codec_is_always_acknowledged_but_needs_a_custom_session(firmware, commands, resolution):
    firmware.receive(commands, 0)
    assert State.ACKNOWLEDGED in firmware.report(Motion(), 0).state
    assert firmware.resolution == resolution


def test_stale_sequence_numbers_are_ignored_until_one_resets_them(firmware):
    firmware.receive(CODEC + b"AT*CTRL=2,5,0\r", 0)
    assert State.ACKNOWLEDGED in firmware.report(Motion(), 0).state
    firmware.receive(b"AT*CTRL=1,5,0\r", 0)
    assert State.ACKNOWLEDGED not in firmware.report(Motion(), 0).state


def test_watchdog_fires_is_cleared_and_finally_drops_the_client(firmware):
    assert State.WATCHDOG not in firmware.report(Motion(), 0.04).state
    assert State.WATCHDOG in firmware.report(Motion(), 0.06).state
    firmware.receive(b"AT*COMWDG=1\r", 0.1)
    assert State.WATCHDOG not in firmware.report(Motion(), 0.11).state
    firmware.receive(b"AT*COMWDG=2\r", 2.2)
    assert firmware.report(Motion(), 2.21) is None


@settings(derandomize=True, deadline=None, database=None)
@given(st.sampled_from([b"", b"AT*CONFIG=1,", b'AT*CONFIG=1,"', b"AT*CTRL="]), st.binary())
def test_garbage_changes_nothing(start, garbage):
    firmware = Firmware()
    firmware.receive(start + garbage + b"\r", 0)
    firmware.wake_up(0)
    assert State.BOOTSTRAP in firmware.report(Motion(), 0).state
