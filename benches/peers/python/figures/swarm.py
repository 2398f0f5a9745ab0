"""Points that drift over a 1080p view."""

import numpy as np

VIEW = (1920, 1080)


class Swarm:
    """Each has a colour, of eight. All move on every tick, and wrap at the edges."""

    def __init__(self, count: int) -> None:
        self.rng = rng = np.random.default_rng(1)
        self.xy = (rng.random((count, 2)) * VIEW).astype(np.float32)
        self.velocity = rng.uniform(1, 3, (count, 2)) * rng.choice([-1, 1], (count, 2))
        self.color = rng.choice(rng.integers(64, 256, (8, 3), np.uint8), count)

    def step(self) -> None:
        self.xy[:] = (self.xy + self.velocity) % VIEW
