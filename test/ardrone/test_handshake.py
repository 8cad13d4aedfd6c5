import random
import re

import pytest

from headwise.ardrone.commands import CommandWriter, Configuration
from headwise.ardrone.emulator.firmware import Firmware
from headwise.ardrone.handshake import Handshake
from headwise.ardrone.navdata import Motion, State


def converse(handshake, firmware, loss=0.0, seed=0):
    rng = random.Random(seed)
    for tick in range(2000):
        now = tick / 15
        firmware.wake_up(now)
        report = firmware.report(Motion(), now)
        if rng.random() >= loss:
            reply = handshake.reply(report.state, now)
            if handshake.done:
                return report
            if reply and rng.random() >= loss:
                firmware.receive(reply, now)
    pytest.fail("the handshake never ended")


def test_bytes_on_the_wire():
    writer = CommandWriter()
    assert writer.keep_alive() == b"AT*COMWDG=1\r"
    assert writer.configure(Configuration.VIDEO_720P) == (
        b'AT*CONFIG_IDS=2,"68770001","68770002","68770003"\rAT*CONFIG=3,"video:video_codec","131"\r'
    )
    assert writer.clear_acknowledgement() == b"AT*CTRL=4,5,0\r"


def test_only_harmless_commands_and_keys_can_be_written():
    methods = {name for name in vars(CommandWriter) if not name.startswith("_")}
    assert methods == {"keep_alive", "clear_acknowledgement", "configure"}
    for entry in Configuration:
        key, value = entry.value
        assert re.fullmatch(r"custom:\w+_id|general:navdata_\w+|video:video_codec", key)
        assert value.isalnum()


@pytest.mark.parametrize(
    "entry", [("control:altitude_max", "3000"), ("video:video_codec", '131"\rAT*REF=9,0\r')]
)
def test_other_keys_and_values_are_refused(entry):
    with pytest.raises(ValueError, match="not a valid Configuration"):
        CommandWriter().configure(entry)


@pytest.mark.parametrize("seed", range(10))
def test_handshake_survives_heavy_loss(seed):
    firmware = Firmware()
    report = converse(Handshake(CommandWriter(), "720p"), firmware, 0.4, seed)
    assert firmware.resolution == "720p"
    assert report.motion is not None
    assert report.drone_time is not None


def test_leftover_acknowledgement_is_not_taken_for_ours():
    firmware = Firmware()
    firmware.receive(b'AT*CONFIG=900,"general:ardrone_name","x"\r', 0)
    converse(Handshake(CommandWriter(), "720p"), firmware)
    assert firmware.resolution == "720p"


def test_handshake_repeats_after_a_reboot_but_leaves_other_acknowledgements_alone():
    handshake, rebooted = Handshake(CommandWriter(), "720p"), Firmware()
    converse(handshake, Firmware())
    assert handshake.reply(State.DEMO | State.ACKNOWLEDGED, 0) is None
    converse(handshake, rebooted)
    assert rebooted.resolution == "720p"
