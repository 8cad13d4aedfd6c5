"""The room stages' parameters."""

from dataclasses import dataclass

from headwise.settings import Settings, parameter


@dataclass(frozen=True)
class TrackerSettings(Settings):
    """How heads are found, followed and given up."""

    particles: int = parameter(64, "Particles in each person's filter", limits=(16, 4096))
    head_fit: str = parameter(
        "descriptor",
        "What centres a track on its head: the learned descriptor, or a sphere fitted to contours",
        choices=("descriptor", "contour"),
    )
    max_people: int = parameter(40, "No track starts beyond this many", limits=(1, 200))
    min_views: int = parameter(
        1,
        "Cameras that must see a head to start a track; use 2 where screens show people",
        limits=(1, 2),
    )
    max_range: float = parameter(
        10.0, "Heads are searched for up to this far from a camera", unit="m", limits=(1.0, 50.0)
    )
    smallest_head: float = parameter(
        15.0,
        "Narrower heads start no track; halving it makes the search four times as costly",
        unit="px",
        limits=(8.0, 500.0),
    )
    search_period: float = parameter(
        0.5,
        "Each image is searched in this time, or in twice it while two views hold everybody",
        unit="s",
        limits=(0.01, 30.0),
    )
    coast_time: float = parameter(
        0.5,
        "A head that no camera sees is still reported this long; six times so behind somebody",
        unit="s",
        limits=(0.0, 10.0),
    )
    memory_time: float = parameter(
        5.0,
        "Somebody who reappears within this time, in the same colours, keeps their id",
        unit="s",
        limits=(0.0, 600.0),
    )
    seed: int = parameter(0, "Seeds the particle filters", limits=(0, 2**31 - 1))


@dataclass(frozen=True)
class PanSettings(Settings):
    """How pan and tilt are smoothed over time."""

    agility: float = parameter(
        45.0,
        "How far a head is expected to turn in a second; higher follows faster and smooths less",
        unit="deg",
        limits=(1.0, 10000.0),
    )


@dataclass(frozen=True)
class AttentionSettings(Settings):
    """What counts as a look, and as a conversation."""

    gaze_cone: float = parameter(
        12.0,
        "How far a head may point from somebody or something and still look at them",
        unit="deg",
        limits=(1.0, 90.0),
    )
    talking_distance: float = parameter(
        1.6, "People further apart than this are not in conversation", unit="m", limits=(0.3, 10.0)
    )
