import numpy as np
import pytest
from face_scenes import camera_before, picture, standing

from headwise.vision.changes import WatchedTile
from headwise.vision.detector import Detector
from headwise.vision.search import search_tiles


def test_noise_alone_is_no_change_but_every_tile_is_searched_now_and_then():
    rng, tile = np.random.default_rng(0), search_tiles(320, 200, 8, 8)[0]
    watched, wall = WatchedTile(tile), rng.uniform(30, 220, (200, 320, 3))
    images = [np.uint8(wall + rng.normal(0, 4, wall.shape)) for _ in range(7)]
    parts = [watched.to_search(image, is_urgent=False) for image in images]
    assert parts == [tile, None, None, None, tile, None, None]
    assert watched.to_search(images[0], is_urgent=True) is tile


@pytest.mark.parametrize("roll_deg", [0, 90])
@pytest.mark.parametrize("y", [-0.7, -0.05, 0.4])
def test_the_changed_parts_give_the_heads_that_whole_tiles_do(roll_deg, y):
    camera, detector = camera_before(4.0, roll_deg=roll_deg), Detector()
    empty, occupied = picture(camera), picture(camera, standing(y=y))
    tiles = search_tiles(camera.width, camera.height, 12, 12, -np.radians(roll_deg))
    watched = [WatchedTile(tile) for tile in tiles]
    for image in (empty, occupied):
        parts = [part for tile in watched if (part := tile.to_search(image, is_urgent=False))]
    whole, partial = (
        np.vstack([tile.search(detector, occupied, 0.4) for tile in some])
        for some in (tiles, parts)
    )
    assert len(whole) and partial == pytest.approx(whole, abs=0.5)
    assert sum(part.pixels for part in parts) < 0.6 * sum(tile.pixels for tile in tiles)
