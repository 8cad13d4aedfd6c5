import math

from headwise.experiments.tuning import climb


def test_climbs_a_slanted_ridge_to_its_top_and_scores_no_point_twice():
    asked = []

    def score(parameters):
        asked.append(tuple(parameters.values()))
        x, y = math.log2(parameters["x"]) - 5, math.log2(parameters["y"] / 3) + 3
        return -(x**2 + y**2 + 0.8 * x * y)

    assert climb({"x": 1.0, "y": 3.0}, score, reach=8) == {"x": 32.0, "y": 3 / 8}
    assert len(set(asked)) == len(asked)


def test_an_endless_slope_stops_at_the_reach():
    assert climb({"x": 1.0}, lambda parameters: -parameters["x"], reach=3) == {"x": 1 / 8}


def test_a_level_score_leaves_the_start_alone():
    assert climb({"x": 0.3}, lambda _: 1.0, reach=8) == {"x": 0.3}
