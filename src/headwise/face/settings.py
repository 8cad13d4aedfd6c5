"""The face stages' parameters."""

from dataclasses import dataclass

from headwise.settings import Settings, parameter

FEATURES = ("descriptor", "haar")


@dataclass(frozen=True)
class FaceTrackerSettings(Settings):
    """How faces are found, scored, followed and given up."""

    features: str = parameter(
        "descriptor",
        "What scores a face: the learned descriptor, or the four Haar passes",
        choices=FEATURES,
    )
    search: str = parameter(
        "detector",
        "What looks for new faces: the learned detector, or the much slower Haar cascades",
        choices=("detector", "haar"),
    )
    camera_roll: float = parameter(
        0.0,
        "How far upright people lean clockwise in the image; ±90 for a camera on its side",
        unit="deg",
        limits=(-180.0, 180.0),
    )
    max_faces: int = parameter(16, "No track starts beyond this many", limits=(1, 200))
    max_range: float = parameter(
        8.0, "Faces are searched for up to this far away", unit="m", limits=(0.5, 1000.0)
    )
    smallest_face: float = parameter(
        15.0,
        "Narrower faces are not searched for; halving it makes the search four times as costly",
        unit="px",
        limits=(8.0, 500.0),
    )
    search_period: float = parameter(
        0.3,
        "The detector covers the image once in this time, or 1.4 times it while a face is followed;"
        " the cascades take five times as long",
        unit="s",
        limits=(0.01, 30.0),
    )
    min_presence: float = parameter(
        0.9, "A face must be this sure to start a track or to keep it alive", limits=(0.5, 1.0)
    )
    memory_time: float = parameter(
        1.5,
        "A face that is found again within this time keeps its id",
        unit="s",
        limits=(0.0, 60.0),
    )


@dataclass(frozen=True)
class FacePoseSettings(Settings):
    """How poses are smoothed, and how labels find their faces."""

    agility: float = parameter(
        40.0,
        "How far a face is expected to turn in a second; higher follows faster and smooths less",
        unit="deg",
        limits=(1.0, 10000.0),
    )
    label_delay: float = parameter(
        5.0, "A label may come this long after its frame", unit="s", limits=(0.0, 600.0)
    )
    label_tolerance: float = parameter(
        0.05, "A label's stamp may be this far from its frame's", unit="s", limits=(0.0, 1.0)
    )


@dataclass(frozen=True)
class FaceSettings(FacePoseSettings, FaceTrackerSettings):
    """The parameters of both stages, for a pipeline."""
