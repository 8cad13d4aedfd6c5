import csv

import numpy as np
import pytest

from headwise.errors import InputError
from headwise.formats.columns import Column, Count, Time
from headwise.formats.csv_file import read_csv, write_csv
from headwise.formats.tables import HEAD_COLUMNS, read_heads, write_tables
from headwise.records import Table
from headwise.room.tables import HEAD_STATE

LABELS = "time,id,x,y,z,pan_deg\n0.5,7,1.25,-2,1.6,270\n0.25,7,1,-2,1.6,10\n0.5,8,0,0,1.7,44\n"


def read(folder, text):
    (folder / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_heads(folder / "labels.csv")


def test_heads_are_written_in_degrees_with_exact_stamps(tmp_path):
    rows = np.zeros(2, HEAD_STATE)
    rows[0] = (3, 1.5, -1e-6, 1.7, np.pi / 2, -np.pi / 18, 2, 0.9, np.pi / 12, 4)
    rows[1] = (4, 0, 0, 1, -np.pi + 1e-6, np.nan, 4, 0.5, np.pi, 1)
    stamp_ns = 1_700_000_000_123_456_789
    with write_tables(tmp_path / "heads.csv", HEAD_COLUMNS) as writer:
        writer.write(Table(0, rows[:0]))
        writer.write(Table(stamp_ns, rows))
    assert (tmp_path / "heads.csv").read_text().splitlines() == [
        "time,id,x,y,z,pan_deg,pan_class,confidence,tilt_deg,pan_interval_deg,views",
        "1700000000.123456789,3,1.5000,0.0000,1.7000,90.00,2,0.900,-10.00,15.00,4",
        "1700000000.123456789,4,0.0000,0.0000,1.0000,180.00,4,0.500,,180.00,1",
    ]
    (table,) = read_heads(tmp_path / "heads.csv")
    assert table.stamp_ns == stamp_ns
    np.testing.assert_allclose(table.rows[0].tolist(), rows[0].tolist(), atol=1e-4)


def test_labels_need_only_time_id_position_and_pan(tmp_path):
    early, late = read(tmp_path, LABELS)
    assert (early.time, late.time) == (0.25, 0.5)
    assert late.rows[["id", "x", "pan_class"]].tolist() == [(7, 1.25, 6), (8, 0, 1)]
    assert late.rows["pan"][0] == pytest.approx(-np.pi / 2)
    assert np.isnan(late.rows["tilt"]).all()
    assert read(tmp_path, "time,id,x,y,z,pan_deg\n") == []


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + LABELS.replace("\n", "\r\n"),
        LABELS.replace("\n", "\r"),
        LABELS.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        LABELS.upper().replace("PAN_DEG", "Pan Deg"),
        LABELS.replace(",", ";").replace(".", ","),
        LABELS.replace(",", "\t"),
        LABELS.replace(",", ", "),
        'Lab "B", Tuesday\n\n' + LABELS.replace("\n", "\n,,,,,\n\n"),
        "sep=;\n" + LABELS.replace(",", ";"),
        LABELS.replace("\n", ",note\n"),
        LABELS.replace(",7,", ",7.0,").replace("-", "−"),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, text):
    def content(tables):
        return [(table.stamp_ns, table.rows.tobytes()) for table in tables]

    assert content(read(tmp_path, text)) == content(read(tmp_path, LABELS))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column time, id"),
        (LABELS.replace("pan_deg", "pan"), "no column pan_deg;"),
        (LABELS.replace("pan_deg", "pan_deg,X"), "line 1: the column x repeats"),
        ("title\n" + LABELS.replace("1.25", "left"), "line 3: x is 'left'"),
        (LABELS.replace("1.25", ""), "line 2: x is ''"),
        (LABELS.replace("1.25", "inf"), "finite"),
        (LABELS.replace(",8,", ",Ann,"), "id is 'Ann'; give a whole number"),
        (LABELS.replace("0.25", "1700000000123456789"), "time in seconds"),
        (LABELS.replace("0.25", "nan"), "time in seconds"),
        (LABELS.replace(".", ","), "line 2: the row has 9 cell"),
        (LABELS[:-8], "line 4: the row has 4 cell"),
        (LABELS.replace("0.25", '"1,234"'), "line 3: time is '1,234'.*thousands"),
        (LABELS.replace(",8,", ",7,"), "id 7 more than once at time 0.5"),
        (LABELS.replace("270", '"270'), "not valid CSV"),
        (("Tür\n" + LABELS).encode("cp1252"), "save it as CSV UTF-8"),
    ],
)
def test_faults_name_their_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_names_stay_text_in_spreadsheets_and_read_back(tmp_path):
    columns = (Time("start"), Column("target"), Count("mutual"))
    names = ["=1+1", "-door", "@home", "'tis", 'the "big", screen', "Tür"]
    with write_csv(tmp_path / "out.csv", columns) as writer:
        writer.write({"start": 5, "target": names, "mutual": True})
    with (tmp_path / "out.csv").open(encoding="utf-8") as stream:
        assert not any(row["target"][0] in "=+-@" for row in csv.DictReader(stream))
    assert read_csv(tmp_path / "out.csv", columns)["target"].tolist() == names
