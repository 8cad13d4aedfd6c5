"""Which of a bag's image topics is which camera."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from headwise.errors import InputError
from headwise.formats.camera_names import find_camera
from headwise.geometry.camera import Camera

_PLAIN_IMAGES = ("image_raw", "image_color", "image", "image_mono")  # the best first
_DERIVED = ("depth", "rect", "annotated")  # a raw calibration does not describe these pictures


def camera_topics(image_topics: Iterable[str], cameras: Sequence[Camera]) -> dict[str, str]:
    """The one topic to read for each stream, by the stream's name.

    A topic belongs to the camera that a part of it names. Any other counts as a stream, named
    after its namespace, only if its own name says that it comes straight from a camera.
    """
    ranked = defaultdict(list)
    for topic in image_topics:
        parts = topic.removesuffix("/compressed").strip("/").split("/")
        camera = named_camera(parts, cameras)
        others = [part for part in parts if not find_camera(part, cameras)]
        words = [word for part in others for word in part.lower().split("_")]
        if "compresseddepth" in words or any(word in _DERIVED for word in words):
            continue
        is_plain = parts[-1] in _PLAIN_IMAGES
        if camera or is_plain:
            name = camera.name if camera else "/".join(parts[:-1]) or parts[-1]
            rank = _PLAIN_IMAGES.index(parts[-1]) if is_plain else len(_PLAIN_IMAGES)
            ranked[name].append((rank, topic.endswith("/compressed"), topic))
    return {name: _best(name, sorted(candidates)) for name, candidates in sorted(ranked.items())}


def named_camera(parts: list[str], cameras: Sequence[Camera]) -> Camera | None:
    """The camera named by the longest run of a topic's parts."""
    for length in range(len(parts), 0, -1):
        for start in range(len(parts) - length + 1):
            if camera := find_camera("/".join(parts[start : start + length]), cameras):
                return camera
    return None


def _best(name: str, candidates: list[tuple[int, bool, str]]) -> str:
    equals = [candidate[2] for candidate in candidates if candidate[:2] == candidates[0][:2]]
    if len(equals) > 1:
        raise InputError(
            f"camera {name} could be any of {', '.join(equals)}; "
            "name it after more of its topic in the calibration"
        )
    return equals[0]
