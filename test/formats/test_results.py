from pathlib import Path

import pytest

from headwise.errors import InputError
from headwise.formats.results import result_folder


def save(folder, text, overwrite=False):
    with result_folder(folder, ["truth.csv", "bag"], overwrite) as drafts:
        (drafts / "truth.csv").write_text(text)
        (drafts / "bag").mkdir()
        (drafts / "bag" / "metadata.yaml").write_text(text)


def test_results_are_replaced_only_on_request(tmp_path):
    save(tmp_path, "first")
    with pytest.raises(InputError, match=r"truth.csv exists; add --overwrite"):
        save(tmp_path, "second")
    assert (tmp_path / "truth.csv").read_text() == "first"
    save(tmp_path, "third", overwrite=True)
    assert (tmp_path / "bag" / "metadata.yaml").read_text() == "third"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bag", "truth.csv"]


def test_a_users_own_folder_is_never_replaced(tmp_path):
    (tmp_path / "bag").mkdir()
    with pytest.raises(InputError, match="in the way"):
        save(tmp_path, "text", overwrite=True)


def test_a_file_cannot_hold_results(tmp_path):
    (tmp_path / "out").write_text("")
    with pytest.raises(InputError, match="it is a file"):
        save(tmp_path / "out", "text")


def test_a_failure_leaves_nothing(tmp_path):
    out = tmp_path / "new" / "out"
    with pytest.raises(KeyboardInterrupt), result_folder(out, ["a.csv"], False) as drafts:
        (drafts / "a.csv").write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_an_interruption_while_saving_still_saves_all(tmp_path, monkeypatch):
    replace = Path.replace

    def interrupted(draft, target):
        monkeypatch.undo()
        replace(draft, target)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path, "text")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bag", "truth.csv"]
