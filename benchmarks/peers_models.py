"""The peers, each set up to be as quick as its own library allows, on one thread.

A face finder is called with an image and gives rows of u, v, width and yaw in degrees.
"""

import os
import time
from contextlib import suppress
from functools import cache

import cv2
import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported

_LEAST_SCORE, _MOST_OVERLAP = 0.6, 0.3
_STRIDES = (8, 16, 32)
_REGION_PX, _REGION_WIDTHS = 96, 2.5
_FSA_PX, _FSA_MARGINS = 64, (1.6, 1.4)
_LEFT_CHEEK, _RIGHT_CHEEK = 234, 454  # of MediaPipe's mesh, as the image shows them
_NOSE, _EARS = 0, [7, 8]  # of MediaPipe's pose


class NotRun(Exception):
    """A peer's model was not given."""


def _given(path, option):
    if not path:
        raise NotRun(f"give {option}")
    return path


def _session(model):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class OpenCvYuNet:
    """Gives boxes as left, top, width and height, the surest first."""

    def __init__(self, path):
        path = str(_given(path, "--yunet"))
        create = cv2.FaceDetectorYN.create
        self._for_size = cache(lambda size: create(path, "", size, _LEAST_SCORE, _MOST_OVERLAP))

    def __call__(self, image):
        faces = self._for_size(image.shape[1::-1]).detect(image)[1]
        return np.zeros((0, 4)) if faces is None else faces[:, :4]


class RuntimeYuNet:
    """The same network in onnxruntime, decoded as `cv2.FaceDetectorYN` decodes it."""

    def __init__(self, path):
        import onnx

        model = onnx.load(_given(path, "--yunet"))
        height, width = model.graph.input[0].type.tensor_type.shape.dim[2:]
        height.dim_param, width.dim_param = "height", "width"
        del model.graph.value_info[:]
        for output in model.graph.output:
            output.type.tensor_type.ClearField("shape")
        self._for_size = cache(lambda size: _session(model.SerializeToString()))

    def __call__(self, image):
        bottom, right = (-side % _STRIDES[-1] for side in image.shape[:2])
        padded = cv2.copyMakeBorder(image, 0, bottom, 0, right, cv2.BORDER_CONSTANT)
        names = [f"{kind}_{stride}" for stride in _STRIDES for kind in ("cls", "obj", "bbox")]
        blob = np.ascontiguousarray(padded.transpose(2, 0, 1)[None], np.float32)
        outputs = iter(self._for_size(padded.shape).run(names, {"input": blob}))
        boxes, scores = [], []
        for stride, classes, objects, offsets in zip(_STRIDES, *[outputs] * 3, strict=True):
            squares = (classes * objects).ravel()
            kept = np.flatnonzero(squares >= _LEAST_SCORE**2)
            cells = np.column_stack(np.divmod(kept, padded.shape[1] // stride)[::-1])
            sizes = np.exp(offsets[0, kept, 2:]) * stride
            boxes += np.hstack(
                [(cells + offsets[0, kept, :2]) * stride - sizes / 2, sizes]
            ).tolist()
            scores += squares[kept].tolist()
        survivors = np.array(cv2.dnn.NMSBoxes(boxes, scores, 0, _MOST_OVERLAP), int)
        return np.reshape(boxes, (-1, 4))[survivors]


class QuickestYuNet:
    """Whichever of the two that are installed is quicker, for each size of image."""

    def __init__(self, path):
        engines = [OpenCvYuNet(path)]
        with suppress(ImportError):
            engines.append(RuntimeYuNet(path))
        self._for_size = cache(lambda shape: min(engines, key=lambda e: _least_time(e, shape)))

    def __call__(self, image):
        return self._for_size(image.shape)(image)


def _least_time(engine, shape):
    times = []
    for _ in range(4):
        started = time.process_time()
        engine(np.zeros(shape, np.uint8))
        times.append(time.process_time() - started)
    return min(times)


class HalfSize:
    def __init__(self, detect):
        self._detect = detect

    def __call__(self, image):
        return 2 * self._detect(cv2.resize(image, None, fx=0.5, fy=0.5))


class TrackedRegions:
    """Looks around each known face; and everywhere if it has none, or every `period` frames."""

    def __init__(self, detect, period=None):
        self._detect, self._period = detect, period
        self.reset()

    def reset(self):
        self._boxes, self._count = [], 0

    def __call__(self, image):
        self._count += 1
        if not len(self._boxes) or (self._period and self._count % self._period == 0):
            self._boxes = self._detect(image)
        else:
            self._boxes = [new for box in self._boxes for new in self._near(image, box)]
        return np.reshape(self._boxes, (-1, 4))

    def _near(self, image, box):
        side = _REGION_WIDTHS * box[2]
        region = _crop(image, box, (side, side), _REGION_PX)
        corner = box[:2] + box[2:] / 2 - side / 2
        return self._detect(region)[:1] * side / _REGION_PX + [*corner, 0, 0]


def _crop(image, box, size, pixels):
    scale = np.divide(size, pixels)
    left, top = box[:2] + box[2:] / 2 - np.divide(size, 2)
    to_image = np.array([[scale[0], 0, left], [0, scale[1], top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_image, (pixels, pixels), flags=flags)


class WithFsaNet:
    """A detector's faces, with yaw averaged over the given FSA-Net models; NaN with none."""

    def __init__(self, detect, paths=()):
        self._detect, self._models = detect, [_session(str(path)) for path in paths]
        self.reset = getattr(detect, "reset", lambda: None)

    def __call__(self, image):
        boxes = self._detect(image)
        yaws = [self._yaw(image, box) if self._models else np.nan for box in boxes]
        return np.column_stack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2], yaws])

    def _yaw(self, image, box):
        crop = _crop(image, box, box[2:] * _FSA_MARGINS, _FSA_PX)
        blob = ((crop.transpose(2, 0, 1)[None] - 127.5) / 128).astype(np.float32)
        # Its yaw is positive towards the image's left.
        return -np.mean([model.run(None, {"input": blob})[0][0, 0] for model in self._models])


class MediaPipeFace:
    """Face Mesh on video. It stops searching once it follows `most` faces."""

    def __init__(self, most):
        from mediapipe.python.solutions.face_mesh import FaceMesh

        self._mesh = FaceMesh(max_num_faces=most)

    def reset(self):
        for _ in range(3):  # its own reset would put loading the models into the next frame
            self(np.zeros((64, 64, 3), np.uint8))

    def __call__(self, image):
        found = self._mesh.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).multi_face_landmarks
        (height, width), rows = image.shape[:2], []
        for face in found or ():
            cheeks = [face.landmark[index] for index in (_LEFT_CHEEK, _RIGHT_CHEEK)]
            left, right = np.array([(p.x * width, p.y * height, p.z * width) for p in cheeks])
            (u, v, _), across = (left + right) / 2, right - left
            yaw = np.degrees(np.arctan2(across[2], np.hypot(*across[:2])))
            rows.append((u, v, np.linalg.norm(across), yaw))
        return np.reshape(rows, (-1, 4))


class MediaPipePose:
    """One person in one view: the pixel between the ears, and the optical direction to the nose."""

    def __init__(self):
        from mediapipe.python.solutions.pose import Pose

        self._pose = Pose()
        self(np.zeros((64, 64, 3), np.uint8))

    def __call__(self, image):
        found = self._pose.process(cv2.cvtColor(image, cv2.COLOR_BGR2RGB))
        if not found.pose_landmarks:
            return None
        pixels, points = (
            np.array([(p.x, p.y, p.z) for p in marks.landmark[: max(_EARS) + 1]])
            for marks in (found.pose_landmarks, found.pose_world_landmarks)
        )
        pixel = pixels[_EARS, :2].mean(axis=0) * image.shape[1::-1]
        return pixel, points[_NOSE] - points[_EARS].mean(axis=0)
