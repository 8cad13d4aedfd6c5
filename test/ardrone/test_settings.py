"""Only settings are built here; no socket is opened."""

import numpy as np
import pytest
import yaml
from shared_data import real_data

from headwise.ardrone.calibration import FRONT_DISTORTION, front_camera_matrix
from headwise.ardrone.emulator.settings import EmulatorSettings
from headwise.ardrone.settings import DroneSettings
from headwise.errors import InputError


def test_there_is_no_default_drone():
    with pytest.raises(InputError, match="no default"):
        DroneSettings()


@pytest.mark.parametrize("address", ["drone", "0.0.0.0", "224.0.0.1", "255.255.255.255"])
def test_drone_address_names_one_host(address):
    with pytest.raises(InputError, match=address):
        DroneSettings(address)


@pytest.mark.parametrize("address", ["", "0.0.0.0", "192.0.2.1", "localhost", "::"])
def test_emulator_refuses_all_but_loopback(address):
    with pytest.raises(InputError, match="address is"):
        EmulatorSettings(address)


def test_typical_camera_matches_its_source_and_scales():
    source = yaml.safe_load((real_data("ardrone2") / "ardrone_front.yaml").read_text())
    matrix = np.reshape(source["camera_matrix"]["data"], (3, 3))
    assert front_camera_matrix(640, 360) == pytest.approx(matrix, abs=0.05)
    assert front_camera_matrix(1280, 720) == pytest.approx(matrix * [[2], [2], [1]], abs=0.1)
    assert pytest.approx(source["distortion_coefficients"]["data"], abs=1e-4) == FRONT_DISTORTION
