"""Draws Box2D bodies: a node for each body, and hanging from it a polygon for each fixture."""

from collections.abc import Sequence
from typing import Any

import multiplane as mp
import numpy as np
from numpy.typing import ArrayLike


class Bodies:
    """For a scene with y up. The first body's node has the id 1, the next 2, and so on."""

    def __init__(self, scene: mp.Scene, layer: int, outline: ArrayLike | None = None) -> None:
        self.nodes = scene.nodes(layer)
        self.fixtures = scene.polygons(pixel_stroke=True)
        self.fixtures.set(stroke=outline, width=0 if outline is None else 1.5)
        self.bodies: Sequence[Any] = []

    def show(self, bodies: Sequence[Any], colors: Sequence[ArrayLike]) -> None:
        """Sends the shapes, which is needed only once for each episode."""
        self.bodies = bodies
        self.nodes.set(id=range(1, len(bodies) + 1))
        parts = [(at, fixture) for at, body in enumerate(bodies) for fixture in body.fixtures]
        self.fixtures.set(
            points=[fixture.shape.vertices for _, fixture in parts],
            parent=[at + 1 for at, _ in parts],
            fill=np.array([colors[at] for at, _ in parts]),
        )

    def move(self) -> None:
        """Box2D's angles are anticlockwise."""
        poses = np.array([(*body.position.tuple, -body.angle) for body in self.bodies])
        self.nodes.set(xy=poses[:, :2], rotation=poses[:, 2])
