"""Work that nobody reads is not done."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from live_tools import room_clip
from node_tools import assert_same_states, scene
from sensor_msgs.msg import PointCloud2

from headwise.nodes.messages import table_message
from headwise.records import FrameSet, Table
from headwise.room.tables import HEAD_STATE, feature_type

PERIOD_NS = 33_333_333


def test_heads_are_cropped_only_for_a_subscriber(lab):
    rig, moments = room_clip()
    nodes = ("head_tracker", "head_features", "pan_classifier")
    lab.start(*nodes, calibration=scene().calibration, model=scene().model)
    lab.connect({name: f"{name}/image_raw" for name in rig.names})
    states, sent = lab.tables("head_states", HEAD_STATE), []

    def show_next():
        stamp_ns, frames = (len(sent) + 1) * PERIOD_NS, moments[len(sent) % len(moments)]
        sent.append(FrameSet(stamp_ns, tuple(replace(f, stamp_ns=stamp_ns) for f in frames)))
        lab.show(frames, stamp_ns)
        lab.until(lambda: len(states) == len(sent))

    for _ in range(6):
        show_next()
    assert_same_states(states, scene().direct(sent))
    lab.until(lambda: lab.count("head_tracker: tracking", "handled") == 6)
    lab.until(lambda: "head_features: describing" in lab.statuses)
    assert not lab.count("head_features: describing", "handled")

    features = lab.tables("head_features", feature_type(len(rig.names)))
    lab.until(lambda: features or show_next())
    assert features[0].rows["crop"].any()


def test_the_classifier_makes_do_with_head_features(lab):
    lab.start("pan_classifier", calibration=scene().calibration, model=scene().model)
    states, rows = lab.tables("head_states", HEAD_STATE), np.zeros(1, feature_type(4))
    rows["id"] = 7
    lab.publisher(PointCloud2, "head_features").publish(table_message(Table(1, rows), "map"))
    assert lab.until(lambda: states)[0].rows["id"].tolist() == [7]
