"""Network cameras, served on loopback."""

import base64
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from live_tools import lab  # noqa: F401
from sensor_msgs.msg import CameraInfo, Image

from headwise.errors import InputError
from headwise.formats.calibration import write_lenses
from headwise.formats.images import header_stamp_ns, image_from_message
from headwise.formats.stream_file import StreamSource, read_streams
from headwise.geometry.camera import pinhole

SECRET, COLOUR = "hunter2", (200, 90, 30)


class Camera(BaseHTTPRequestHandler):
    """MJPEG for the right password, until the server `hangs_up`."""

    def do_GET(self):
        if base64.b64encode(f"lab:{SECRET}".encode()).decode() not in str(self.headers):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=next")
        self.end_headers()
        jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), COLOUR, np.uint8))[1].tobytes()
        part = b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
        with suppress(OSError):
            while not self.server.hangs_up.wait(0.05):
                self.wfile.write(part % (len(jpeg), jpeg))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("http_proxy", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as made:
        made.hangs_up = threading.Event()
        threading.Thread(target=made.serve_forever, args=(0.05,)).start()
        yield made
        made.hangs_up.set()
        made.shutdown()


def test_cameras_are_published_and_reconnect_and_no_password_shows(
    server, request, tmp_path, capfd
):
    running, host = request.getfixturevalue("lab"), f"127.0.0.1:{server.server_port}"
    (tmp_path / "lab.yaml").write_text(
        f"streams:\n  Left: http://lab:{SECRET}@{host}/?key={SECRET}\n"
        f"  right: http://guest:{SECRET}@{host}/\n  usb: /dev/headwise-absent\n"
    )
    write_lenses(tmp_path / "lenses.yaml", [pinhole("left", 128, 96, 90)])
    before_ns = time.time_ns()
    files = {"streams": tmp_path / "lab.yaml", "calibration": tmp_path / "lenses.yaml"}
    running.start(
        "camera_streams",
        "face_tracker",
        camera="left",
        remap=["image_raw:=left/image_raw"],
        **files,
    )
    scores = running.tables("face_scores")
    running.until(lambda: scores)
    assert not running.outside.count_subscribers("left/image_raw")

    images = running.messages(Image, "left/image_raw")
    infos = running.messages(CameraInfo, "left/camera_info")
    running.until(lambda: images and infos)
    assert image_from_message(images[0])[20, 20] == pytest.approx(COLOUR, abs=5)
    assert before_ns < header_stamp_ns(images[0]) < time.time_ns()
    assert (infos[0].width, infos[0].k[0]) == pytest.approx((64, 32))
    running.says("camera_streams: right stream", "401")
    running.says("camera_streams: usb stream", "No such file")

    server.hangs_up.set()
    running.says("camera_streams: left stream", "no pictures")
    server.hangs_up.clear()
    back_ns = time.time_ns()
    running.until(lambda: scores[-1].stamp_ns > back_ns)
    running.until(lambda: running.count("camera_streams: left stream", "reconnections"))
    assert SECRET not in f"{running.statuses}{capfd.readouterr()}"


def test_the_example_lab_is_read():
    streams = read_streams(Path(__file__).parents[2] / "config" / "lab.yaml")
    assert streams["cam1"] == StreamSource("/dev/video0", "1280x720", "30")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        (f"a: rtsp://lab:{SECRET}/x@127.0.0.1/", "%2F"),
        (f"a: rtsp://lab:12/{SECRET}@127.0.0.1/", "%2F"),
        (f"a: lab:{SECRET}@127.0.0.1", "start with one of"),
        (f"a: concat://{SECRET}", "start with one of"),
        (f"a: {{source: 'rtsp://lab:{SECRET}@127.0.0.1', size: 64x48}}", "only for USB"),
        (f"a: {{url: 'rtsp://lab:{SECRET}@127.0.0.1'}}", "give a source"),
        (f"rtsp://lab:{SECRET}@127.0.0.1/: a", "NAME: ADDRESS"),
        (f"- rtsp://lab:{SECRET}@127.0.0.1/", "for each of"),
        ("a: {source: /dev/video0, rate: 0}", "frames a second"),
        ("a: {source: /dev/video0, size: HD}", "1280x720"),
    ],
)
def test_a_bad_source_is_explained_but_never_quoted(tmp_path, entry, cause):
    (tmp_path / "lab.yaml").write_text(f"streams:\n  {entry}\n")
    with pytest.raises(InputError, match=cause) as raised:
        read_streams(tmp_path / "lab.yaml")
    assert SECRET not in str(raised.value)
