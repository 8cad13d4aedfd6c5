"""One rig, written out as each supported tool would write it. Nothing here uses our readers."""

import json
from types import SimpleNamespace

import cv2
import numpy as np
import yaml

K = np.array([[800.0, 0, 650], [0, 810, 350], [0, 0, 1]])
D = np.array([-0.1, 0.02, 0.001, -0.002])
SIZE = (1280, 720)
TURNS = np.array([(1.9, 0.1, -0.2), (1.4, 1.3, -0.9), (0.3, 2.4, -1.7)])
SHIFTS = np.array([(0.1, 1.0, 4.0), (-0.2, 0.9, 3.5), (0.3, 1.1, 3.0)])
POINT = np.array([0.3, -0.2, 1.4])


def pose(index):
    """World to camera, 4 × 4."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(TURNS[index])[0], SHIFTS[index]
    return matrix


def pixel(index, fisheye=False):
    project = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    return project(POINT.reshape(1, 1, 3), TURNS[index], SHIFTS[index], K, D)[0].ravel()


def storage(path, **values):
    """Written by OpenCV itself, in the syntax of the path's suffix."""
    file = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key, value in values.items():
        file.write(key, value)
    file.release()
    return path


def kalibr(folder, imu=False, model="radtan", topics="/lab/{}/image_raw"):
    chain = {}
    for index, name in enumerate(("door", "east", "attic")):
        chain[f"cam{index}"] = entry = {
            "camera_model": "pinhole",
            "intrinsics": [800.0, 810.0, 650.0, 350.0],
            "distortion_model": model,
            "distortion_coeffs": [] if model == "none" else D.tolist(),
            "resolution": list(SIZE),
            "rostopic": topics.format(name),
        }
        if index:
            entry["T_cn_cnm1"] = (pose(index) @ np.linalg.inv(pose(index - 1))).tolist()
        if imu:
            entry["T_cam_imu"] = pose(index).tolist()
    (folder / "camchain.yaml").write_text(yaml.safe_dump(chain, default_flow_style=None))
    return folder / "camchain.yaml"


def stereo(folder, suffix=".yml"):
    between = pose(1) @ np.linalg.inv(pose(0))
    storage(folder / f"extrinsics{suffix}", R=between[:3, :3].copy(), T=between[:3, 3:].copy())
    return storage(folder / f"intrinsics{suffix}", M1=K, D1=D[None], M2=K, D2=D[None])


def easymocap(folder, suffix=".yml"):
    names, lenses, poses = ["01", "2", "left"], {}, {}
    for index, name in enumerate(names):
        lenses |= {f"K_{name}": K, f"dist_{name}": D[None]}
        poses |= {f"R_{name}": TURNS[index, :, None], f"T_{name}": SHIFTS[index, :, None]}
    storage(folder / f"intri{suffix}", names=names, **lenses)
    return storage(folder / f"extri{suffix}", names=names, **poses)


def multiview(folder, suffix=".yaml"):
    return storage(
        folder / f"multiview{suffix}",
        Rs=np.stack([pose(index)[:3, :3] for index in range(3)]),
        distortions=np.concatenate([[*D, 0], D, [*D, 0]]),
        Ks=np.stack([K] * 3),
        Ts=SHIFTS[..., None],
        models=np.array([0, 1, 0], np.int32),
        image_sizes=np.array([SIZE] * 3, np.int32),
        cam_ids=["1", "2", "3"],
    )


def panoptic(folder, count=3):
    cameras = [
        {
            "name": f"00_{index:02}",
            "type": "hd",
            "resolution": SIZE,
            "K": K.tolist(),
            "distCoef": [*D, 0],
            "R": pose(index % 3)[:3, :3].tolist(),
            "t": (100 * SHIFTS[index % 3, :, None]).tolist(),
        }
        for index in range(count)
    ]
    path = folder / "calibration_dance.json"
    path.write_text(json.dumps({"calibDataSource": "test", "cameras": cameras}))
    return path


def anipose(folder):
    tables = (
        f'[cam_{index}]\nname = "{name}"\nsize = {list(SIZE)}\nmatrix = {K.tolist()}\n'
        f"distortions = {D.tolist()}\nrotation = {TURNS[index].tolist()}\n"
        f"translation = {SHIFTS[index].tolist()}\nfisheye = false\n"
        for index, name in enumerate("ABC")
    )
    (folder / "calibration.toml").write_text("\n".join(tables))
    return folder / "calibration.toml"


def camera_info(folder, name="front"):
    document = {
        "image_width": SIZE[0],
        "image_height": SIZE[1],
        "camera_name": "narrow_stereo",
        "camera_matrix": {"rows": 3, "cols": 3, "data": K.ravel().tolist()},
        "distortion_model": "plumb_bob",
        "distortion_coefficients": {"rows": 1, "cols": 5, "data": [*D.tolist(), 0]},
    }
    (folder / f"{name}.yaml").write_text(yaml.safe_dump(document, default_flow_style=None))
    return folder / f"{name}.yaml"


def info_fields(**changes):
    """Those of a `CameraInfo` message."""
    return {
        "width": SIZE[0],
        "height": SIZE[1],
        "distortion_model": "plumb_bob",
        "d": D.tolist(),
        "k": K.ravel().tolist(),
        "r": np.eye(3).ravel().tolist(),
        "p": [700.0, 0, 640, 0, 0, 705, 360, 0, 0, 0, 1, 0],
        "binning_x": 0,
        "binning_y": 0,
        "roi": {"x_offset": 0, "y_offset": 0, "width": 0, "height": 0},
        **changes,
    }


def info_message(**changes):
    return json.loads(
        json.dumps(info_fields(**changes)), object_hook=lambda f: SimpleNamespace(**f)
    )
