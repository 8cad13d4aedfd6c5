import pytest

from headwise.errors import InputError
from headwise.face.keeper import KeeperSettings, ModelKeeper
from headwise.vision.network import WEIGHTS


def test_a_later_run_goes_on_from_the_saved_model(tmp_path):
    path = str(tmp_path / "models" / "mine.npz")
    ModelKeeper(KeeperSettings(features="haar", save_to=path)).save()
    assert ModelKeeper(KeeperSettings(save_to=path)).model.features == "haar"
    assert [entry.name for entry in (tmp_path / "models").iterdir()] == ["mine.npz"]


def test_packaged_models_and_other_files_are_never_replaced(tmp_path):
    (tmp_path / "link.npz").symlink_to(WEIGHTS / "face_haar.npz")
    for path in (WEIGHTS / "face_haar.npz", WEIGHTS / "new.npz", tmp_path / "link.npz"):
        with pytest.raises(InputError, match="among the packaged models"):
            ModelKeeper(KeeperSettings(save_to=str(path)))
    (tmp_path / "notes.txt").write_text("mine")
    for name in ("notes.txt", "notes.txt/model.npz"):
        with pytest.raises(InputError, match=r"notes\.txt"):
            ModelKeeper(KeeperSettings(save_to=str(tmp_path / name)))
    with pytest.raises(InputError, match="set save_to"):
        ModelKeeper(KeeperSettings(features="haar")).save()
