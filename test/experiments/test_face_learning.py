from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from headwise.errors import InputError
from headwise.experiments.face.faces import Faces
from headwise.experiments.face.learner import Learner
from headwise.experiments.face.protocol import QUICK, measure, with_outliers
from headwise.experiments.face.regressors import BATCH_SVR, LWPR, ONLINE_RIDGE
from headwise.experiments.sheets import column, where
from headwise.face.tables import FACE_SCORE
from headwise.progress import silent


def haar_faces(count, seed=0):
    """Noiseless counts that follow yaw as the cascades' do; windows are 0.25 m wide."""
    rng = np.random.default_rng(seed)
    yaws, distances = np.radians(15 * rng.integers(-6, 7, count)), rng.uniform(0.8, 5.2, count)
    scores = np.zeros(count, FACE_SCORE)
    for name, peak in (("Sc", 0), ("Sr", -1), ("Sl", 1)):
        scores[name] = 40 * np.exp(-4 * (yaws - peak) ** 2)
    scores["d"] = (0.25 / distances) ** 2
    return Faces(scores, np.ones(count, bool), yaws, distances, rng.integers(1, 12, count))


@pytest.mark.parametrize("offset", [0.0, 2.0])
def test_online_ridge_ends_at_the_batch_solution(offset):
    rng = np.random.default_rng(0)
    inputs, queries = rng.normal(size=(2, 60, 4))
    inputs -= inputs.mean(axis=0)
    outputs = inputs @ [1, -2, 0, 0.5] + offset + rng.normal(size=60)
    predict = ONLINE_RIDGE.fit(inputs, outputs, {"ridge": 3.0})
    np.testing.assert_allclose(
        predict(queries), Ridge(3.0).fit(inputs, outputs).predict(queries), atol=1e-5
    )


@pytest.mark.parametrize("regressor", [LWPR, BATCH_SVR], ids=lambda regressor: regressor.name)
def test_faces_turned_one_way_teach_the_other_way_too(regressor):
    pool, test = haar_faces(400), haar_faces(100, seed=1)
    learner, rightward = Learner(regressor, "haar", pool, "yaw"), pool[pool.yaws >= 0]
    parameters = learner.tuned(rightward, pool[pool.yaws >= 0], reach=3)
    assert np.degrees(learner.errors(rightward, test[test.yaws < 0], parameters).mean()) < 4


def test_distance_is_learnt_as_a_correction_to_the_window_size():
    pool = haar_faces(300)
    learner = Learner(ONLINE_RIDGE, "haar", pool, "log_distance")
    assert learner.errors(pool, haar_faces(50, seed=1), {"ridge": 1.0}).max() < 1e-3


def test_outliers_replace_exactly_their_share_of_a_copy():
    faces = haar_faces(200)
    spoilt = with_outliers(faces, 30, np.random.default_rng(0))
    assert np.sum(spoilt.yaws != faces.yaws) == 60
    assert np.abs(spoilt.yaws).max() <= np.pi / 2


def test_no_person_is_in_two_parts_and_the_held_out_ones_are_tested():
    training, validation, test = (set(part.people) for part in haar_faces(300).split())
    assert test == {3, 7, 10}
    assert sorted([*training, *validation, *test]) == list(range(1, 12))


def test_lost_faces_count_against_accuracy_but_have_no_error():
    faces = haar_faces(600)
    faces = replace(faces, is_found=faces.yaws < np.radians(80))
    sheet = measure({"haar": faces}, replace(QUICK, training=(200,)), 0, silent)["by_angle"]
    (lost,), (frontal,) = where(sheet, yaw_deg=90), where(sheet, yaw_deg=0)
    assert (lost["found"], lost["accuracy"], np.isnan(lost["error_deg"])) == (0, 0, True)
    assert (frontal["found"], frontal["accuracy"]) == (1, 1)
    assert column(sheet, "shots").sum() == np.isin(faces.people, (3, 7, 10)).sum()


def test_too_few_faces_are_refused():
    with pytest.raises(
        InputError, match=r"haar scores found \d+ training faces, and 40 are needed"
    ):
        measure({"haar": haar_faces(30)}, QUICK, 0, silent)
