"""The particle filter's parts: motion, occlusion and colour."""

import numpy as np
import pytest
from filterpy.kalman import update
from room_tools import filmed_party

from headwise.records import positions
from headwise.room.colours import BodyViews, ColourModel
from headwise.room.occlusion import against_body, hidden, inside_body
from headwise.room.particles import Particles, observe, predict
from headwise.room.views import ViewMatcher


def cloud(count=4000):
    return Particles(np.random.default_rng(0), count, np.array([1.0, 2, 1.5]), 0.01 * np.eye(3))


def test_observing_agrees_with_a_kalman_filter():
    particles, measured, noise = cloud(), np.array([1.1, 1.9, 1.5]), np.diag([1e-4, 0.01, 1.0])
    predict([particles], 0.2)
    mean, covariance = update(
        particles.mean, np.cov(particles.states.T, ddof=0), measured, noise, np.eye(3, 6)
    )
    observe([particles], measured[None], np.linalg.inv(noise)[None])
    np.testing.assert_allclose(particles.mean, mean, atol=1e-9)
    np.testing.assert_allclose(particles.states.var(axis=0), covariance.diagonal(), rtol=0.1)


def test_weighing_gives_the_product_of_two_gaussians():
    particles = cloud()
    particles.weigh(-0.5 * (particles.states[:, 0] - 1.2) ** 2 / 0.01)
    assert particles.mean[0] == pytest.approx(1.1, abs=0.01)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ((2, 0.05, 1.6), True),  # a head in the way
        ((2, 0.13, 1.6), False),
        ((2, 0.13, 2.0), True),  # a tall person's chest
        ((2, 0, 1.3), False),  # somebody seated
        ((5, 0, 1.6), False),  # behind the point
        ((-1, 0, 1.6), False),  # behind the camera
        ((np.nan,) * 3, False),
    ],
)
def test_who_hides_a_head(other, expected):
    heads = np.array([(4, 0, 1.6), other])
    assert hidden(np.array([0, 0, 1.6]), heads[:1], np.array([0]), heads)[0] == expected


def test_no_head_fits_inside_another_persons_trunk():
    heads = np.array([(0, 0, 1.7)])
    assert inside_body(np.array([0.15, 0, 1.3]), heads)
    assert not inside_body(np.array([0.45, 0, 1.2]), heads)


def test_colours_pull_particles_onto_a_person_and_tell_people_apart():
    party, frame_sets, truth = filmed_party()
    rng = np.random.default_rng(0)

    def models(frame, offset=(0, 0, 0)):
        heads, views = positions(truth[frame].rows), ViewMatcher(party.rig)(frame_sets[frame])
        bodies = BodyViews(views, heads, np.ones(len(heads), bool), len(heads))
        for person, head in enumerate(heads):
            model = ColourModel(len(views))
            model.learn(bodies, person, Particles(rng, 64, head, 1e-4 * np.eye(3)).states, views, 0)
            yield model, bodies, Particles(rng, 400, head + offset, 0.01 * np.eye(3)), head

    first, later = [*models(0)], [*models(5, offset=(0.1, -0.1, 0))]
    errors = []
    for person, ((model, *_), (_, bodies, particles, head)) in enumerate(
        zip(first, later, strict=True)
    ):
        particles.weigh(model.log_likelihoods(bodies, person, particles.states, bodies.views))
        errors.append(np.linalg.norm(particles.mean[:3] - head))
        assert np.argmax([model.likeness(other) for other, *_ in later]) == person
    assert np.median(errors) < 0.07  # from 0.14


@pytest.mark.parametrize(
    ("point", "expected"),
    [((2, 0, 1.5), True), ((2, 0.15, 1.5), True), ((2, 0.3, 1.5), False), ((2, 0.15, 1.7), False)],
)
def test_what_a_camera_sees_against_a_trunk(point, expected):
    """Twice as far away, the point's offsets from the line of sight double."""
    head = np.array([(4, 0, 1.7)])
    assert against_body(np.array([0, 0, 1.7]), np.array(point), head) == expected
