"""Our image messages against Debian's cv_bridge, both ways."""

from types import SimpleNamespace

import numpy as np
import pytest
from debian_ros import run_with

from headwise.formats.images import image_from_message

FIELDS = ("height", "width", "encoding", "is_bigendian", "step")
BY_CV_BRIDGE = """
import numpy as np
bridge, rng, made = cv_bridge.CvBridge(), np.random.default_rng(0), []
for encoding, channels in given["encodings"].items():
    kind = np.dtype("u2" if "16" in encoding else "u1")
    pixels = rng.integers(0, 256**kind.itemsize, (8, 12, channels)).astype(kind)
    message = bridge.cv2_to_imgmsg(pixels.squeeze(), encoding)
    picture = bridge.imgmsg_to_cv2(message, "bgr8").tolist()
    fields = {name: getattr(message, name) for name in given["fields"]}
    made.append([fields, message.data.hex(), picture])
for codec in ("jpg", "png"):
    message = bridge.cv2_to_compressed_imgmsg(np.uint8(picture), codec)
    decoded = bridge.compressed_imgmsg_to_cv2(message, "bgr8").tolist()
    made.append([{"format": message.format}, message.data.hex(), decoded])
print(json.dumps(made))
"""
TO_CV_BRIDGE = """
from sensor_msgs.msg import CompressedImage, Image
bridge = cv_bridge.CvBridge()
raw = Image(**given["raw"], data=bytes(given["raw_data"]))
jpeg = CompressedImage(format=given["format"], data=bytes(given["jpeg_data"]))
pictures = bridge.imgmsg_to_cv2(raw, "rgb8"), bridge.compressed_imgmsg_to_cv2(jpeg, "rgb8")
print(json.dumps([picture.tolist() for picture in pictures]))
"""


def test_we_read_what_cv_bridge_writes_as_it_does():
    layouts = {"mono": 1, "bgr": 3, "rgb": 3, "bgra": 4, "rgba": 4}
    layouts |= {f"bayer_{pattern}": 1 for pattern in ("rggb", "bggr", "gbrg", "grbg")}
    encodings = {f"{name}{bits}": count for name, count in layouts.items() for bits in (8, 16)}
    given = {"encodings": encodings | {"yuv422": 2}, "fields": FIELDS}
    made = run_with(["cv_bridge", "sensor_msgs"], BY_CV_BRIDGE, given)
    assert len(made) == 21
    for fields, data, expected in made:
        image = image_from_message(SimpleNamespace(**fields, data=bytes.fromhex(data)))
        is_exact = "16" not in fields.get("encoding", "") and fields.get("format") != "jpg"
        np.testing.assert_allclose(image, expected, atol=0 if is_exact else 2, err_msg=str(fields))


def test_cv_bridge_reads_what_our_nodes_publish():
    pytest.importorskip("rclpy")
    from headwise.nodes.messages import header, image_message, jpeg_message

    image = np.kron(np.uint8([[(250, 120, 0), (10, 60, 200)]]), np.ones((16, 16, 1), np.uint8))
    raw, jpeg = image_message(image, header(0, "")), jpeg_message(image, header(0, ""), 95)
    given = {
        "raw": {name: getattr(raw, name) for name in FIELDS},
        "raw_data": list(raw.data),
        "format": jpeg.format,
        "jpeg_data": list(jpeg.data),
    }
    from_raw, from_jpeg = np.array(run_with(["cv_bridge", "sensor_msgs"], TO_CV_BRIDGE, given))
    np.testing.assert_array_equal(from_raw, image[..., ::-1])
    np.testing.assert_allclose(from_jpeg[8, 8::16], image[8, 8::16, ::-1], atol=3)
