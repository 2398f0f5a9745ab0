"""CarRacing's 96x96 observation, from the example in client/examples/python and from Gymnasium itself."""

from collections.abc import Callable, Iterator
from typing import Any

import multiplane as mp
from gymnasium.envs.box2d.car_racing import FPS, CarRacing
from PIL import Image
from racing import Circuit, autopilot

from .contest import Contest, Side


class Race(CarRacing):
    """It draws nothing as it steps."""

    def _render(self, mode: str) -> None:
        pass


class Drive:
    def __init__(self) -> None:
        self.env = Race()
        self.env.reset(seed=0)
        # The camera closes in during the first second.
        for _ in range(FPS):
            self.step()

    def step(self) -> None:
        self.env.step(autopilot(self.env))


def side(observe: Callable[[Race], Any]) -> Side:
    sim = Drive()
    return Side(sim, lambda: observe(sim.env), lambda: Image.fromarray(observe(sim.env)))


def contests(server: mp.Server) -> Iterator[Contest]:
    theirs = side(lambda env: CarRacing._render(env, "state_pixels"))
    yield Contest("CarRacing's observation", 10, side(Circuit(server).draw), {"Its own drawing": theirs})
