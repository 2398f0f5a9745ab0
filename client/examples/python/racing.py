"""Gymnasium's CarRacing, drawn from its state with shapes. Usage: python racing.py [SOCKET]

    env = gymnasium.make("racing:CarRacing-multiplane-v0")

That is CarRacing with observations from `Circuit`. It starts a daemon of its own, unless `socket=` names one.
"""

import math
import sys
from typing import Any

import gymnasium as gym
import multiplane as mp
import numpy as np
from bodies import Bodies
from gymnasium.envs.box2d import car_dynamics, car_racing
from gymnasium.envs.box2d.car_racing import GRASS_DIM, PLAYFIELD, WINDOW_H, WINDOW_W
from PIL import Image

GROUND, SKIDS, CAR, DASHBOARD = range(4)
TYRE = np.array([car_dynamics.WHEEL_W, car_dynamics.WHEEL_R]) * car_dynamics.SIZE
# The angle of the pale patch that shows a wheel turning.
PATCH = 1.2
# The dashboard is laid out on a grid of 40 by 40 over the picture. Each gauge is a unit square that is scaled
# from its bottom left corner. The first is the black panel.
GRID, PANEL = 40, 100
GAUGES = [
    ((0, 40), (0, 0, 0)),
    ((5, 39), (255, 255, 255)),
    ((7, 39), (0, 0, 255)),
    ((8, 39), (0, 0, 255)),
    ((9, 39), (51, 0, 255)),
    ((10, 39), (51, 0, 255)),
    ((20, 38), (0, 255, 0)),
    ((30, 38), (255, 0, 0)),
]


class Circuit:
    """Draws a CarRacing environment. The track is sent once, and after that only what has moved."""

    def __init__(self, server: mp.Server, width: int = 96, height: int = 96, skids: bool = False) -> None:
        self.scene = scene = server.scene(y_up=True)
        self.view = scene.view(width, height, "rgb")
        self.stretch = np.array([width / WINDOW_W, height / WINDOW_H])
        self.grass, self.road, self.kerbs = scene.rectangles(), scene.polygons(), scene.polygons()
        self.skids = scene.polylines(SKIDS, pixel_stroke=True) if skids else None
        self.car = Bodies(scene, CAR)
        self.patches = scene.rectangles()

        scene.layer(DASHBOARD, screen=True)
        scene.nodes(DASHBOARD).set(id=PANEL, scale=[[width / GRID, height / GRID]])
        self.gauges, self.score = scene.rectangles(), scene.texts()
        corners, colors = zip(*GAUGES, strict=True)
        self.gauges.set(corners, fill=colors, anchor=(0, 1), parent=PANEL)
        self.score.set((2.4, 37.5), scale=[[GRID / WINDOW_W, GRID / WINDOW_H]], parent=PANEL)
        self.score.set(size=37, stroke=(255, 255, 255), width=1.5)

        self.episode: object = None
        self.visited = np.zeros(0, np.bool_)

    def draw(self, env: Any) -> mp.Pixels:
        """Takes the unwrapped environment, and returns a new (height, width, 3) array."""
        if env.car is not self.episode:
            self._begin(env)
        if env.tile_visited_count != np.count_nonzero(self.visited):
            visited = np.array([tile.road_visited for tile in env.road])
            self.road.patch(np.flatnonzero(visited & ~self.visited), fill=env.road_color.astype(np.uint8))
            self.visited = visited
        self._drive(env.car)
        self._aim(env.car.hull, env.t)
        self._report(env.car, env.reward)
        return self.view.render()

    def _begin(self, env: Any) -> None:
        self.episode, self.visited = env.car, np.zeros(len(env.road), np.bool_)
        self.grass.set([(-PLAYFIELD,) * 2], size=2 * PLAYFIELD, anchor=(0, 0), fill=env.bg_color.astype(int))
        squares = GRASS_DIM * np.mgrid[-20:20:2, -20:20:2].reshape(2, -1).T
        self.grass.append(squares, size=GRASS_DIM, fill=env.grass_color.astype(int))
        # The road's tiles have colours that change, as arrays, and the kerbs have tuples.
        for batch, kind in (self.road, np.ndarray), (self.kerbs, tuple):
            quads = [(quad, color) for quad, color in env.road_poly if isinstance(color, kind)]
            fill = np.array([color for _, color in quads], np.uint8)
            batch.set(points=np.reshape([quad for quad, _ in quads], (-1, 4, 2)), fill=fill)
        bodies = [*env.car.wheels, env.car.hull]
        self.car.show(bodies, [np.uint8(255 * np.array(body.color)) for body in bodies])
        self.patches.set(count=4, parent=[1, 2, 3, 4], anchor=(0.5, 0), fill=car_dynamics.WHEEL_WHITE)

    def _drive(self, car: Any) -> None:
        self.car.move()
        # From above, a patch shows while it is on the half of the turn from pi to 2 pi.
        starts = [(wheel.phase - math.pi / 2) % math.tau + math.pi / 2 for wheel in car.wheels]
        back, front = TYRE[1] * np.cos(np.clip(np.add.outer((0, PATCH), starts), math.pi, math.tau))
        xy, size = np.zeros((2, 4, 2))
        xy[:, 1], size[:, 0], size[:, 1] = back, 2 * TYRE[0], front - back
        self.patches.set(xy, size=size)
        if self.skids:
            marks = car.particles
            self.skids.set(points=[mark.poly for mark in marks], stroke=[mark.color for mark in marks])

    def _aim(self, hull: Any, seconds: float) -> None:
        # It closes in during the first second, and keeps the car pointing up, a quarter from the bottom.
        zoom = car_racing.SCALE * (0.1 + (car_racing.ZOOM - 0.1) * min(seconds, 1))
        ahead = hull.GetWorldPoint((0, WINDOW_H / 4 / zoom))
        self.view.camera(center=ahead.tuple, zoom=zoom * self.stretch, rotation=-hull.angle)

    def _report(self, car: Any, reward: float) -> None:
        speed = [
            (1, 0.02 * car.hull.linearVelocity.length),
            *((1, 0.01 * wheel.omega) for wheel in car.wheels),
        ]
        turning = [(-10 * car.wheels[0].joint.angle, 2), (-0.8 * car.hull.angularVelocity, 2)]
        self.gauges.set(scale=np.array([(GRID, 5), *speed, *turning]))
        self.score.set(text=f"{reward:04.0f}")


class CarRacing(car_racing.CarRacing):
    """CarRacing with the same rules, whose pictures come from `Circuit`."""

    metadata = {**car_racing.CarRacing.metadata, "render_modes": ["rgb_array", "state_pixels"]}  # noqa: RUF012

    def __init__(self, socket: str | None = None, **options: Any) -> None:
        super().__init__(**options)
        self.server = mp.connect(f"unix:{socket}") if socket else mp.launch()
        video = Circuit(self.server, car_racing.VIDEO_W, car_racing.VIDEO_H, skids=True)
        self.circuits = {"state_pixels": Circuit(self.server), "rgb_array": video}

    def _render(self, mode: str) -> mp.Pixels:
        return self.circuits[mode].draw(self)

    def close(self) -> None:
        self.server.close()


gym.register("CarRacing-multiplane-v0", entry_point=f"{__name__}:CarRacing", max_episode_steps=1000)


def autopilot(env: Any) -> Any:
    """Steers towards the track a little way ahead."""
    hull, track = env.car.hull, np.array(env.track)[:, 2:]
    nearest = np.hypot(*(track - hull.position.tuple).T).argmin()
    right, ahead = hull.GetLocalPoint(track[(nearest + 5) % len(track)].tolist())
    turn = math.atan2(right, ahead)
    gas = 0.4 * (hull.linearVelocity.length < 55 - 60 * abs(turn))
    return np.array([np.clip(turn, -1, 1), gas, 0.3 * (abs(turn) > 0.4 and not gas)], np.float32)


def main(socket: str | None = None) -> None:
    with CarRacing(socket, render_mode="rgb_array") as env:
        env.reset(seed=0)
        frames = []
        for step in range(400):
            observation, *_ = env.step(autopilot(env))
            if step % 4 == 0:
                frames.append(Image.fromarray(env.circuits["rgb_array"].draw(env)))
                frames[-1].paste(Image.fromarray(observation), (496, 8))
    frames[0].save("racing.png", save_all=True, append_images=frames[1:], duration=80, compress_level=1)
    print("wrote racing.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
