import codecs
import json

import numpy as np
import pytest
from report_tools import HEADS, room, save, scored, ticks, walker

from headwise.cli.main import main
from headwise.errors import InputError
from headwise.evaluation.room_scores import score_room
from headwise.formats.run_file import Run, write_run
from headwise.formats.tables import read_heads

LOOKS = ("start", "end", "id", "target", "mutual")


@pytest.fixture
def run(tmp_path):
    """One track at 30 Hz, 10 cm and 10° from the walker."""
    return room(tmp_path / "run", walker(7, ticks(30), y=0.1, pan_off=10))


def truth_of(folder, rows, header=HEADS, **dialect):
    return save(folder.parent / "truth.csv", header, rows, **dialect)


@pytest.mark.parametrize("rate_hz", [7, 30, 120])
def test_truth_at_any_rate_is_interpolated_through_the_wrap(run, rate_hz):
    metrics = scored(run, truth_of(run, walker("Ann", ticks(rate_hz))))
    assert (metrics["tracking"]["mota"], metrics["tracking"]["truths"]) == (1, 61)
    assert metrics["tracking"]["mean_error_m"] == pytest.approx(0.1, abs=1e-4)
    assert metrics["pan"]["mean_error_deg"] == pytest.approx(10, abs=1e-3)


def test_a_gap_in_the_truth_is_not_bridged(run):
    times = [t for t in ticks(120) if not 0.5 < t < 1.5]
    tracking = scored(run, truth_of(run, walker("Ann", times)))["tracking"]
    assert (tracking["truths"], tracking["false_positives"]) == (32, 29)


def test_sparse_labels_are_scored_where_they_are(run):
    tracking = scored(run, truth_of(run, walker("Ann", [0, 1, 2])))["tracking"]
    assert (tracking["truths"], tracking["false_positives"], tracking["mota"]) == (3, 0, 1)


def test_frames_with_no_rows_count_as_misses(tmp_path):
    run = room(tmp_path / "run", walker(1, [t for t in ticks(30) if 0.49 < t < 1.01 or t > 1.49]))
    metrics = scored(run, truth_of(run, walker("Ann", ticks(120))))
    assert (metrics["tracking"]["truths"], metrics["tracking"]["misses"]) == (61, 15 + 14)
    assert (metrics["timing"]["gaps"], metrics["timing"]["longest_step_s"]) == (1, 0.5)


def test_the_runs_own_files_say_which_frames_there_were(tmp_path):
    """Of frames from 0.5 to 1.5 s, only the later half have the walker."""
    run = room(tmp_path / "run", walker(1, ticks(10, 1.5, start=1.1)))
    truth = truth_of(run, walker("Ann", ticks(50)))
    write_run(run, Run("room", start=0.5, end=1.5, skipped={"a": 2}))
    assert scored(run, truth)["tracking"]["misses"] == 6
    timed = [(time, 10 + 10 * (time > 1)) for time in (0.5, 0.9, 1, 1.1, 1.2, 1.3, 1.4, 1.5)]
    save(run / "timing.csv", ("time", "processing_ms"), timed)
    metrics = scored(run, truth)
    assert metrics["tracking"]["misses"] == 3
    names = ("frames", "rate_hz", "gaps", "skipped", "mean_processing_ms")
    assert [metrics["timing"][name] for name in names] == [8, 7, 1, 2, 16.25]


def test_an_empty_result_misses_everybody(tmp_path):
    run = room(tmp_path / "run", [])
    assert scored(run)["tracking"]["tracks"] == 0
    tracking = scored(run, truth_of(run, walker("Ann", ticks(30))))["tracking"]
    assert (tracking["mota"], tracking["misses"], tracking["mean_error_m"]) == (0, 61, None)


def test_another_clock_is_refused_with_the_offset_that_mends_it(run):
    truth = truth_of(run, walker("Ann", ticks(30), start_s=1_700_000_000))
    with pytest.raises(InputError, match=r"do not overlap.*-1700000000\.000"):
        scored(run, truth)
    assert not list(run.glob("*.json"))
    assert scored(run, truth, time_offset_s=-1_700_000_000)["tracking"]["mota"] == 1


def test_truth_as_a_spreadsheet_saves_it_gives_the_same_metrics(run):
    rows = walker("Zoë K", ticks(30))
    clean = scored(run, truth_of(run, rows))
    untidy = [[str(cell).replace(".", ",") for cell in row[::-1]] + ["ok"] for row in rows[::-1]]
    header = ("Pan deg", "Z", "Y", "X", "ID", "Time", "Notes")
    path = truth_of(run, [*untidy, ["", "", "", "", "Bob", "1", "lost"]], header, delimiter=";")
    path.write_bytes(codecs.BOM_UTF8 + b"time\r\n\r\n" + path.read_bytes())
    assert scored(run, path) == clean


def test_truth_needs_only_time_x_and_y(run, caplog):
    rows = [(time, x, y) for time, _, x, y, *_ in walker("", ticks(30))]
    metrics = scored(run, truth_of(run, rows, ("time", "x", "y")))
    assert (metrics["tracking"]["mean_error_m"], metrics["pan"]["accuracy"]) == (0.1, None)
    assert "lacks z" in caplog.text and "pan is not scored" in caplog.text


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (("time", "x", "y"), [(0, 1, 1), (0, 2, 2)], "several rows with no id"),
        (("time", "east", "y"), [(0, 1, 1)], "no values of x"),
        (("frame", "x", "y"), [(0, 1, 1)], "no column time"),
        (("time", "x", "y", "pan_class"), [(0, 1, 1, 8)], "give 0 to 7"),
        (HEADS, [], "holds no truth"),
        (HEADS, walker(1, [0, 0.03, 0.06]) + walker(1, [0, 0.03], start_s=2e9), "hours"),
    ],
)
def test_unusable_truth_is_named(run, header, rows, cause):
    with pytest.raises(InputError, match=cause):
        scored(run, truth_of(run, rows, header))


@pytest.mark.parametrize("seed", range(3))
def test_metrics_from_files_agree_with_motmetrics(tmp_path, seed):
    motmetrics = pytest.importorskip("motmetrics")
    rng, reference = np.random.default_rng(seed), motmetrics.MOTAccumulator(auto_id=True)
    points, ids, true, found = rng.uniform(0, 1.5, (5, 3)), np.arange(5), [], []
    for moment in range(60):
        points = (points + rng.normal(0, 0.04, (5, 3))).round(4)
        ids[rng.integers(5)] += 10 * (rng.random() < 0.15)
        is_seen = (rng.random(5) < 0.85) & (moment % 20 != 9)
        seen = (points + rng.normal(0, 0.12, (5, 3))).round(4)[is_seen]
        true += [(moment / 10, i, *p, 0) for i, p in enumerate(points)]
        found += [(moment / 10, i, *p, 20) for i, p in zip(ids[is_seen], seen, strict=True)]
        distances = np.linalg.norm(points[:, None] - seen[None], axis=-1)
        reference.update(range(5), ids[is_seen], np.where(distances <= 0.3, distances, np.nan))
    run = room(tmp_path / "run", found)
    metrics = scored(run, truth := truth_of(run, true))
    names = ["mota", "idf1", "num_misses", "num_false_positives", "num_switches", "motp"]
    expected = motmetrics.metrics.create().compute(reference, metrics=names).iloc[0].tolist()
    ours = ["mota", "idf1", "misses", "false_positives", "switches", "mean_error_m"]
    assert [metrics["tracking"][name] for name in ours] == pytest.approx(expected, abs=1e-6)
    benchmarked = score_room(read_heads(run / "heads.csv"), read_heads(truth))
    assert benchmarked.mota == pytest.approx(expected[0])


def test_looks_are_scored_through_the_pairing_of_tracks(tmp_path):
    times = ticks(10, 0.9)
    run = room(tmp_path / "run", walker(2, times) + walker(1, times, y=2))
    save(run / "attention.csv", LOOKS, [(0, 0.4, 2, 1, 0), (0, 0.9, 1, "door", 0)])
    truth = truth_of(run, walker("1", times) + walker("Bob", times, y=2))
    true_looks = [(0, 0.9, "1", "Bob"), (0, 0.1, "Bob", "door"), (0.6, 0.7, "Bob", "1")]
    save(tmp_path / "truth_attention.csv", LOOKS[:4], true_looks)
    attention = scored(run, truth)["attention"]
    expected = (5 + 2) / 15, (5 + 2) / 14, 15 / 20
    assert [attention[n] for n in ("precision", "recall", "looking")] == pytest.approx(
        expected, 1e-5
    )


def test_identical_inputs_give_identical_files_wherever_they_are(tmp_path):
    runs = [room(tmp_path / home / "run", walker(7, ticks(30), y=0.1)) for home in "ab"]
    for run in runs:
        scored(run, truth_of(run, walker("Ann", ticks(120))))
    for name in ("metrics.json", "report.html"):
        assert (runs[0] / name).read_bytes() == (runs[1] / name).read_bytes()


def status(*arguments):
    with pytest.raises(SystemExit) as exit:
        main(["evaluate", *map(str, arguments)])
    return exit.value.code


def test_thresholds_set_the_exit_status(run, capsys):
    given = run, "--truth", truth_of(run, walker("Ann", ticks(30))), "--overwrite", "--require"
    assert status(*given, "tracking.mota>=0.9", "--require", "pan.mean_error_deg < 11") == 0
    assert status(*given, "pan.mean_error_deg<9") == 3
    assert "Not met: pan.mean_error_deg < 9 (it is 10)" in capsys.readouterr().out
    assert json.loads((run / "metrics.json").read_text())["passed"] is False
    assert status(*given, "pan.interval_coverage>=0") == 3  # unknown
    for rule in ("tracking.mota", "tracking.mota>=nan", "tracking.motta>=1", "face.found>0"):
        assert status(*given, rule) == 1
        assert "cannot require" in capsys.readouterr().err


def test_an_earlier_report_is_kept_unless_asked(run, capsys):
    assert status(run) == 0
    assert status(run) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert status(run, "--out", run / "again") == 0


def test_two_runs_are_scored_against_one_truth(run, tmp_path):
    other = room(tmp_path / "other", walker(1, ticks(30), y=0.2))
    metrics = scored(run, truth_of(run, walker("Ann", ticks(30))), compare=other)
    assert metrics["tracking"]["mean_error_m"] == 0.1
    assert metrics["compared"]["tracking"]["mean_error_m"] == 0.2
    with pytest.raises(InputError, match="itself"):
        scored(run, compare=run)
