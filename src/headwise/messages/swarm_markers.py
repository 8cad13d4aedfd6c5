"""Faces, and the swarm around its operator, as RViz markers."""

import numpy as np

from headwise.arrays import Floats
from headwise.drawing.people import Colour, person_colour
from headwise.drawing.swarm_plan import OPERATOR_COLOUR, TOO_CLOSE, drone_colour
from headwise.face.swarm_tables import SwarmState
from headwise.face.tables import face_directions
from headwise.geometry.angles import direction
from headwise.messages.markers import CUBE, SPHERE, MarkerSheet
from headwise.records import positions

_HEAD_M, _NOSE_M, _DRONE_M = 0.2, 0.5, 0.15


class SwarmSheet(MarkerSheet):
    def add_faces(self, states: np.ndarray) -> None:
        """From `FACE_STATE` rows, in the optical frame."""
        for row, head, facing in zip(
            states, positions(states), face_directions(states), strict=True
        ):
            self._add_head(person_colour(row["id"]), head, facing)

    def add_swarm(self, state: SwarmState, safe_distance_m: float) -> None:
        """In the operator's frame."""
        rows, origin = state.drones.rows, np.zeros(3)
        if len(rows):
            self._add_head(OPERATOR_COLOUR, origin, direction(0.0))
            ring = safe_distance_m * direction(np.linspace(0, 2 * np.pi, 37))
            self._add_lines("safe_distance", TOO_CLOSE, np.stack([ring[:-1], ring[1:]], axis=1))
        for row, spot in zip(rows, positions(rows), strict=True):
            colour = drone_colour(row, state.best)
            self._add("drones", CUBE, TOO_CLOSE if row["too_close"] else colour, _DRONE_M, spot)
            self._add_label("names", colour, spot, f"{row['drone']} {row['range']:.1f} m")
            if row["face_id"]:
                self._add_lines("views", colour, np.stack([origin, spot]))

    def _add_head(self, colour: Colour, centre: Floats, facing: Floats) -> None:
        self._add("heads", SPHERE, colour, _HEAD_M, centre)
        self._add_lines("noses", colour, np.stack([centre, centre + _NOSE_M * facing]))
