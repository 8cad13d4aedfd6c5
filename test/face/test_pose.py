import numpy as np
import pytest
from face_scenes import LENS, camera_before, frame, picture, standing

from headwise.errors import InputError
from headwise.face import model as model_module
from headwise.face.model import FaceModel
from headwise.face.pose import FacePose
from headwise.face.settings import FEATURES, FaceTrackerSettings
from headwise.face.tables import FACE_LABEL
from headwise.face.tracker import FaceTracker
from headwise.model_file import read_model, write_model
from headwise.records import Table

STEP_NS = 33_000_000


def scores_of(features, pan_deg=25):
    tracker = FaceTracker(LENS, FaceTrackerSettings(features))
    return tracker.step(frame(picture(camera_before(), standing(pan_deg)))).rows


@pytest.fixture(scope="module", params=FEATURES)
def case(request):
    return request.param, scores_of(request.param)


def labels(stamp_ns, *rows):
    return Table(stamp_ns, np.array(list(rows), FACE_LABEL))


def test_a_mirror_image_has_the_opposite_yaw(case):
    features, scores = case
    mirror = scores.copy()
    mirror["Sr"], mirror["Sl"], mirror["network_yaw"] = (
        scores["Sl"],
        scores["Sr"],
        -scores["network_yaw"],
    )
    (plain, mirrored), _ = FaceModel.packaged(features).predict(np.concatenate([scores, mirror]))
    assert mirrored == pytest.approx(plain * (-1, 1, 1))


def test_labels_correct_the_model_and_survive_saving(case, tmp_path):
    features, scores = case
    pose = FacePose(FaceModel.packaged(features))
    (before,) = pose.step(Table(0, scores)).rows
    yaw, distance = before["yaw"] + 0.3, before["distance"] * 1.3
    for n in range(1, 300):
        pose.step(Table(n * STEP_NS, scores))
        assert pose.learn(labels(n * STEP_NS, (1, yaw, distance, 0))) == 1
    pose.model.save(tmp_path / "model.npz")
    (after,) = FacePose(FaceModel.load(tmp_path / "model.npz")).step(Table(0, scores)).rows
    assert after["yaw"] == pytest.approx(yaw, abs=0.1)
    assert after["distance"] == pytest.approx(distance, rel=0.08)


@pytest.mark.parametrize(
    "bad", [(np.nan, 2, 0), (30, 2, 0), (0, 0, 0), (0, np.inf, 0), (0, 1500, 0), (0, 2, np.nan)]
)
def test_one_bad_label_leaves_the_model_as_it_was(case, bad):
    features, scores = case
    pose = FacePose(FaceModel.packaged(features))
    before = pose.step(Table(0, scores)).rows
    with pytest.raises(InputError, match="a label's"):
        pose.learn(labels(0, (1, 1.0, 3.0, 0), (1, *bad)))
    assert pose.step(Table(0, scores)).rows.tobytes() == before.tobytes()


def test_labels_are_matched_by_stamp_and_id(case):
    features, scores = case
    pose = FacePose(FaceModel.packaged(features))
    for second in range(10):
        pose.step(Table(second * 10**9, scores))
    good = (1, 0.4, 1.5, 0)
    assert pose.learn(labels(8 * 10**9, good, (2, 0.4, 1.5, 0))) == 1
    assert pose.learn(Table(8 * 10**9, labels(0, good).rows[["id", "yaw", "distance"]])) == 1
    assert pose.learn(labels(85 * 10**8, good)) == 0  # between frames
    assert pose.learn(labels(0, good)) == 0  # forgotten
    assert pose.learn(labels(10 * 10**9, good)) == 0  # ahead of its frame
    pose.step(Table(10 * 10**9, scores))
    assert pose.labels_learnt == 3
    with pytest.raises(InputError, match="no distance"):
        pose.learn(Table(0, labels(0, good).rows[["id", "yaw"]]))


def test_smoothing_steadies_noise_and_follows_a_jump():
    scores, rng = scores_of("descriptor"), np.random.default_rng(0)
    scores["network_spread"] = scores["joint_spread"] = 0.2
    pose, yaws = FacePose(FaceModel.packaged()), []
    for n, yaw in enumerate([*rng.normal(0, 0.08, 100), 1.2]):
        scores["age"], scores["network_yaw"] = n / 30, yaw
        yaws.append(pose.step(Table(n * STEP_NS, scores)).rows["yaw"][0])
    assert np.std(yaws[:-1]) < 0.065
    assert yaws[-1] > 1.0


def test_scores_of_other_features_are_refused(case):
    features, scores = case
    (other,) = set(FEATURES) - {features}
    with pytest.raises(InputError, match=f"needs {other} scores"):
        FacePose(FaceModel.packaged(other)).step(Table(0, scores))


def test_only_the_descriptor_model_refuses_other_weights(monkeypatch):
    monkeypatch.setattr(model_module, "describer_fingerprint", lambda: "newer")
    FaceModel.packaged("haar")
    with pytest.raises(InputError, match=r"newer are installed.*headwise train face"):
        FaceModel.packaged("descriptor")


def test_a_damaged_model_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    FaceModel.packaged().save(path)
    header, arrays = read_model(path, "face")
    write_model(path, "face", {**header, "features": "haar"}, arrays)
    with pytest.raises(InputError, match="damaged"):
        FaceModel.load(path)
