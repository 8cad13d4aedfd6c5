import csv

import numpy as np
import pytest
from room_tools import filmed_party, ring_rig, states

from headwise.evaluation.attention_scores import score_attention
from headwise.formats.attention_files import write_attention
from headwise.room.attention import Attention, group_members, looked_at

RIG = ring_rig(targets={"=table": (1.0, 0.0, 0.7)})


def settled(*people):
    attention = Attention(RIG)
    return [attention.step(states(frame / 30, *people)) for frame in range(60)][-1].rows


def written(folder, scene, seconds):
    attention = Attention(RIG)
    with write_attention(folder, RIG) as write:
        for time in np.arange(0, seconds, 1 / 30):
            write(attention.step(states(time, *scene(time))))
    paths = (folder / "attention.csv", folder / "groups.csv")
    return [list(csv.DictReader(path.read_text().splitlines())) for path in paths]


def test_a_look_is_mutual_only_if_returned():
    rows = settled((1, 0, 0, 0), (2, 2, 0, 180), (3, 2, 2, -90))
    assert rows[["person", "mutual"]].tolist() == [(2, 1), (1, 1), (2, 0)]


def test_a_look_at_the_table_is_not_a_look_at_the_person_behind_it():
    rows = settled((1, 0, 0, 0, -42), (2, 2, 0, 90))
    assert [looked_at(row, RIG) for row in rows] == ["=table", ""]


def test_of_two_people_in_line_the_nearer_is_looked_at():
    assert settled((1, 0, 0, 0), (2, 4, 0, 90), (3, 1.5, 0.08, 90))["person"][0] == 3


def test_groups_are_those_who_face_a_shared_space():
    ring = [
        (i + 1, -0.6 * np.cos(a), -0.6 * np.sin(a), np.degrees(a)) for i, a in enumerate((0, 2, 4))
    ]
    rows = settled(*ring, (4, -1.3, 0, 180), (5, 3, 3, 0), (6, 4.1, 3, 180))
    assert group_members(rows) == [(1, 2, 3), (5, 6)]


def test_episodes_have_their_start_and_end_and_split_where_a_look_is_returned(tmp_path):
    looks, groups = written(
        tmp_path, lambda t: [(1, 0, 1, 0), (2, 1.2, 1, 180 if 1 < t < 4 else 90)], 6
    )
    own = [(float(r["start"]), float(r["end"]), int(r["mutual"])) for r in looks if r["id"] == "1"]
    np.testing.assert_allclose(own, [(0, 1, 0), (1, 4, 1), (4, 6, 0)], atol=0.3)
    assert [row["members"] for row in groups] == ["1 2"]
    assert float(groups[0]["start"]) == pytest.approx(1.5, abs=0.5)


def test_sweeping_past_somebody_is_no_look(tmp_path):
    assert written(tmp_path, lambda t: [(1, 0, 1, 150 * t - 90), (2, 2, 1, 90)], 1.2) == [[], []]


def test_a_targets_name_stays_text_in_a_spreadsheet(tmp_path):
    looks, _ = written(tmp_path, lambda t: [(1, 0, 0, 0, -42)], 1)
    assert [row["target"] for row in looks] == ["'=table"]


def test_true_poses_tell_a_partys_story():
    party, _, truth = filmed_party()
    assert score_attention(truth, truth, party.moments(), party.rig).look_f1 > 0.8
