"""Which of a bag's image topics is which camera."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from headwise.errors import InputError
from headwise.geometry.camera import Camera
from headwise.geometry.camera_names import find_camera

CHOOSE = "choose with --topic NAME=TOPIC"
_PLAIN_IMAGES = ("image_raw", "image_color", "image", "image_mono")  # the best first
_RECTIFIED_IMAGES = ("image_rect_color", "image_rect", "image_rect_raw")
_NO_CAMERAS = {"depth", "compresseddepth", "disparity", "confidence", "annotated"}
_INFRARED = {"infra", "infra1", "infra2", "ir"}  # a depth camera's, sprinkled with its dots
_MOST_LISTED = 30


def camera_topics(
    image_topics: Iterable[str],
    cameras: Sequence[Camera],
    info_topics: Collection[str] = (),
    chosen: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """The one topic to read for each stream, by the stream's name.

    A topic belongs to the camera that a part of it names. Any other counts as a stream, named
    after its namespace, if its own name or a `camera_info` beside it shows it to be a camera's.
    Once the user has `chosen` some topics, only calibrated cameras are added to them.
    """
    images = list(image_topics)
    given = {
        (camera.name if (camera := find_camera(name, cameras)) else name): _found(topic, images)
        for name, topic in (chosen or {}).items()
    }
    ranked, unusual = defaultdict(list), defaultdict(list)
    for topic in images:
        parts = _parts(topic)
        camera = named_camera(parts, cameras)
        words = _words(part for part in parts if not find_camera(part, cameras))
        if words & (_NO_CAMERAS | _INFRARED) or topic in given.values() or (given and not camera):
            continue
        name = camera.name if camera else "/".join(parts[:-1]) or parts[-1]
        if camera or (parts[-1] in _PLAIN_IMAGES and not is_rectified(topic)):
            ranked[name].append(topic)
        elif parts[-1] in _PLAIN_IMAGES + _RECTIFIED_IMAGES or info_topic(topic, info_topics):
            unusual[name].append(topic)
    if not cameras or not ranked:
        ranked = unusual | ranked
    found = {name: _best(name, topics) for name, topics in ranked.items() if name not in given}
    return dict(sorted((found | given).items()))


def named_camera(parts: list[str], cameras: Sequence[Camera]) -> Camera | None:
    """The camera named by the longest run of a topic's parts."""
    for length in range(len(parts), 0, -1):
        for start in range(len(parts) - length + 1):
            if camera := find_camera("/".join(parts[start : start + length]), cameras):
                return camera
    return None


def is_rectified(topic: str) -> bool:
    """By name, as image_proc and stereo drivers give it."""
    return bool(_words(_parts(topic)) & {"rect", "rectified"})


def info_topic(image_topic: str, info_topics: Collection[str]) -> str | None:
    """The `camera_info` below an image topic, or beside it as image_transport has it."""
    parts = _parts(image_topic)
    names = ("/".join(["", *space, "camera_info"]) for space in (parts, parts[:-1]))
    return next((name for name in names if name in info_topics), None)


def listed(topics: Iterable[str]) -> str:
    """For a message of one line."""
    names = list(topics)
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return (", ".join(names[:_MOST_LISTED]) or "none") + more


def _parts(topic: str) -> list[str]:
    return topic.removesuffix("/compressed").strip("/").split("/")


def _words(parts: Iterable[str]) -> set[str]:
    return {word for part in parts for word in part.lower().split("_")}


def _found(topic: str, images: list[str]) -> str:
    absolute = "/" + topic.strip("/")
    for candidate in (topic, absolute, f"{absolute}/compressed"):
        if candidate in images:
            return candidate
    raise InputError(f"the bag has no images on {topic}; its image topics are {listed(images)}")


def _rank(topic: str) -> tuple[bool, int, bool]:
    leaves, leaf = _PLAIN_IMAGES + _RECTIFIED_IMAGES, _parts(topic)[-1]
    place = leaves.index(leaf) if leaf in leaves else len(leaves)
    return is_rectified(topic), place, topic.endswith("/compressed")


def _best(name: str, topics: list[str]) -> str:
    equals = sorted(topic for topic in topics if _rank(topic) == min(map(_rank, topics)))
    if len(equals) > 1:
        raise InputError(f"camera {name} could be any of {listed(equals)}; {CHOOSE}")
    return equals[0]
