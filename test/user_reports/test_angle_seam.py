"""Pan where the circle closes."""

import numpy as np
import pytest
from room_tools import party_model

from headwise.geometry.angles import direction, separation
from headwise.records import NANOSECONDS, Table
from headwise.room.classifier import Heading, PanClassifier
from headwise.room.tables import feature_type


def classified(pans_deg):
    """One head at 30 Hz, from what each of two views reads in each frame."""
    classifier, results = PanClassifier(party_model()), []
    for frame, pans in enumerate(np.radians(pans_deg)):
        rows = np.zeros(1, feature_type(4))
        rows["id"], rows["z"], rows["visibility"][0, :2], rows["facing_spread"] = 1, 1.6, 1, 0.09
        rows["facing"][0, :6] = direction(pans).ravel()
        results.append(classifier.step(Table(frame * NANOSECONDS // 30, rows)).rows)
    return np.concatenate(results)


@pytest.mark.parametrize("seam", [0, 180])
def test_readings_on_both_sides_of_a_seam_fuse_onto_it(seam):
    """FilterPy 197: 359° and 1° give 0°, whether from two views or from two frames."""
    pans = (seam + 359, seam + 1)
    heading = Heading()
    for pan in np.radians(pans):
        heading.observe(pan, 0.0, 0.1)
    assert separation(np.angle(heading.belief), np.radians(seam)) == pytest.approx(0, abs=1e-9)
    of_views, of_frames = classified([pans]), classified([pans[:1] * 2, pans[1:] * 2] * 5)
    assert np.degrees(separation(of_views["pan"], np.radians(seam))) < 1.5
    assert np.degrees(separation(of_frames["pan"], np.radians(seam))).max() < 2.5


@pytest.mark.parametrize("way", [1, -1])
def test_two_turns_stay_in_range_and_pass_through_the_classes_in_order(way):
    """FilterPy 197: there is no jump at the seam."""
    pans = way * np.arange(0, 721, 3)
    rows = classified(np.column_stack([pans, pans]))
    assert np.abs(rows["pan"]).max() <= np.float32(np.pi)
    assert np.degrees(separation(rows["pan"], np.radians(pans))).max() < 5
    classes = rows["pan_class"].astype(int)
    visited = classes[np.diff(classes, prepend=-1) != 0]
    assert visited.tolist() == [way * k % 8 for k in range(17)]
