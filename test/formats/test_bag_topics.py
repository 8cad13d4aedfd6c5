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


def test_a_choice_settles_one_camera_and_leaves_out_the_uncalibrated():
    topics = ["/stereo/left/image_raw", "/stereo/right/image_raw", "/door/image", "/pet/image"]
    cameras = [pinhole(name, 64, 48, 60) for name in ("door", "stereo")]
    found = camera_topics(topics, cameras, chosen={"Stereo": "/stereo/right/image_raw"})
    assert found == {"door": "/door/image", "stereo": "/stereo/right/image_raw"}


def test_a_depth_cameras_colour_stream_is_its_one_camera():
    spaces = ("color", "depth", "infra1", "aligned_depth_to_color")
    leaves = ("image_raw", "image_rect_raw", "image_rect_raw", "image_raw")
    topics = [f"/camera/{space}/{leaf}" for space, leaf in zip(spaces, leaves, strict=True)]
    infos = [f"/camera/{space}/camera_info" for space in spaces]
    assert camera_topics(topics, (), infos) == {"camera/color": "/camera/color/image_raw"}


def test_a_camera_info_beside_it_makes_any_image_a_camera():
    topics = ["/front/rgb", "/debug/mask"]
    assert camera_topics(topics, (), ["/front/camera_info"]) == {"front": "/front/rgb"}
