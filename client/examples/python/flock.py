"""A Mesa flocking model, drawn on every step as it runs. Usage: python flock.py [SOCKET]"""

import sys

import multiplane as mp
import numpy as np
from mesa import Model  # type: ignore[import-untyped]
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent  # type: ignore[import-untyped]
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT, CELL, BOIDS, STEPS = 640, 400, 24, 200, 100
SPEED, SIGHT, ELBOW_ROOM = 4, 45, 14


# Mesa ships no type information, so to mypy its classes are `Any`.
class Boid(ContinuousSpaceAgent):  # type: ignore[misc]
    def __init__(self, model: "Flock") -> None:
        super().__init__(model.space, model)
        self.position = self.rng.uniform(0, (WIDTH, HEIGHT))
        self.heading = self.rng.normal(size=2)

    def step(self) -> None:
        """Reynolds's rules: fly as the neighbours do and towards them, but not too close."""
        others, distances = self.get_neighbors_in_radius(SIGHT)
        if others:
            offsets = self.space.calculate_difference_vector(self.position, others)
            alignment = np.mean([other.heading for other in others], axis=0)
            crowding = offsets[distances < ELBOW_ROOM].sum(axis=0)
            self.heading += 0.15 * alignment + 0.004 * offsets.mean(axis=0) - 0.012 * crowding
        self.heading /= np.linalg.norm(self.heading)
        self.position = self.position + SPEED * self.heading


class Flock(Model):  # type: ignore[misc]
    """The model knows nothing of drawing."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        self.space = ContinuousSpace([[0, WIDTH], [0, HEIGHT]], True, self.random, n_agents=BOIDS)
        Boid.create_agents(self, BOIDS)

    def step(self) -> None:
        self.agents.shuffle_do("step")


def dart() -> NDArray[np.uint8]:
    """A white arrowhead that points right, for tints to colour."""
    y, x = np.mgrid[:CELL, :CELL] - (CELL - 1) / 2
    inside = np.minimum(0.4 * (CELL / 2 - x) - abs(y), x + 0.5 * abs(y) + CELL / 4)
    white = np.full((CELL, CELL, 3), 255)
    return np.dstack([white, 255 * np.clip(inside, 0, 1)]).astype(np.uint8)


def pose(birds: mp.Sprites, flock: Flock) -> None:
    """Copies the agents into columns. Colour shows the heading, so each flock has its own."""
    x, y = np.transpose(flock.agents.get("heading"))
    angle = np.arctan2(y, x)
    rgb = 165 + 90 * np.cos(angle[:, None] + np.radians([0, 120, 240]))
    tint = np.column_stack([rgb, np.full(len(angle), 255)]).astype(np.uint8)
    birds.set(xy=np.array(flock.agents.get("position")), rotation=angle, tint=tint, scale=0.75)


def main(socket: str | None = None) -> None:
    flock, film = Flock(seed=1), []
    with mp.connect(f"unix:{socket}") if socket else mp.launch() as server:
        scene = server.scene()
        view = scene.view(WIDTH, HEIGHT, format="rgb", background=(16, 20, 36, 255))
        birds = scene.sprites(server.sheet(dart(), filter="linear"))

        # A model that blows up is told which agent did, and the same objects work on.
        try:
            birds.set(xy=np.array([[0, 0], [np.nan, 0]]))
            scene.step()
        except mp.Rejected as error:
            print(error)

        for _ in range(STEPS):
            flock.step()
            pose(birds, flock)
            film.append(Image.fromarray(view.render()))
    film[0].save("flock.png", save_all=True, append_images=film[1:], duration=33, compress_level=1)
    print("wrote flock.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
