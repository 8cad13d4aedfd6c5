import csv
import sys

import cv2
import pytest
from shared_data import real_data

from headwise.cli.main import main


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["experiment", *map(str, arguments)])
    return stop.value.code


def read(path):
    with path.open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def assert_has_figures(folder, count):
    pictures = [cv2.imread(str(path)) for path in folder.glob("*.png")]
    assert len(pictures) == count
    assert all(picture.std() > 10 for picture in pictures)


def test_room_experiment(tmp_path):
    assert run("room", "--quick", "--out", tmp_path) == 0

    rows = read(tmp_path / "accuracy.csv")
    accuracy = {(r["method"], r["features"], int(r["views"])): float(r["accuracy"]) for r in rows}
    assert len(accuracy) == 18
    assert min(accuracy.values()) > 1 / 8
    assert accuracy["FEGA-MTL", "hog", 4] > accuracy["FEGA-MTL", "hog", 1]
    assert accuracy["FEGA-MTL", "hog", 4] > accuracy["One SVM per region", "hog", 4]
    assert accuracy["FEGA-MTL", "descriptor", 4] > 0.8
    assert len(read(tmp_path / "quadrants.csv")) == 16
    assert_has_figures(tmp_path, 4)


def test_face_experiment_repeats_exactly(tmp_path):
    first, second, pictures = tmp_path / "first", tmp_path / "second", real_data("pointing04")
    for out in (first, second):
        assert run("face", "--quick", "--pointing04", pictures, "--out", out) == 0

    assert all(path.read_text() == (second / path.name).read_text() for path in first.glob("*.csv"))
    rows = read(first / "learning.csv")
    error = {r["inputs"]: float(r["error_deg"]) for r in rows if r["regressor"] == "LWPR"}
    assert error["descriptor"] < error["haar"] < 25  # always answering 0° would give 48°
    assert_has_figures(first, 4)


def test_earlier_results_are_kept(tmp_path, capsys):
    (tmp_path / "accuracy.csv").write_text("mine")
    assert run("room", "--out", tmp_path) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("index", "complaint"),
    [(None, "has no boxes.csv"), ("file,person,series,tilt,pan,cx,cy\n", "lacks people")],
)
def test_a_wrong_folder_is_named_and_nothing_is_written(tmp_path, capsys, index, complaint):
    if index:
        (tmp_path / "boxes.csv").write_text(index)
    assert run("face", "--pointing04", tmp_path, "--out", tmp_path / "out") == 1
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_missing_library_is_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert run("room", "--out", tmp_path) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "need matplotlib" in line
    assert ".[experiments]" in line
