"""2,000 moving labels. Both sides use the font that comes with pygame."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import multiplane as mp
import numpy as np
import pygame

from .contest import Contest, Side
from .swarm import VIEW, Swarm

FONT, SIZE = Path(pygame.__file__).with_name(pygame.font.get_default_font()), 14


class Labels(Swarm):
    """No two are alike, and if they change, none ever comes back."""

    def __init__(self, changing: bool) -> None:
        super().__init__(2000)
        self.changing, self.score = changing, self.rng.uniform(10, 50, len(self.xy))
        self._write()

    def step(self) -> None:
        super().step()
        if self.changing:
            self.score += 0.1
            self._write()

    def _write(self) -> None:
        self.text = [f"No {row}: {score:.1f}" for row, score in enumerate(self.score.tolist())]


def multiplane(server: mp.Server, changing: bool) -> Side:
    sim, scene = Labels(changing), server.scene()
    texts = scene.texts(fonts=server.font(FONT))
    texts.set(sim.xy, text=sim.text, size=SIZE, anchor=(0, 0.5), fill=sim.color)
    return Side.of_view(
        sim, lambda: texts.set(sim.xy, text=sim.text if changing else None), scene.view(*VIEW)
    )


def rendered(changing: bool = False, beforehand: bool = False) -> Side:
    sim, target, font = Labels(changing), pygame.Surface(VIEW, depth=32), pygame.Font(FONT, SIZE)
    colors = [pygame.Color(color) for color in sim.color.tolist()]
    to_corner = np.array([0.5, 0.5 - font.get_height() / 2], np.float32)

    def render() -> Iterable[pygame.Surface]:
        return (font.render(text, True, color) for text, color in zip(sim.text, colors, strict=True))

    kept = [label.convert_alpha().premul_alpha() for label in render()] if beforehand else None

    def draw() -> None:
        target.fill("black")
        corners = zip(*(sim.xy + to_corner).astype(np.int32).T.tolist(), strict=True)
        target.fblits(zip(kept or render(), corners, strict=True), pygame.BLEND_PREMULTIPLIED if kept else 0)

    return Side.of_surface(sim, draw, target)


def contests(server: mp.Server) -> Iterator[Contest]:
    rivals = {"`Font.render` each frame": rendered(), "Rendered beforehand": rendered(beforehand=True)}
    yield Contest("2,000 labels", 2, multiplane(server, changing=False), rivals)
    rivals = {"`Font.render` each frame": rendered(changing=True)}
    yield Contest("2,000 labels that change", 2, multiplane(server, changing=True), rivals)
