"""Scraps of results and truth give a report or a message, never a crash or a stray warning."""

import numpy as np
import pytest
from report_tools import save, scored

from headwise.errors import InputError

TABLES = {
    "heads.csv": ("time", "id", "x", "y", "z", "pan_deg", "confidence"),
    "faces.csv": ("source", "time", "id", "u", "v", "width", "yaw_deg", "distance_m"),
    "swarm.csv": ("time", "drone", "angle_deg", "range_m", "height_m"),
}
LOOKS = ("start", "end", "id", "target")


def scraps(rng, path, header):
    def cell(name):
        if name in ("time", "start", "end"):
            return rng.choice([0, 0, 0.033, 0.1, 0.2, 5])
        if name in ("id", "source", "drone", "target"):
            return rng.choice(["1", "2", "b"])
        return rng.choice(["0", "0.1", "0.1", "0.1", "-0.1", "1e11", ""])

    kept = [name for name in header if header == LOOKS or rng.random() < 0.95]
    return save(path, kept, [list(map(cell, kept)) for _ in range(rng.integers(5))])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TABLES)
def test_scraps(tmp_path, name):
    reports = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        run, other = (scraps(rng, tmp_path / n / name, TABLES[name]).parent for n in "ab")
        scraps(rng, run / "attention.csv", LOOKS)
        scraps(rng, tmp_path / "t_attention.csv", LOOKS)
        truth = scraps(rng, tmp_path / "t.csv", TABLES[name])
        try:
            scored(run, truth if seed % 4 else None, compare=None if seed % 3 else other)
        except InputError:
            continue
        reports += 1
        assert (run / "report.html").stat().st_size < 100_000
        assert (
            "nan"
            not in (run / "report.html").read_text().partition("<main>")[2].split("<script>")[0]
        )
    assert reports > 10
