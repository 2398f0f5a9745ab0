"""Draws scenes with no art in Multiplane and in pygame-ce, and fails if their pictures differ."""

import argparse
import gc
import importlib

import multiplane as mp
import pygame

SCENES = ["circles", "labels", "heatmap", "car"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES)
parser.add_argument("--backend", default="cpu")
parser.add_argument("--rounds", type=int, default=3, help="turns that each side gets")
parser.add_argument("--frames", type=int, default=50, help="frames to time in each turn")
args = parser.parse_args()

# Converting a surface needs a display to take its pixel format from.
pygame.display.set_mode((1, 1), depth=32)
pygame.font.init()
# As in timeit: collections would fall mostly on pygame, which makes more objects.
gc.disable()
print("| Median ms | pygame-ce's way | Multiplane | pygame-ce | Ratio | Target | Met | Pictures differ by |")
print("|---|---|--:|--:|--:|--:|---|--:|")
for scene in args.scenes:
    with mp.launch(backend=args.backend, transport="ring") as server:
        for contest in importlib.import_module(f"figures.{scene}").contests(server):
            print(*contest.rows(args.rounds, args.frames), sep="\n", flush=True)
