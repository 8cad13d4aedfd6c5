import pytest

from headwise.errors import InputError
from headwise.formats.bag_topics import camera_topics
from headwise.geometry.camera import pinhole


def topics_for(names, topics):
    return camera_topics(topics, [pinhole(name, 64, 48, 60) for name in names])


def test_each_camera_gets_its_plainest_topic():
    topics = [
        "/lab/cam1/color/image_raw/compressed",
        "/lab/cam1/color/image_raw",
        "/lab/cam1/aligned_depth_to_color/image_raw",
        "/lab/cam2/image_rect_color",
        "/lab/cam2/image_raw/compressedDepth",
        "/lab/cam2/image_color/compressed",
        "/lab/cam2/annotated/image",
        "/door",
        "/debug/mask",
    ]
    assert topics_for(["cam_1", "cam_2", "door"], topics) == {
        "cam_1": "/lab/cam1/color/image_raw",
        "cam_2": "/lab/cam2/image_color/compressed",
        "door": "/door",
    }


def test_an_uncalibrated_camera_is_named_after_its_namespace():
    assert topics_for(["cam1"], ["/lab/cam9/image_raw"]) == {"lab/cam9": "/lab/cam9/image_raw"}


def test_ambiguity_is_listed_and_a_longer_name_settles_it():
    topics = ["/stereo/left/image_raw", "/stereo/right/image_raw"]
    with pytest.raises(InputError, match=", ".join(topics)):
        topics_for(["stereo"], topics)
    assert list(topics_for(["stereo_left", "stereo_right"], topics).values()) == topics
