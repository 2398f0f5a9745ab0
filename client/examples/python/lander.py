"""Gymnasium's LunarLander, drawn from its state with shapes. Usage: python lander.py [SOCKET]"""

import math
import sys
from typing import Any

import gymnasium as gym
import multiplane as mp
import numpy as np
from bodies import Bodies
from gymnasium.envs.box2d.lunar_lander import SCALE, VIEWPORT_H, VIEWPORT_W, heuristic
from PIL import Image

MOON, EXHAUST, CRAFT, READOUT = range(4)
ROCK, HULL, FLAG = (215, 215, 220), (128, 102, 230), (230, 210, 0)
# For each action that fires an engine: its nozzle on the hull, the way that it points, and its size.
ENGINES = {1: ((0.55, 0.3), 0, 0.5), 2: ((0, -0.35), -math.pi / 2, 1), 3: ((-0.55, 0.3), math.pi, 0.5)}
PUFF = mp.Emitter(burst=8, life=(8, 20), speed=(0.08, 0.2), spread=0.5, drag=0.08, size=(0.1, 0.2), growth=2)
PUFFS = 20


class Descent:
    """Draws a LunarLander environment, in its own units."""

    def __init__(self, server: mp.Server) -> None:
        scene = server.scene(y_up=True)
        self.view = scene.view(VIEWPORT_W, VIEWPORT_H, "rgb", background=(6, 8, 20))
        self.view.fit((0, 0, VIEWPORT_W / SCALE, VIEWPORT_H / SCALE))
        sky = np.random.default_rng(0).random((120, 3)) * (VIEWPORT_W / SCALE, VIEWPORT_H / SCALE, 1)
        scene.circles(MOON, pixel_size=True).set(sky[:, :2], radius=0.3 + 0.7 * sky[:, 2])
        self.ground, self.poles = scene.polygons(MOON), scene.lines(MOON, pixel_stroke=True)
        self.flags = scene.polygons(MOON)
        flame = [(255, 240, 170, 255), (255, 120, 30, 160), (120, 40, 20, 0)]
        self.exhaust = scene.emitters(PUFF, EXHAUST, colors=flame, blend="additive")
        self.craft = Bodies(scene, CRAFT, outline=(70, 60, 130))
        self.velocity = scene.arrows(CRAFT, pixel_stroke=True)
        scene.layer(READOUT, screen=True)
        self.readout = scene.texts(READOUT)
        self.readout.set((10, 8), anchor=(0, 0), size=14)
        self.episode: object = None
        self.puffs = self.tick = 0

    def draw(self, env: Any, action: int = 0) -> mp.Pixels:
        """Takes the unwrapped environment and its last action, and returns a new (400, 600, 3) array."""
        hull = env.lander
        if hull is not self.episode:
            self._begin(env)
        self.craft.move()
        if action in ENGINES:
            # Each puff is a row, which stays where it was made. They take turns.
            nozzle, way, size = ENGINES[action]
            xy, row = hull.GetWorldPoint(nozzle).tuple, self.puffs % PUFFS
            self.exhaust.patch(
                row, xy=xy, rotation=-hull.angle - way, scale=size, start=self.tick, visible=True
            )
            self.puffs += 1
        velocity = hull.linearVelocity
        tip = (hull.position + 0.4 * velocity).tuple
        self.velocity.set(hull.position.tuple, to=tip, stroke=(90, 220, 160), width=2)
        self.readout.set(text=f"height {hull.position.y - env.helipad_y:.1f}\nspeed {velocity.length:.1f}")
        self.tick += 1
        return self.view.render(tick=self.tick)

    def _begin(self, env: Any) -> None:
        self.episode = env.lander
        ridge = sorted({corner for column in env.sky_polys for corner in column[:2]})
        self.ground.set(points=[*ridge, (ridge[-1][0], 0), (0, 0)], fill=ROCK)
        feet = np.array([(env.helipad_x1, env.helipad_y), (env.helipad_x2, env.helipad_y)])
        self.poles.set(feet, to=feet + np.array([0, 1.7]))
        self.flags.set(feet, points=[(0, 1.7), (0.8, 1.5), (0, 1.3)], fill=FLAG)
        self.exhaust.set(count=PUFFS, seed=range(PUFFS), visible=False)
        self.craft.show([*env.legs, env.lander], [HULL] * 3)


def main(socket: str | None = None) -> None:
    with mp.connect(f"unix:{socket}") if socket else mp.launch() as server, gym.make("LunarLander-v3") as env:
        descent, frames = Descent(server), []
        state, _ = env.reset(seed=1)
        ended = False
        while not ended:
            action = heuristic(env, state)  # type: ignore[no-untyped-call]
            state, _, terminated, truncated, _ = env.step(action)
            frames.append(Image.fromarray(descent.draw(env.unwrapped, action)))
            ended = terminated or truncated
    frames[0].save("lander.png", save_all=True, append_images=frames[2::2], duration=40, compress_level=1)
    print("wrote lander.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
