import numpy as np

from headwise.face.swarm import SwarmFusion
from headwise.face.swarm_pipeline import fuse_recording
from headwise.face.swarm_tables import Fix
from headwise.face.tables import FACE_STATE
from headwise.records import Table

STAMPS_NS = [10**9 + step * 10**8 for step in range(30)]


def leads_s(picture_stamps_ns, fix_stamps_ns):
    """For each round, how far the latest fix that the fusion was given lies ahead of it."""
    noted = []

    class Watched(SwarmFusion):
        def note(self, fix):
            noted.append(fix.stamp_ns)
            super().note(fix)

    faces = (("a", Table(ns, np.zeros(0, FACE_STATE))) for ns in picture_stamps_ns)
    fixes = (Fix("a", ns, np.eye(3), None) for ns in fix_stamps_ns)
    rounds = fuse_recording(Watched(), ["a"], faces, fixes)
    return [(noted[-1] - state.drones.stamp_ns) / 1e9 for state in rounds]


def test_each_pass_of_a_looping_bag_gets_its_own_fixes():
    assert leads_s(2 * STAMPS_NS, 2 * STAMPS_NS) == 2 * leads_s(STAMPS_NS, STAMPS_NS)


def test_one_mistimed_fix_does_not_hold_back_the_rest():
    assert leads_s(STAMPS_NS, [*STAMPS_NS[:15], 1, *STAMPS_NS[15:]])[20] == 0.5
