import numpy as np

from headwise.experiments.room.heads import FLOOR, RIG, Heads, region_graph
from headwise.experiments.room.maps import CENTRES, cluster_sheet, similarity_sheet
from headwise.experiments.sheets import column, distinct, where
from headwise.learning.fega_mtl import FegaMtl
from headwise.room.regions import pose_graph
from headwise.room.tables import HEAD_STATE


def test_every_camera_sees_the_whole_floor():
    assert (RIG.view_count(FLOOR.points) == 4).all()


def test_a_draw_has_as_many_different_heads_of_each_class_in_each_region():
    rng = np.random.default_rng(0)
    rows = np.zeros(6000, HEAD_STATE)
    rows["x"], rows["y"] = rng.uniform(-2, 2, (2, len(rows)))
    heads = Heads(rows, rng.uniform(0, 2 * np.pi, len(rows)))
    drawn = heads.draw(5, rng)

    turns = (np.degrees(heads.pans[drawn]) + 22.5) % 360
    places = (rows["x"][drawn], rows["y"][drawn], turns)
    counts, _ = np.histogramdd(places, (5, 5, 8), [(-2, 2), (-2, 2), (0, 360)])
    assert (counts == 5).all()
    assert len(set(drawn)) == 1000
    assert set(drawn) != set(heads.draw(5, rng))


def test_similarity_is_broadest_in_the_corner_without_a_camera():
    sheet = similarity_sheet()
    cases = (where(sheet, case=case) for case in distinct(sheet, "case"))
    free, near, added = (column(rows, "similarity").sum() for rows in cases)
    assert free > max(near, added)


def test_clusters_part_where_the_look_changes():
    classes, regions = np.divmod(np.arange(200), 25)
    is_east = CENTRES[regions, 0] > 0.5
    features = np.eye(8)[(classes + 4 * is_east) % 8]
    model = FegaMtl(region_graph(4), pose_graph(), lambda_1=0.5, lambda_2=0.0, tolerance=1e-8)
    sheet = cluster_sheet(model.fit(features, classes, regions), 4)

    crosses = (CENTRES[column(sheet, "first"), 0] > 0.5) != (
        CENTRES[column(sheet, "second"), 0] > 0.5
    )
    assert (len(sheet), crosses.sum()) == (40, 5)
    assert (column(sheet, "first_cluster") != column(sheet, "second_cluster"))[crosses].all()
    assert (
        column(sheet, "equal_share")[crosses].max() < column(sheet, "equal_share")[~crosses].mean()
    )
