"""A 512x512 grid of floats from 0 to 1, all new on every frame, through a colour map."""

from collections.abc import Iterator

import multiplane as mp
import numpy as np
import pygame

from .contest import Contest, Side

SIDE = 512
# From black through red and yellow to white.
COLORS = np.clip(3 * np.arange(256)[:, None] - [0, 255, 510], 0, 255).astype(np.uint8)


class Ripples:
    def __init__(self) -> None:
        self.phase = np.hypot(*np.ogrid[-200 : SIDE - 200, -300 : SIDE - 300]).astype(np.float32) / 12
        self.values = np.zeros((SIDE, SIDE), np.float32)

    def step(self) -> None:
        self.phase -= 0.4
        self.values[:] = 0.5 + 0.5 * np.sin(self.phase)


def multiplane(server: mp.Server, zoom: int) -> Side:
    sim, scene = Ripples(), server.scene()
    grid = scene.heatmaps(colors=COLORS.tolist())
    grid.set(count=1, values=sim.values, size=zoom, range=(0, 1))
    return Side.of_view(sim, lambda: grid.set(values=sim.values), scene.view(zoom * SIDE, zoom * SIDE))


def looked_up(zoom: int) -> Side:
    """NumPy looks the colours up, and `surfarray` copies them in."""
    sim, target = Ripples(), pygame.Surface((zoom * SIDE, zoom * SIDE), depth=32)
    cells = target if zoom == 1 else pygame.Surface((SIDE, SIDE), depth=32)
    table = np.array([cells.map_rgb(color) for color in COLORS.tolist()], np.uint32)

    def draw() -> None:
        pygame.surfarray.blit_array(cells, table.take((sim.values * 255).astype(np.uint8)).T)
        if zoom != 1:
            pygame.transform.scale(cells, target.size, target)

    return Side.of_surface(sim, draw, target)


def paletted(zoom: int) -> Side:
    """NumPy writes straight into a surface with a palette, and SDL looks the colours up."""
    sim, target = Ripples(), pygame.Surface((zoom * SIDE, zoom * SIDE), depth=32)
    cells = target if zoom == 1 else pygame.Surface((SIDE, SIDE), depth=32)
    levels = np.zeros((SIDE, SIDE), np.uint8)
    indexed = pygame.image.frombuffer(levels.data, (SIDE, SIDE), "P")
    indexed.set_palette(COLORS.tolist())

    def draw() -> None:
        np.multiply(sim.values, 255, out=levels, casting="unsafe")
        cells.blit(indexed)
        if zoom != 1:
            pygame.transform.scale(cells, target.size, target)

    return Side.of_surface(sim, draw, target)


def contests(server: mp.Server) -> Iterator[Contest]:
    for zoom in 1, 2:
        rivals = {"`surfarray`": looked_up(zoom), "A surface with a palette": paletted(zoom)}
        name = f"A 512×512 heat map, {zoom * SIDE} pixels wide"
        yield Contest(name, 2, multiplane(server, zoom), rivals)
