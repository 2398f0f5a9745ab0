"""CarRacing and LunarLander, drawn with shapes, show what their own pictures show."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import lander
import multiplane as mp
import numpy as np
import pytest
import racing
from gymnasium.utils.env_checker import check_env
from numpy.typing import NDArray

# Road, grass, the car or a kerb, the panel, and the gauges.
PALETTE = [
    (104, 104, 104),
    (102, 217, 102),
    (220, 0, 0),
    (0, 0, 0),
    (255, 255, 255),
    (20, 0, 255),
    (0, 255, 0),
]


@pytest.fixture
def server(socket: str) -> Iterator[mp.Server]:
    with mp.connect(f"unix:{socket}") as server:
        yield server


def things(picture: NDArray[Any]) -> NDArray[Any]:
    """The nearest colour of the palette at each pixel."""
    return np.asarray(np.abs(picture[..., None, :].astype(int) - PALETTE).sum(axis=-1).argmin(axis=-1))


def middle(mask: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.argwhere(mask).mean(axis=0))


@pytest.mark.parametrize("randomize", [False, True])
def test_the_observation_shows_what_car_racings_own_does(server: mp.Server, randomize: bool) -> None:
    circuit, seen = racing.Circuit(server), set()
    with gym.make("CarRacing-v3", domain_randomize=randomize) as env:
        for seed, steps in (0, 200), (1, 60):
            env.reset(seed=seed)
            for step in range(steps):
                theirs, *_ = env.step(racing.autopilot(env.unwrapped))
                ours = circuit.draw(env.unwrapped)
                assert ours in env.observation_space
                # Scaling down in pygame makes every channel darker by 2.
                difference = np.abs((ours.astype(int) - 2).clip(0) - theirs)
                assert difference.mean() < 2, step
                assert difference[84:].mean() < 5, step
                assert (difference.max(axis=2) < 32).mean() > 0.97, step
                seen |= set(things(ours[84:]).flat)
                if step > 50 and not randomize:
                    assert (things(ours) == things(theirs)).mean() > 0.97, step
                    car = [middle(things(picture[64:80, 44:52]) == 2) for picture in (ours, theirs)]
                    assert np.allclose(*car, atol=1), step
    assert seen >= {2, 3, 4, 5, 6}, "every gauge has moved"


def test_car_racing_with_our_pictures_passes_check_env(socket: str) -> None:
    with gym.make("racing:CarRacing-multiplane-v0", socket=socket) as env:
        check_env(env.unwrapped, skip_render_check=True)


def test_the_lander_and_the_moon_are_where_lunar_lander_draws_them(server: mp.Server) -> None:
    descent = lander.Descent(server)
    with gym.make("LunarLander-v3", render_mode="rgb_array") as env:
        for seed in 1, 2:
            env.reset(seed=seed)
            for _ in range(45):
                env.step(0)
            theirs: Any = env.render()
            ours = descent.draw(env.unwrapped)
            assert ((ours == lander.ROCK).all(axis=2) == (theirs == 255).all(axis=2)).mean() > 0.99
            hulls = [middle((picture == lander.HULL).all(axis=2)) for picture in (ours, theirs)]
            assert np.allclose(*hulls, atol=4)

            for _ in range(6):
                env.step(2)
                ours = descent.draw(env.unwrapped, 2)
            fire = (
                (ours[..., 0] > 150) & (ours[..., 2] < ours[..., 0] - 60) & (ours != lander.FLAG).any(axis=2)
            )
            below = middle(fire[:240]) - middle((ours == lander.HULL).all(axis=2))
            assert below[0] > 5, "the main engine's exhaust"
