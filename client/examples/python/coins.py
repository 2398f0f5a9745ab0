"""A Gymnasium environment with pixel observations, and its vector form. Usage: python coins.py [SOCKET]

    env = gymnasium.make("coins:Coins-v0")
    envs = gymnasium.make_vec("coins:Coins-v0", num_envs=256)

Each starts a daemon of its own, unless `socket=` names a running one.
"""

import sys
from typing import Any

import gymnasium as gym
import multiplane as mp
import numpy as np
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
Array = NDArray[Any]
Info = dict[str, Any]

SIDE, CELL, FIELD, COINS, BUSHES, STEPS = 84, 12, 30, 4, 12, 50
MOVES = 4 * np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])
# A world's rows are the player, the coins and then the bushes. These are their frames in the sheet.
FRAMES = np.repeat([0, 1, 2], [1, COINS, BUSHES])


class Game:
    """The rules, for any number of worlds at once: walk over every coin before the time is up."""

    def __init__(self, worlds: int) -> None:
        self.xy = np.zeros((worlds, len(FRAMES), 2), np.int64)
        self.present = np.ones((worlds, len(FRAMES)), np.bool_)
        self.steps = np.zeros(worlds, np.int64)

    def reset(self, world: int, rng: np.random.Generator) -> None:
        self.xy[world] = rng.integers(-FIELD, FIELD, (len(FRAMES), 2))
        self.present[world], self.steps[world] = True, 0

    def step(self, actions: Array) -> tuple[Array, Array, Array]:
        """Returns each world's reward, and whether it has terminated or been truncated."""
        self.xy[:, 0] = np.clip(self.xy[:, 0] + MOVES[actions], -FIELD, FIELD)
        self.steps += 1
        coins = self.present & (FRAMES == 1)
        taken = coins & (abs(self.xy - self.xy[:, :1]).max(axis=2) < CELL - 2)
        self.present &= ~taken
        return taken.sum(axis=1).astype(np.float64), ~(coins & ~taken).any(axis=1), self.steps >= STEPS


def art() -> Pixels:
    """Three shaded discs side by side: a player with eyes, a coin and a bush."""
    y, x = np.mgrid[:CELL, :CELL] - (CELL - 1) / 2
    light = np.clip(1.2 - np.hypot(x + 2, y + 2) / 12, 0, 1)[..., None]
    discs = [((80, 150, 255), 5.5), ((255, 215, 40), 3.5), ((50, 140, 60), 6)]
    frames = [np.dstack([light * rgb, 255 * np.clip(size - np.hypot(x, y), 0, 1)]) for rgb, size in discs]
    frames[0][4:6, [4, 7]] = 255
    return np.hstack(frames).astype(np.uint8)


class Stage:
    """Draws all the worlds of a game in one call, each through a camera that follows its player."""

    def __init__(self, worlds: int, socket: str | None) -> None:
        self.server = mp.connect(f"unix:{socket}") if socket else mp.launch()
        self.scene = self.server.scene(worlds=worlds)
        self.views = self.scene.view(SIDE, SIDE, format="rgb", background=(24, 48, 32, 255))
        self.things = self.scene.sprites(self.server.sheet(art(), cell=(CELL, CELL)), sort="y")
        world = np.repeat(np.arange(worlds), len(FRAMES))
        self.things.set(world=world, xy=np.zeros((len(world), 2)), frame=np.tile(FRAMES, worlds))

    def draw(self, game: Game) -> Pixels:
        """Returns a new (worlds, SIDE, SIDE, 3) array."""
        self.things.set(xy=game.xy.reshape(-1, 2), visible=game.present.ravel())
        self.views.camera(center=game.xy[:, 0])
        return self.views.render()


class CoinsEnv(gym.Env[Pixels, np.int64]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 15}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, socket: str | None = None) -> None:
        self.render_mode = render_mode
        self.observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)
        self.action_space = gym.spaces.Discrete(len(MOVES))
        self.game, self.stage = Game(1), Stage(1, socket)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        super().reset(seed=seed)
        self.game.reset(0, self.np_random)
        self.stage.scene.reset([0])
        return self.stage.draw(self.game)[0], {}

    def step(self, action: np.int64) -> tuple[Pixels, float, bool, bool, Info]:
        reward, terminated, truncated = self.game.step(np.array([action]))
        return self.stage.draw(self.game)[0], reward.item(), terminated.item(), truncated.item(), {}

    def render(self) -> Any:
        return self.stage.draw(self.game)[0] if self.render_mode else None

    def close(self) -> None:
        self.stage.server.close()


class CoinsVectorEnv(VectorEnv[Pixels, Array, Array]):
    """Gives what `SyncVectorEnv` gives for `num_envs` of `CoinsEnv`, with one round trip a step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(self, num_envs: int, socket: str | None = None) -> None:
        self.num_envs = num_envs
        self.single_observation_space = gym.spaces.Box(0, 255, (SIDE, SIDE, 3), np.uint8)
        self.single_action_space = gym.spaces.Discrete(len(MOVES))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.game, self.stage = Game(num_envs), Stage(num_envs, socket)
        self.rngs = [np_random()[0] for _ in range(num_envs)]
        self.ended = np.zeros(num_envs, np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        super().reset(seed=seed)
        if seed is not None:
            self.rngs = [np_random(seed + world)[0] for world in range(self.num_envs)]
        self._restart(np.arange(self.num_envs))
        self.ended[:] = False
        return self.stage.draw(self.game), {}

    def step(self, actions: Array) -> tuple[Pixels, Array, Array, Array, Info]:
        rewards, terminated, truncated = self.game.step(actions)
        # A world that ended on the last step ignores its action, and starts anew.
        if self.ended.any():
            self._restart(np.flatnonzero(self.ended))
            rewards[self.ended] = terminated[self.ended] = truncated[self.ended] = 0
        self.ended = terminated | truncated
        return self.stage.draw(self.game), rewards, terminated, truncated, {}

    def close_extras(self) -> None:
        self.stage.server.close()

    def _restart(self, worlds: Array) -> None:
        for world in worlds:
            self.game.reset(world, self.rngs[world])
        self.stage.scene.reset(worlds)


gym.register("Coins-v0", entry_point=f"{__name__}:CoinsEnv", vector_entry_point=f"{__name__}:CoinsVectorEnv")


def main(socket: str | None = None) -> None:
    envs = CoinsVectorEnv(32, socket)
    envs.reset(seed=0)
    envs.action_space.seed(0)

    # The sheet has no frame 7. The frame is rejected whole, and the same objects work on.
    try:
        envs.stage.things.set(frame=7)
        envs.stage.scene.step()
    except mp.Rejected as error:
        print(error)

    for _ in range(60):
        pixels, *_ = envs.step(envs.action_space.sample())
    envs.close()
    framed = np.pad(pixels, [(0, 0), (1, 1), (1, 1), (0, 0)])
    Image.fromarray(np.vstack([np.hstack(list(row)) for row in np.split(framed, 4)])).save("coins.png")
    print("wrote coins.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
