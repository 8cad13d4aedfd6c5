"""Whatever is done to a table or a model file, it is read or refused in one line."""

import csv
import io
import random
import zipfile

import numpy as np
import pytest

from headwise.errors import InputError
from headwise.formats.columns import Column, Count
from headwise.formats.csv_file import read_csv, write_csv
from headwise.formats.faces import read_faces
from headwise.formats.swarm_table import read_swarm
from headwise.formats.tables import read_heads
from headwise.model_file import read_model, write_model

TABLES = {
    read_heads: b"time,id,x,y,z,pan_deg,pan_class\n0.5,7,1.25,-2,1.6,270,6\n0.7,8,0,0,1.7,44,1\n",
    read_faces: b"source,time,u,v,width,yaw_deg,distance_m\na,0.5,7,1.25,20,-30,2\nb,1,2,3,4,5,6\n",
    read_swarm: b"time,drone,angle_deg,range_m,height_m,best\n0.5,a,30,2,0.5,1\n1,b,-2,3,0,0\n",
}
PIECES = [bytes([byte]) for byte in b',;"\t\r\n\0-.e9\xff']
PIECES += [b"nan", b"1e999999999", b"1e-999999999", b"9" * 30, b"\xff\xfe", b"sNaN", b"1_0"]


def outcomes(read, path, versions):
    """How many versions of a file were read, and how many refused."""
    read_count = refused = 0
    for data in versions:
        path.write_bytes(data)
        try:
            read(path)
            read_count += 1
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    return read_count, refused


def spliced(data, rng, pieces):
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(data))
        data = data[:place] + rng.choice(pieces) + data[place + rng.randrange(3) :]
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("read", TABLES)
def test_any_table_is_read_or_refused(tmp_path, read):
    rng = random.Random(0)
    versions = (spliced(TABLES[read], rng, PIECES) for _ in range(300))
    assert min(outcomes(read, tmp_path / "labels.csv", versions)) > 5


@pytest.mark.parametrize("name", ["Total", ""])
def test_a_row_of_sums_is_not_taken_for_a_drone(tmp_path, name):
    (tmp_path / "truth.csv").write_bytes(TABLES[read_swarm] + f"1.5,{name},28,5,0.5,1\n".encode())
    with pytest.raises(InputError, match=f"line 4: drone is '{name}'"):
        read_swarm(tmp_path / "truth.csv")


def test_any_name_reads_back_and_is_no_formula(tmp_path):
    rng, columns = random.Random(0), (Count("id"), Column("name"))
    names = ["".join(rng.choices("=+-@'\",;\t\r\n aü1", k=rng.randint(1, 5))) for _ in range(500)]
    names = list(filter(str.strip, names))
    with write_csv(tmp_path / "out.csv", columns) as writer:
        writer.write({"id": 1, "name": names})
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as stream:
        cells = [row["name"] for row in csv.DictReader(stream)]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    found = read_csv(tmp_path / "out.csv", columns)["name"].tolist()
    assert [name.split() for name in found] == [name.split() for name in names]


def test_any_model_file_is_read_or_refused(tmp_path):
    rng, path = random.Random(0), tmp_path / "model.npz"
    write_model(path, "pan", {"size": [1, 2]}, {"weights": np.arange(6.0)})
    sound, any_byte = path.read_bytes(), [bytes([byte]) for byte in range(256)]
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def overwritten(data):
        place = rng.randrange(len(data))
        return data[:place] + rng.choice(any_byte) + data[place + 1 :]

    def repacked(name, data):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for member, content in (members | {name: data}).items():
                archive.writestr(member, content)
        return packed.getvalue()

    def header(text):
        np.save(saved := io.BytesIO(), np.frombuffer(text, np.uint8))
        return repacked("header.json.npy", saved.getvalue())

    versions = [overwritten(sound) for _ in range(400)]
    versions += [repacked(n, spliced(data, rng, PIECES)) for n, data in 150 * [*members.items()]]
    versions += [
        repacked("weights.npy", members["weights.npy"].replace(b"(6,)", b"(%d,)" % 10**13))
    ]
    versions += map(header, (b"[]", b"3", b"[" * 10**5, b'{"kind": "pan", "format_version": null}'))
    versions += [header(b'{"kind": "a\\nb", "format_version": 1}')]
    assert min(outcomes(lambda path: read_model(path, "pan"), path, versions)) > 10
