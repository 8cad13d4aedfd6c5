"""The swarm's records from messages, and a drone's own readings as messages."""

import math

import numpy as np
from sensor_msgs.msg import BatteryState, PointCloud2, Range
from std_msgs.msg import Header

from headwise.face.swarm_tables import DRONE_PLACE, DRONE_STATE
from headwise.messages import swarm
from headwise.nodes.messages import table_from_message
from headwise.records import NANOSECONDS, Table

_HIGHEST_M = 100.0  # beyond its sonar's 6 m, the drone goes by air pressure


def drones_from_message(message: PointCloud2) -> Table:
    """A `swarm_states` message as `DRONE_STATE` rows."""
    sent = table_from_message(message, swarm.SENT_DRONE_STATE)
    rows = np.zeros(len(sent.rows), DRONE_STATE)
    rows["drone"] = [
        bytes(name).rstrip(b"\0").decode(errors="replace") for name in sent.rows["drone"]
    ]
    rows["stamp_ns"] = sent.rows["sec"].astype(np.int64) * NANOSECONDS + sent.rows["nanosec"]
    for name, *_ in DRONE_PLACE:
        rows[name] = sent.rows[name]
    return Table(sent.stamp_ns, rows)


def altitude_message(stamped: Header, altitude_m: float) -> Range:
    return Range(
        header=stamped, radiation_type=Range.ULTRASOUND, max_range=_HIGHEST_M, range=altitude_m
    )


def battery_message(stamped: Header, charge: float) -> BatteryState:
    unmeasured = ("voltage", "temperature", "current", "charge", "capacity", "design_capacity")
    return BatteryState(
        header=stamped,
        percentage=charge,
        present=True,
        power_supply_status=BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
        power_supply_technology=BatteryState.POWER_SUPPLY_TECHNOLOGY_LIPO,
        **dict.fromkeys(unmeasured, math.nan),
    )
