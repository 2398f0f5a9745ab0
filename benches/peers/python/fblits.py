"""Draws `flat` with pygame-ce, and times the `fblits` call alone."""

import os
import time

import load
import numpy as np
from PIL import Image

# pygame reads these as it is imported. Its greeting would spoil the report.
os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy")
import pygame


class Blitter:
    adapter = f"pygame-ce {pygame.version.ver}"

    def __init__(self, workload: load.Workload) -> None:
        # `convert_alpha` needs a display to take its pixel format from.
        pygame.display.set_mode((1, 1), depth=32)
        side, cell = len(workload.sheet), workload.cell
        sheet = pygame.image.frombytes(workload.sheet.tobytes(), (side, side), "RGBA")
        sheet = sheet.convert_alpha().premul_alpha()
        corners = range(0, side, cell)
        # Copies, because blitting from a subsurface is slower.
        self.frames = [sheet.subsurface(x, y, cell, cell).copy() for y in corners for x in corners]
        self.target = pygame.Surface(workload.view, depth=32)
        self.workload = workload
        self.blits: list[tuple[pygame.Surface, pygame.Rect]] = []

    def prepare(self) -> None:
        xy, cell = self.workload.xy, self.workload.cell
        order = np.argsort(xy[:, 1], kind="stable")
        rows = zip(self.workload.frame[order].tolist(), (xy[order] - cell / 2).tolist(), strict=True)
        self.blits = [(self.frames[frame], pygame.Rect(x, y, cell, cell)) for frame, (x, y) in rows]
        # Last, so that the call finds its target in the cache.
        self.target.fill("black")

    def draw(self) -> float:
        self.target.fblits(self.blits, pygame.BLEND_PREMULTIPLIED)
        return time.perf_counter()

    def picture(self) -> Image.Image:
        return Image.frombytes("RGB", self.workload.view, pygame.image.tobytes(self.target, "RGB"))


if __name__ == "__main__":
    parser = load.parser(__doc__)
    args = parser.parse_args()
    if args.scene != "flat":
        parser.error("fblits cannot rotate, scale or tint, so it draws only flat")
    workload = load.Workload(args)
    load.measure(args, workload, Blitter(workload))
