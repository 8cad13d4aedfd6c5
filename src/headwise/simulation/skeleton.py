"""Bones, and the postures that move them.

At rest a person stands on the origin facing +x, arms hanging. Lengths scale with height.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from headwise.arrays import Floats
from headwise.geometry.angles import orientation

# Heights as shares of the person's.
SHOULDER, ELBOW, WRIST, HIP, KNEE = 0.806, 0.63, 0.485, 0.52, 0.285
HEAD_HALF_HEIGHT_M = 0.115
_NECK_PIVOT = np.array([-0.025, 0.0, -0.085])  # from the head's centre


class Bone(IntEnum):
    """The right limb follows the left: `UPPER_ARM + 1` is the right upper arm."""

    PELVIS = 0
    TORSO = 1
    HEAD = 2
    UPPER_ARM = 3
    FOREARM = 5
    THIGH = 7
    SHIN = 9


Pair = tuple[float, float]


@dataclass(frozen=True)
class Posture:
    """Joint angles in radians; pairs are left, right. Head angles are in the world."""

    floor_position: Pair = (0.0, 0.0)
    body_pan: float = 0.0
    head_pan: float = 0.0
    head_tilt: float = 0.0
    head_roll: float = 0.0
    lean_forward: float = 0.0
    lean_right: float = 0.0
    arm_swing: Pair = (0.0, 0.0)
    arm_spread: Pair = (0.1, 0.1)
    elbow: Pair = (0.2, 0.2)
    hip: Pair = (0.0, 0.0)
    knee: Pair = (0.0, 0.0)


@dataclass(frozen=True)
class Skeleton:
    """One person's proportions, in metres."""

    height: float
    head_scale: float
    shoulder_y: float
    hip_y: float
    head_forward: float

    @property
    def rest_head_centre(self) -> Floats:
        return np.array([self.head_forward, 0, self.height - HEAD_HALF_HEIGHT_M * self.head_scale])

    def head_centre(self, bones: Floats) -> Floats:
        return bones[Bone.HEAD] @ np.append(self.rest_head_centre, 1)

    def joints(self, bones: Floats) -> Floats:
        """The hands, elbows, shoulders and knees, 8 × 3."""
        arms = ((Bone.FOREARM, WRIST - 0.04), (Bone.FOREARM, ELBOW), (Bone.UPPER_ARM, SHOULDER))
        places = [(*arm, self.shoulder_y) for arm in arms] + [(Bone.SHIN, KNEE, self.hip_y)]
        return np.array(
            [
                bones[bone + i] @ (0, side * y, z * self.height, 1)
                for bone, z, y in places
                for i, side in enumerate((1, -1))
            ]
        )

    def pose(self, posture: Posture) -> Floats:
        """Each bone's 3 × 4 transform from rest to the world, with the lower foot on the floor."""
        bones = np.empty((Bone.SHIN + 2, 3, 4))

        def hinge(bone: int, parent: int, joint: tuple[float, ...], rotation: Floats) -> None:
            bones[bone, :, :3] = rotation
            bones[bone, :, 3] = bones[parent] @ (*joint, 1) - rotation @ joint

        body, h = orientation(posture.body_pan), self.height
        bones[Bone.PELVIS] = np.column_stack([body, (*posture.floor_position, 0)])
        torso = orientation(posture.body_pan, -posture.lean_forward, posture.lean_right)
        hinge(Bone.TORSO, Bone.PELVIS, (0, 0, (HIP + 0.04) * h), torso)
        head = orientation(posture.head_pan, posture.head_tilt, posture.head_roll)
        hinge(Bone.HEAD, Bone.TORSO, tuple(self.rest_head_centre + _NECK_PIVOT), head)
        for i, side in enumerate((1, -1)):
            arm = torso @ orientation(0, posture.arm_swing[i], side * posture.arm_spread[i])
            forearm = arm @ orientation(-side * 0.4, posture.elbow[i]) @ orientation(side * 0.4)
            arm_y, leg_y = side * self.shoulder_y, side * self.hip_y
            hinge(Bone.UPPER_ARM + i, Bone.TORSO, (0, arm_y, SHOULDER * h - 0.02), arm)
            hinge(Bone.FOREARM + i, Bone.UPPER_ARM + i, (0, arm_y, ELBOW * h), forearm)
            thigh = body @ orientation(0, posture.hip[i])
            shin = thigh @ orientation(0, -posture.knee[i])
            hinge(Bone.THIGH + i, Bone.PELVIS, (0, leg_y, HIP * h), thigh)
            hinge(Bone.SHIN + i, Bone.THIGH + i, (0, leg_y, KNEE * h), shin)
        bones[:, 2, 3] -= bones[Bone.SHIN :, 2, 3].min()
        return bones
