"""50,000 filled circles, with radii of 2 to 6."""

import functools
from collections.abc import Iterator

import multiplane as mp
import numpy as np
import pygame

from .contest import Contest, Side
from .swarm import VIEW, Swarm


class Circles(Swarm):
    def __init__(self) -> None:
        super().__init__(50_000)
        self.radius = self.rng.integers(2, 7, len(self.xy))


def multiplane(server: mp.Server) -> Side:
    sim, scene = Circles(), server.scene()
    circles = scene.circles()
    circles.set(sim.xy, radius=sim.radius, fill=sim.color)
    return Side.of_view(sim, lambda: circles.set(sim.xy), scene.view(*VIEW))


def drawn() -> Side:
    """With hard edges, since `aacircle` is slower."""
    sim, target = Circles(), pygame.Surface(VIEW, depth=32)
    colors, radii = [target.map_rgb(color) for color in sim.color.tolist()], sim.radius.tolist()

    def draw() -> None:
        target.fill("black")
        circle, centers = pygame.draw.circle, zip(*np.rint(sim.xy).astype(np.int32).T.tolist(), strict=True)
        for color, center, radius in zip(colors, centers, radii, strict=True):
            circle(target, color, center, radius)

    return Side.of_surface(sim, draw, target)


def blitted() -> Side:
    """One smooth sprite for each pair of a colour and a radius, which works only while those are few."""
    sim, target = Circles(), pygame.Surface(VIEW, depth=32)

    @functools.cache
    def sprite(radius: int, *color: int) -> pygame.Surface:
        large = pygame.Surface((16 * radius, 16 * radius), pygame.SRCALPHA)
        pygame.draw.circle(large, color, large.get_rect().center, 8 * radius)
        # Averaging with clear black premultiplies it.
        return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))

    sprites = list(map(sprite, sim.radius.tolist(), *sim.color.T.tolist()))
    to_corner = np.repeat(0.5 - sim.radius[:, None], 2, axis=1).astype(np.float32)

    def draw() -> None:
        target.fill("black")
        corners = zip(*(sim.xy + to_corner).astype(np.int32).T.tolist(), strict=True)
        target.fblits(zip(sprites, corners, strict=True), pygame.BLEND_PREMULTIPLIED)

    return Side.of_surface(sim, draw, target)


def contests(server: mp.Server) -> Iterator[Contest]:
    rivals = {"`draw.circle`": drawn(), "`fblits` of circles drawn beforehand": blitted()}
    yield Contest("50,000 circles", 2, multiplane(server), rivals)
