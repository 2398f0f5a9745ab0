"""Draws `worlds` with pygame-ce, from maps drawn beforehand, and times it up to the finished array."""

import itertools
import os
import time

import load
import numpy as np
from numpy.typing import NDArray
from PIL import Image

# pygame reads these as it is imported. Its greeting would spoil the report.
os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy")
import pygame


def cut(sheet: NDArray[np.uint8], cell: int) -> NDArray[np.uint8]:
    across = len(sheet) // cell
    return sheet.reshape(across, cell, across, cell, 4).swapaxes(1, 2).reshape(-1, cell, cell, 4)


def surface(pixels: NDArray[np.uint8]) -> pygame.Surface:
    """It shares the memory of a contiguous array."""
    height, width, channels = pixels.shape
    return pygame.image.frombuffer(pixels.data, (width, height), "RGB" if channels == 3 else "RGBA")


class Tuned:
    """Blits 24-bit maps straight into the array, and culls and sorts all worlds at once with NumPy."""

    adapter = f"pygame-ce {pygame.version.ver}"

    def __init__(self, worlds: load.Worlds) -> None:
        # Converting a surface needs a display to take its pixel format from.
        pygame.display.set_mode((1, 1), depth=32)
        tiles, side = cut(worlds.tile_sheet, worlds.cell)[..., :3], worlds.tile.shape[1] * worlds.cell
        self.maps = [surface(map_) for map_ in tiles[worlds.tile].swapaxes(2, 3).reshape(-1, side, side, 3)]
        self.frames = [surface(frame).convert_alpha() for frame in cut(worlds.sprite_sheet, worlds.cell)]
        self.pixels = np.zeros((worlds.count, worlds.side, worlds.side, 3), np.uint8)
        self.targets = [surface(picture) for picture in self.pixels]
        self.worlds = worlds

    def prepare(self) -> None:
        pass

    def draw(self) -> float:
        worlds, cell = self.worlds, self.worlds.cell
        origin = (worlds.side / 2 - worlds.center).astype(np.int32)
        at = worlds.xy.astype(np.int32) + (origin - cell // 2).take(worlds.world, axis=0)
        near = (at + (cell - 1)).view(np.uint32) < worlds.side + cell - 1
        rows = np.flatnonzero(near[:, 0] & near[:, 1])
        rows = rows[np.lexsort((at[rows, 1], worlds.world[rows]))]
        frames = map(self.frames.__getitem__, worlds.frame[rows].tolist())
        blits = list(zip(frames, at[rows].tolist(), strict=True))
        spans = itertools.pairwise(np.searchsorted(worlds.world[rows], np.arange(worlds.count + 1)).tolist())
        for target, map_, corner, (start, end) in zip(
            self.targets, self.maps, origin.tolist(), spans, strict=True
        ):
            target.blit(map_, corner)
            target.fblits(blits[start:end])
        return time.perf_counter()

    def picture(self) -> Image.Image:
        return Image.fromarray(self.pixels.reshape(-1, self.worlds.side, 3))


class Usual(Tuned):
    """Draws each world on a surface in the display's format and copies it out, as environments do."""

    def __init__(self, worlds: load.Worlds) -> None:
        super().__init__(worlds)
        self.maps = [map_.convert() for map_ in self.maps]
        self.screen = pygame.Surface((worlds.side, worlds.side), depth=32)
        self.spans = list(itertools.pairwise(np.searchsorted(worlds.world, np.arange(worlds.count + 1))))

    def draw(self) -> float:
        worlds = self.worlds
        for map_, center, (start, end), picture in zip(
            self.maps, worlds.center, self.spans, self.pixels, strict=True
        ):
            origin = worlds.side / 2 - center
            rows = start + np.argsort(worlds.xy[start:end, 1], kind="stable")
            at = worlds.xy[rows] + (origin - worlds.cell / 2)
            frames = map(self.frames.__getitem__, worlds.frame[rows].tolist())
            self.screen.blit(map_, origin.tolist())
            self.screen.fblits(zip(frames, at.tolist(), strict=True))
            picture.reshape(-1)[:] = np.frombuffer(pygame.image.tobytes(self.screen, "RGB"), np.uint8)
        return time.perf_counter()


if __name__ == "__main__":
    parser = load.parser(__doc__)
    parser.set_defaults(scene="worlds", sprites=8192)
    parser.add_argument("--usual", action="store_true", help="draw as pygame programs usually do, untuned")
    args = parser.parse_args()
    if args.scene != "worlds":
        parser.error("this draws only worlds")
    workload = load.Worlds(args)
    load.measure(args, workload, Usual(workload) if args.usual else Tuned(workload))
