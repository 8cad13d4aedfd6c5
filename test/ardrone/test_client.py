"""The client against emulators on loopback. Waits are generous, and nothing is timed."""

import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import astuple, replace

import pytest

from headwise.ardrone.client import DroneClient
from headwise.ardrone.emulator.drone import Emulator
from headwise.ardrone.emulator.playback import Playback
from headwise.ardrone.emulator.process import EmulatorProcess
from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.ardrone.navdata import WAKE_UP, Motion, Navdata, State
from headwise.ardrone.pave import PaveParser
from headwise.ardrone.settings import DroneSettings
from headwise.errors import InputError

PATIENCE = 30.0  # s


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def next_picture(client, height=None, after=0.0):
    def wanted():
        picture = client.take_picture()
        fits = picture and picture.time > after and height in (None, len(picture.image))
        return picture if fits else None

    return eventually(wanted)


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def connect(running):
    """Starts a client that a busy machine cannot make reconnect."""

    def start(emulator, **others):
        return running(DroneClient(emulator.settings.for_client(**{"timeout": PATIENCE, **others})))

    return start


@pytest.fixture
def bare_drone(running):
    """Sockets on which a test plays the drone itself, and settings that reach them."""
    video = running(socket.create_server(("127.0.0.1", 0)))
    navdata, commands = (running(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(2))
    navdata.bind(("127.0.0.1", 0))
    commands.bind(("127.0.0.1", 0))
    video.settimeout(PATIENCE)
    navdata.settimeout(PATIENCE)
    ports = [server.getsockname()[1] for server in (navdata, video, commands)]
    return video, navdata, DroneSettings("127.0.0.1", *ports, timeout=PATIENCE)


def test_client_gets_720p_and_telemetry_with_harmless_commands(clip, running, connect, index_shown):
    emulator = running(Emulator(clip))
    client = connect(emulator)
    picture = next_picture(client, 720)
    assert picture.image.shape == (720, 1280, 3)
    assert index_shown(picture.image) == picture.frame_number % len(clip)
    captured = emulator.settings.start_at + picture.frame_number / clip.fps
    assert captured - 0.002 <= picture.time <= time.time()

    telemetry = client.take_telemetry(PATIENCE)
    assert astuple(telemetry.motion)[:3] == pytest.approx((0.1, -0.2, 0.3))
    assert 1 <= telemetry.motion.altitude < 3
    assert emulator.settings.start_at < telemetry.time <= time.time()
    assert State.FLYING in telemetry.state

    eventually(lambda: not client.status().problems)
    status = client.status()
    assert (status.size, status.configured, status.malformed_packets) == ((1280, 720), True, 0)
    assert set(emulator.received_commands) == {"CONFIG_IDS", "CONFIG", "CTRL", "COMWDG"}


def test_video_only_sends_nothing_and_wakes_its_taker(clip, running):
    emulator, woken = running(Emulator(clip)), threading.Event()
    client = running(DroneClient(emulator.settings.for_client(video_only=True), woken.set))
    assert woken.wait(PATIENCE)
    assert client.take_picture().image.shape == (360, 640, 3)
    eventually(lambda: not client.status().problems)
    assert emulator.received_commands == {}
    assert client.take_telemetry() is None


def test_split_packets_after_an_old_p_frame(clip, running, connect, index_shown):
    faults = EmulatorSettings(split_packets=True, open_on_old_frame=True)
    client = connect(running(Emulator(clip, faults)), video_only=True)
    for _ in range(5):
        picture = next_picture(client)
        assert index_shown(picture.image) == picture.frame_number % len(clip)
    status = client.status()
    assert status.skipped_frames >= 1
    assert status.malformed_packets == status.undecodable_frames == 0


def test_emulator_opens_like_the_real_capture(clip, running):
    settings = running(Emulator(clip, EmulatorSettings(open_on_old_frame=True))).settings
    viewer = running(socket.create_connection((settings.address, settings.video_port), PATIENCE))
    parser, packets = PaveParser(), []
    while len(packets) < 2:
        packets += parser.feed(viewer.recv(65536))
    assert not packets[0].is_keyframe
    assert packets[1].timestamp_ms - packets[0].timestamp_ms == pytest.approx(6000, abs=1)


def test_leftover_keyframe_and_backlog_are_not_shown(clip, running, bare_drone):
    video, _, settings = bare_drone
    playback = Playback(clip, 0, True, 0)
    client = running(DroneClient(replace(settings, video_only=True)))
    viewer = running(video.accept()[0])
    viewer.sendall(playback.packet(0, "360p").to_bytes())
    eventually(lambda: client.status().decoded_frames)
    assert client.take_picture(0.1) is None
    viewer.sendall(b"".join(playback.packet(n, "360p").to_bytes() for n in range(120, 133)))
    assert client.take_picture(PATIENCE).frame_number == 132
    assert client.status().skipped_frames == 10
    assert client.take_picture(0.1) is None


def test_late_and_foreign_reports_are_dropped_and_alarms_shown(running, bare_drone):
    _, navdata, settings = bare_drone
    client = running(DroneClient(settings))
    greeting, client_address = navdata.recvfrom(100)
    assert greeting == WAKE_UP
    stranger = running(socket.socket(type=socket.SOCK_DGRAM))
    stranger.bind(("127.0.0.1", 0))
    for sender, sequence in (navdata, 5), (navdata, 4), (stranger, 6):
        report = Navdata(State.BATTERY_LOW, sequence, Motion(altitude=sequence), 0.1)
        sender.sendto(report.to_bytes(), client_address)
    navdata.sendto(b"garbage", client_address)
    eventually(lambda: client.status().malformed_packets)
    assert client.take_telemetry().motion.altitude == 5
    assert "the battery is low; land and change it" in client.status().problems


def test_corruption_is_counted_and_never_shown(clip, running, connect, index_shown):
    client = connect(running(Emulator(clip, EmulatorSettings(corrupt_every=7))))

    def all_kinds_met():
        if picture := client.take_picture():
            assert index_shown(picture.image) == picture.frame_number % len(clip)
        status = client.status()
        counts = status.malformed_packets, status.oversized_packets, status.undecodable_frames
        return min(counts) > 0 and status.size == (1280, 720)

    eventually(all_kinds_met)


def test_short_stall_is_ridden_out(clip, running, connect):
    emulator = running(Emulator(clip))
    client = connect(emulator, video_only=True)
    pictures = [next_picture(client)]
    emulator.stall(1.0)
    resumed = time.time() + 1.0
    while pictures[-1].time < resumed:
        pictures.append(next_picture(client))
    numbers = [picture.frame_number for picture in pictures]
    assert numbers == sorted(set(numbers))
    assert client.status().reconnections == 0


def test_long_stall_is_reported_repeats_nothing_and_ends_in_a_reconnection(clip, running, connect):
    emulator = running(Emulator(clip))
    client = connect(emulator, timeout=0.5)
    eventually(client.take_telemetry)
    next_picture(client)
    emulator.stall(3600)
    eventually(lambda: sum("silent for 0.5 s" in p for p in client.status().problems) == 2)
    client.take_picture(), client.take_telemetry()
    assert (client.take_picture(0.2), client.take_telemetry()) == (None, None)
    emulator.stall(0)
    next_picture(client, 720)
    eventually(client.take_telemetry)
    assert client.status().reconnections >= 1


def test_client_waits_for_its_drone_and_configures_it_again_after_a_restart(clip, running, connect):
    emulator = running(Emulator(clip))
    emulator.stop()
    client = connect(emulator, timeout=1.0)
    eventually(lambda: "refused" in client.status().problems[0])
    for _ in range(2):
        emulator.start()
        next_picture(client, 720, after=time.time())
    assert emulator.received_commands["CONFIG"] >= 6


def test_emulators_play_once_and_in_step(clip, running, connect, index_shown):
    once = EmulatorSettings(loop=False, start_at=time.time() + 3600)
    waiting = running(Emulator(clip, once))
    assert index_shown(next_picture(connect(waiting, video_only=True)).image) == 0
    assert not waiting.wait(0)

    started = time.time() - 0.5
    assert running(Emulator(clip, replace(once, start_at=started))).wait(PATIENCE)
    assert time.time() >= started + len(clip) / clip.fps

    earlier = EmulatorSettings(start_at=time.time() - 3600)
    for client in [connect(running(Emulator(clip, earlier)), video_only=True) for _ in range(2)]:
        picture = next_picture(client)
        assert 3600 <= picture.frame_number / clip.fps <= picture.time - earlier.start_at + 0.002


def test_killing_one_of_four_drones_leaves_the_others_alone(clip, clip_file, running, connect):
    victim = running(EmulatorProcess(clip_file))
    others = [connect(running(Emulator(clip))) for _ in range(3)]
    client = connect(victim, timeout=1.0)
    before = next_picture(client, 720)
    victim.kill()
    eventually(lambda: not client.status().video_connected)
    for other in others:
        next_picture(other, 720, after=time.time())
    victim.start()
    assert next_picture(client, 720, after=time.time()).frame_number > before.frame_number
    assert [other.status().reconnections for other in others] == [0, 0, 0]


def test_emulator_process_names_a_taken_port(clip, clip_file, running):
    port = running(Emulator(clip)).settings.video_port
    with pytest.raises(InputError, match=f"cannot listen on video_port {port}"):
        EmulatorProcess(clip_file, EmulatorSettings(video_port=port)).start()


def test_emulator_process_ends_with_its_parent(clip_file):
    command = [sys.executable, "-m", "headwise.ardrone.emulator", clip_file, "--until-eof"]
    result = subprocess.run(command, input=b"", capture_output=True, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, b"")
