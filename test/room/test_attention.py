import csv
import pickle

import numpy as np
import pytest
from room_tools import filmed_party, ring_rig, states

from headwise.evaluation.attention_scores import score_attention
from headwise.formats.attention_files import write_attention
from headwise.room.attention import Attention, group_members, looked_at
from headwise.room.episodes import Episodes
from headwise.room.settings import AttentionSettings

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


def followed(scene, seconds, rate_hz=30, settings=None):
    """The first person's row in each frame."""
    attention, times = Attention(RIG, settings), np.arange(0, seconds, 1 / rate_hz)
    return times, np.array([attention.step(states(t, *scene(t))).rows[0] for t in times])


def test_a_look_is_mutual_only_if_returned():
    rows = settled((1, 0, 0, 0), (2, 2, 0, 180), (3, 2, 2, -90))
    assert rows[["person", "mutual"]].tolist() == [(2, 1), (1, 1), (2, 0)]


def test_a_look_at_the_table_is_not_a_look_at_the_person_behind_it():
    rows = settled((1, 0, 0, 0, -42), (2, 2, 0, 90))
    assert [looked_at(row, RIG) for row in rows] == ["=table", ""]


def test_of_two_people_in_line_the_nearer_is_looked_at():
    assert settled((1, 0, 0, 0), (2, 4, 0, 90), (3, 1.5, 0.08, 90))["person"][0] == 3


@pytest.mark.parametrize("cone", [6, 12, 25])
def test_the_cone_is_about_as_far_as_a_head_may_fall_short(cone):
    def look(short):
        scene = [(1, 0, 1, short), (2, 2, 1, 90)]
        return followed(lambda _: scene, 3, 10, AttentionSettings(gaze_cone=cone))[1]["person"][-1]

    assert (look(0.8 * cone), look(1.4 * cone)) == (2, 0)


def test_a_habit_of_carrying_the_head_low_is_learnt_and_allowed_for():
    def last_look(usual_tilt):
        others = [(2, 2, 1, 90), (3, 0, 3, 90)]
        own = {False: (1, 0, 1, 0, usual_tilt), True: (1, 0, 1, 90, -17)}
        return followed(lambda t: [own[t > 10], *others], 11, 10)[1]["person"][-1]

    assert (last_look(0), last_look(-9)) == (0, 3)


def test_a_head_whose_pan_is_vague_looks_at_nothing():
    table = states(0, (1, 0, 1, 0), (2, 2, 1, 180))
    table.rows["pan_interval"][0] = np.radians(60)
    assert Attention(RIG).step(table).rows["person"].tolist() == [0, 1]


def test_a_look_does_not_flicker_between_neighbours_as_the_pan_jitters():
    rng = np.random.default_rng(0)
    pair = [(2, 3, 1, 90), (3, 2.9, 1.73, 90)]  # 14° apart
    times, rows = followed(lambda _: [(1, 0, 1, rng.normal(3, 3)), *pair], 6)
    assert set(rows["person"][times > 0.5]) == {2}


@pytest.mark.parametrize("rate_hz", [5, 30, 120])
def test_a_look_moves_on_promptly_at_any_rate(rate_hz):
    others = [(2, 2, 1, 90), (3, 0, 3, 90)]
    times, rows = followed(
        lambda t: [(1, 0, 1, np.clip(300 * (t - 1), 0, 90)), *others], 2.5, rate_hz
    )
    assert set(rows["person"][times < 1]) == {2}
    assert set(rows["person"][times > 1.45]) == {3}


def test_a_head_that_follows_a_walker_looks_at_them():
    def scene(t):
        return [(1, 0, 1, np.degrees(np.arctan2(t - 2, 1.5))), (2, 1.5, t - 1, 90)]

    assert set(followed(scene, 4)[1]["person"]) == {2}


def test_others_coming_and_going_disturb_no_look_or_group_and_leave_nothing_behind():
    attention, episodes, sizes = Attention(RIG), Episodes(RIG), []
    for frame in range(400):
        passing = [(300 + 2 * (frame // 10) + k, 3 + k, 4, 180 * k) for k in (0, 1)]
        people = [(1, 0, 1, 0), (2, 1.2, 1, 180), *passing[: frame // 10 % 3]]
        table = attention.step(states(frame / 10, *people[:: (-1) ** frame]))
        episodes.add(table)
        pair = np.sort(table.rows)[:2]
        assert frame < 5 or pair[["person", "group"]].tolist() == [(2, 1), (1, 1)]
        sizes.append(len(pickle.dumps((attention, episodes))))
    assert max(sizes[200:]) < 1.02 * max(sizes[:100])
    assert len(attention.step(states(41)).rows) == 0


def test_a_group_outlasts_a_glance_aside_and_ends_when_somebody_walks_off():
    def scene(t):
        return [(1, 0, 1, 120 * (2 < t < 4)), (2, 1, 1 + max(t - 5, 0), 180)]

    times, rows = followed(scene, 6)
    assert rows["group"][(times > 0.5) & (times < 5)].all()
    assert not rows["group"][times > 5.5].any()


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
    assert float(groups[0]["start"]) == pytest.approx(1.2, abs=0.2)


def test_sweeping_past_somebody_is_no_look(tmp_path):
    assert written(tmp_path, lambda t: [(1, 0, 1, 150 * t - 90), (2, 2, 1, 90)], 1.2) == [[], []]


def test_a_targets_name_stays_text_in_a_spreadsheet(tmp_path):
    looks, _ = written(tmp_path, lambda t: [(1, 0, 0, 0, -42)], 1)
    assert [row["target"] for row in looks] == ["'=table"]


def test_true_poses_tell_a_partys_story():
    party, _, truth = filmed_party()
    assert score_attention(truth, truth, party.moments(), party.rig).look_f1 > 0.8
