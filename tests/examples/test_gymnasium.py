"""The environments follow Gymnasium's API, and the vector one equals as many single ones."""

from contextlib import closing
from typing import Any

import coins
import gymnasium as gym
import numpy as np
import pytest
from coins import CoinsVectorEnv, Info, Pixels
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env, data_equivalence

pytestmark = pytest.mark.filterwarnings("error")


class OneWorld(gym.Env[Pixels, np.int64]):
    """A vector environment of one world as a plain one, since Gymnasium has no checker for vectors."""

    def __init__(self, socket: str) -> None:
        self.vector = CoinsVectorEnv(1, socket)
        self.observation_space = self.vector.single_observation_space
        self.action_space = self.vector.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Pixels, Info]:
        super().reset(seed=seed)
        pixels, info = self.vector.reset(seed=seed, options=options)
        self._np_random = self.vector.rngs[0]
        return pixels[0], info

    def step(self, action: np.int64) -> tuple[Pixels, float, bool, bool, Info]:
        pixels, reward, terminated, truncated, info = self.vector.step(np.array([action]))
        return pixels[0], reward.item(), terminated.item(), truncated.item(), info

    def close(self) -> None:
        self.vector.close()


@pytest.mark.parametrize("private", [False, True], ids=["connected", "launched"])
def test_the_environment_passes_check_env(socket: str, private: bool) -> None:
    with gym.make("coins:Coins-v0", render_mode="rgb_array", socket=None if private else socket) as env:
        check_env(env.unwrapped)


def test_the_vector_environment_passes_check_env(socket: str) -> None:
    with EnvSpec("OneWorld-v0", lambda **_: OneWorld(socket)).make() as env:
        check_env(env.unwrapped)


def test_the_vector_environment_equals_single_ones(socket: str) -> None:
    def make(mode: str) -> Any:
        return closing(gym.make_vec("coins:Coins-v0", 12, mode, socket=socket))

    with make("vector_entry_point") as ours, make("sync") as singles:
        assert isinstance(ours, CoinsVectorEnv)
        assert (ours.observation_space, ours.action_space) == (
            singles.observation_space,
            singles.action_space,
        )
        ours.action_space.seed(0)
        ends = np.zeros((2, 12), np.int64)
        for seed in [7, None]:
            assert data_equivalence(ours.reset(seed=seed), singles.reset(seed=seed), exact=True)
            # This stops just as the random players run out of time, so a reset has an autoreset to cancel.
            for step in range(3 * coins.STEPS + 2):
                actions = np.where(np.arange(12) % 2, ours.action_space.sample(), greedy(ours.game))
                result = ours.step(actions)
                assert data_equivalence(result, singles.step(actions), exact=True), step
                assert result[0] in ours.observation_space
                ends += result[2:4]
            assert ours.ended.any()
        assert ends.any(axis=1).all(), "episodes were both terminated and truncated"
        assert ends.sum(axis=0).min() >= 4


def test_an_observation_shows_the_game(socket: str) -> None:
    with closing(CoinsVectorEnv(1, socket)) as env:
        env.reset(seed=0)
        # The player, a coin one step out of reach on its right, and all else out of sight.
        env.game.xy[0] = 1000
        env.game.xy[0, :2] = (0, 0), (16, 0)
        art, middle = coins.art()[6, 6 :: coins.CELL, :3].tolist(), coins.SIDE // 2
        pixels, reward, *_ = env.step(np.array([1]))
        assert (pixels[0, middle, [middle, middle + 12]].tolist(), reward.item()) == (art[:2], 0)
        pixels, reward, *_ = env.step(np.array([1]))
        assert (pixels[0, middle, [middle, middle + 8]].tolist(), reward.item()) == (
            [art[0], [24, 48, 32]],
            1,
        )


def greedy(game: coins.Game) -> coins.Array:
    """Each world's move towards its first coin."""
    coin = (game.present & (coins.FRAMES == 1)).argmax(axis=1)
    return np.asarray(((game.xy[np.arange(len(coin)), coin] - game.xy[:, 0]) @ coins.MOVES.T).argmax(axis=1))
