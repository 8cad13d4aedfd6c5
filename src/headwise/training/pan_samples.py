"""Heads with known pans, from simulation or from a labelled recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.errors import InputError
from headwise.geometry.angles import CLASS_CENTRES
from headwise.geometry.coverage import Coverage, coverage
from headwise.geometry.rig import Rig
from headwise.progress import Progress
from headwise.records import NANOSECONDS, FrameSet, Table, positions
from headwise.room.labelled import features_at
from headwise.room.regions import Regions
from headwise.room.views import ViewMatcher
from headwise.simulation.person import random_person
from headwise.simulation.snapshots import Snapshots
from headwise.vision.describer import Describer

MAX_SAMPLES = 20_000
_SAMPLES_PER_PERSON = 8
_HIDDEN_SHARE = 0.2
_TRACKING_ERROR_M = 0.012
_HEAD_HEIGHTS_M = (-0.5, 0.25)  # from a standing head's: seated, to tall
_LABEL_TOLERANCE_NS = NANOSECONDS // 50
_STREAM = 7  # keeps these people apart from a party's with the same seed


@dataclass(frozen=True, eq=False)
class PanSamples:
    """`head_features` rows, their pans, and who each is."""

    rows: np.ndarray
    pans: Floats
    people: Ints

    def __len__(self) -> int:
        return len(self.pans)

    def __getitem__(self, which: Ints | Bools) -> "PanSamples":
        return PanSamples(self.rows[which], self.pans[which], self.people[which])

    def visible(self) -> "PanSamples":
        return self[np.flatnonzero(self.rows["visibility"].any(axis=1))]


def simulated_samples(
    rig: Rig,
    per_class: int,
    seed: int,
    progress: Progress,
    *,
    floor: Coverage | None = None,
    hidden_share: float = _HIDDEN_SHARE,
) -> PanSamples:
    """So many heads for each class in each region of `floor`: by default, all the rig covers."""
    rng = np.random.default_rng([seed, _STREAM])
    covered, describer, snapshots = floor or coverage(rig), Describer(), Snapshots(rng, rig)
    spot_regions = Regions(covered.bounds).index(covered.points)
    plan = [
        (r, c) for r in np.unique(spot_regions) for c in CLASS_CENTRES for _ in range(per_class)
    ]
    rows, pans = [], []
    for count, step in enumerate(rng.permutation(len(plan))):
        if count % _SAMPLES_PER_PERSON == 0:
            person = random_person(rng)
            progress("Simulating heads for this rig", count / len(plan))
        region, centre = plan[step]
        spot = rng.choice(covered.points[spot_regions == region])
        head = spot + np.array(
            [*rng.uniform(-0.5, 0.5, 2) * covered.step_m, rng.uniform(*_HEAD_HEIGHTS_M)]
        )
        head = head if rig.view_count(head) else spot
        cameras = [index for index, camera in enumerate(rig.cameras) if camera.sees(head)]
        cameras = [index for index in cameras if rng.random() > hidden_share] or cameras
        pans.append(centre + rng.uniform(-0.5, 0.5) * CLASS_CENTRES[1])
        views = snapshots.take(person, head, pans[-1], cameras)
        tracked = head + rng.normal(0, _TRACKING_ERROR_M, 3)
        rows.append(features_at(describer, views, len(rig.cameras), tracked[None]))
    progress("Simulating heads for this rig", 1.0)
    people = np.arange(len(plan)) // _SAMPLES_PER_PERSON
    return PanSamples(np.concatenate(rows), np.array(pans), people).visible()


def recorded_samples(
    rig: Rig, frame_sets: Iterable[FrameSet], labels: Sequence[Table], progress: Progress
) -> PanSamples:
    """The labelled heads of a recording, thinned evenly to at most `MAX_SAMPLES`."""
    stride = sum(len(table.rows) for table in labels) // MAX_SAMPLES + 1
    waiting = sorted(labels, key=lambda table: table.stamp_ns)[::stride][::-1]
    total, match, describer = len(waiting), ViewMatcher(rig), Describer()
    rows, truth = [], []
    for frame_set in frame_sets:
        while waiting and waiting[-1].stamp_ns < frame_set.stamp_ns - _LABEL_TOLERANCE_NS:
            waiting.pop()
        if not waiting:
            break
        if waiting[-1].stamp_ns <= frame_set.stamp_ns + _LABEL_TOLERANCE_NS // 3:
            truth.append(waiting.pop().rows)
            rows.append(
                features_at(describer, match(frame_set), len(rig.cameras), positions(truth[-1]))
            )
            progress("Reading labelled heads", 1 - len(waiting) / total)
    if not rows:
        raise InputError(
            "no label has the time of a frame; give header stamps in seconds for a bag, "
            "and seconds from the start for videos"
        )
    known = np.concatenate(truth)
    samples = PanSamples(np.concatenate(rows), known["pan"].astype(float), known["id"]).visible()
    if len(samples) < len(known) / 2:
        raise InputError(
            f"a head shows at only {len(samples)} of {len(known)} labelled positions; "
            "give head centres in metres, in the calibration's frame"
        )
    return samples
