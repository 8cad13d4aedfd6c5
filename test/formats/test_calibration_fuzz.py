"""Damaged calibrations give a rig or a one-line `InputError`, and nothing else."""

import random
import re
import shutil
from functools import partial
from pathlib import Path

import calibration_samples as samples
import numpy as np
import pytest
import yaml

from headwise.errors import InputError
from headwise.formats.calibration import read_rig, rig_text
from headwise.room.levelling import level_rig

ROUNDS = 40
TOKEN = re.compile(r"[\w.+-]+|\[[^\[\]]*\]")
ODDITIES = [
    *("", "0", "-1", "1e308", "1e-308", "9" * 400, "1e11", "nan", ".inf", "inf", "null", "true"),
    *("[]", "{}", "[[]]", "[1, [2]]", "{a: 1}", "{a = 1}", '"a\\nb"', '"\\ud800"', '"\\0"', "*a"),
    *("&a [*a]", "!!python/name:os.getcwd", "? [a]", "<_/>", "<a>1</a>", "1,5", "\t", "é", "\0"),
    *("2020-01-01", "auto", "cam0", "names", "cameras", "lens", "up"),
]


def own_rig(folder):
    path = Path(shutil.copy(Path(__file__).parents[2] / "config" / "rig.yaml", folder))
    path.write_text(rig_text(level_rig(read_rig(path), up="0,0.1,1")))
    return path


def echoed_info(folder):
    (folder / "info.yaml").write_text(yaml.safe_dump(samples.info_fields()))
    return folder / "info.yaml"


WRITERS = {
    "rig": own_rig,
    "echo": echoed_info,
    "kalibr": partial(samples.kalibr, imu=True),
    "stereo": samples.stereo,
    "easymocap": partial(samples.easymocap, suffix=".xml"),
    "multiview": partial(samples.multiview, suffix=".xml"),
    "panoptic": samples.panoptic,
    "anipose": samples.anipose,
    "camera_info": samples.camera_info,
}


def damaged(text, rng):
    for _ in range(rng.randint(1, 2)):
        spans = [token.span() for token in TOKEN.finditer(text)]
        start, end = rng.choice(spans)
        other = text[slice(*rng.choice(spans))]
        new = rng.choice([rng.choice(ODDITIES), rng.choice(ODDITIES), other])
        text = text[:start] + new + text[end:]
    return text[: rng.randrange(len(text))] if rng.random() < 0.1 else text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dialect", WRITERS)
def test_damage_never_crashes_a_reader(tmp_path, dialect):
    path, rng = WRITERS[dialect](tmp_path), random.Random(dialect)
    text, faults = path.read_text("utf-8"), []
    for _ in range(ROUNDS):
        path.write_text(damaged(text, rng), "utf-8")
        try:
            rig = level_rig(read_rig(path))
        except InputError as error:
            faults.append(str(error))
        else:
            assert all(np.isfinite(camera.packed).all() for camera in rig.cameras)
    assert faults
    assert all(len(fault.splitlines()) == 1 and fault.encode() for fault in faults)
