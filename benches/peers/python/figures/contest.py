"""Timing some ways to draw one scene, and checking that their pictures agree."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import multiplane as mp
import numpy as np
import pygame
from PIL import Image

WARMUP = 3
# Pictures are compared as the means of blocks of this side, since pygame rounds places and hints text.
BLOCK = 8
# How far apart they may be, as a share of how far ours is from a blank picture of its mean colour.
TOLERANCE = 0.5


class Sim(Protocol):
    def step(self) -> None:
        """Works out the next tick, which is never timed."""


@dataclass
class Side:
    """One way to draw a scene. Each has a sim of its own, from the same seed."""

    sim: Sim
    # Returns once the tick's pixels are readable.
    draw: Callable[[], object]
    picture: Callable[[], Image.Image]

    @classmethod
    def of_view(cls, sim: Sim, send: Callable[[], None], view: mp.View[mp.Pixels]) -> "Side":
        def draw() -> None:
            send()
            with view.borrow():
                pass

        return cls(sim, draw, lambda: Image.fromarray(view.render()).convert("RGB"))

    @classmethod
    def of_surface(cls, sim: Sim, draw: Callable[[], object], target: pygame.Surface) -> "Side":
        return cls(
            sim, draw, lambda: Image.frombytes("RGB", target.size, pygame.image.tobytes(target, "RGB"))
        )

    def turn(self, frames: int) -> float:
        """The median time of some frames, in milliseconds."""
        times = []
        for _ in range(WARMUP + frames):
            self.sim.step()
            start = time.perf_counter()
            self.draw()
            times.append(time.perf_counter() - start)
        return float(np.median(times[WARMUP:])) * 1e3


@dataclass
class Contest:
    name: str
    # How many times as fast as each rival Multiplane should be.
    target: float
    ours: Side
    rivals: dict[str, Side]

    def rows(self, rounds: int, frames: int) -> list[str]:
        """A row of the table for each rival. The sides take turns, and another goes first in each round."""
        sides = [self.ours, *self.rivals.values()]
        times = np.zeros((rounds, len(sides)))
        for round_ in range(rounds):
            for at in np.roll(range(len(sides)), -round_):
                times[round_, at] = sides[at].turn(frames)
        ours, *others = np.median(times, axis=0)
        return [
            f"| {self.name} | {label} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f}× | {self.target}× "
            f"| {'yes' if theirs / ours >= self.target else '**no**'} | {self._difference(rival):.0%} |"
            for (label, rival), theirs in zip(self.rivals.items(), others, strict=True)
        ]

    def _difference(self, rival: Side) -> float:
        pictures = {"multiplane": self.ours.picture(), "pygame": rival.picture()}
        ours, theirs = (np.asarray(picture.reduce(BLOCK), np.float64) for picture in pictures.values())
        difference = float(np.abs(ours - theirs).mean() / np.abs(ours - ours.mean(axis=(0, 1))).mean())
        if difference <= TOLERANCE:
            return difference
        folder = tempfile.mkdtemp(prefix="multiplane-peers-")
        for name, picture in pictures.items():
            picture.save(f"{folder}/{name}.png")
        raise SystemExit(f"the pictures of {self.name} differ by {difference:.0%}; they are in {folder}")
