"""The scene, the command line and the frame loop of the Python programs, which mirror src/load.rs."""

import argparse
import gc
import io
import json
import subprocess
import time
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray
from PIL import Image


def parser(description: str | None) -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("--columns", required=True, help="the program of this package that writes scenes")
    flags.add_argument("--scene", default="flat")
    flags.add_argument("--sprites", type=int, default=50_000)
    flags.add_argument("--warmup", type=int, default=3, help="frames to draw before timing starts")
    flags.add_argument("--frames", type=int, default=50, help="frames to time")
    flags.add_argument("--json", action="store_true", help="print the result as one JSON object")
    flags.add_argument("--out", help="save the last picture as a PNG file")
    return flags


class Dump:
    """A scene of benches/workloads, as src/bin/columns.rs writes it."""

    def __init__(self, args: argparse.Namespace) -> None:
        rows, ticks = args.sprites, args.warmup + args.frames
        command = [args.columns, f"--scene={args.scene}", f"--sprites={rows}", f"--ticks={ticks}"]
        # Read whole, so that the writer is gone before timing starts.
        self._dump = io.BytesIO(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        self._header = json.loads(self._dump.readline())
        self._moving: list[NDArray[Any]] = []

    def step(self) -> None:
        """Moves the scene to the next tick, in place, as a sim would."""
        for array in self._moving:
            self._fill(array)

    def _read(self, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        return self._fill(np.empty(shape, dtype))

    def _fill(self, array: NDArray[Any]) -> NDArray[Any]:
        if self._dump.readinto(array.data) != array.nbytes:
            raise EOFError("the scene ends early")
        return array


class Workload(Dump):
    """`flat`, `spin` or `haze`."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__(args)
        header, rows = self._header, args.sprites
        self.view: tuple[int, int] = tuple(header["view"])
        self.cell: int = header["cell"]
        self.bilinear: bool = header["bilinear"]
        self.first_additive: int = header["first_additive"]
        self.sheet = self._read(np.uint8, header["sheet_side"], header["sheet_side"], 4)
        self.frame = self._read(np.uint32, rows)
        self.scale = self._read(np.float32, rows)
        self.tint = self._read(np.uint8, rows, 4)
        self.xy = np.zeros((rows, 2), np.float32)
        self.rotation = np.zeros(rows, np.float32)
        self._moving = [self.xy, self.rotation]


class Worlds(Dump):
    """`worlds`. Its rows are in order of world."""

    def __init__(self, args: argparse.Namespace) -> None:
        super().__init__(args)
        header, rows = self._header, args.sprites
        self.count: int = header["worlds"]
        self.side: int = header["view_side"]
        self.cell: int = header["cell"]
        self.tile_sheet = self._read(np.uint8, header["sheet_side"], header["sheet_side"], 4)
        self.sprite_sheet = self._read(np.uint8, *self.tile_sheet.shape)
        self.tile = self._read(np.int32, self.count, header["map_side"], header["map_side"])
        self.world = self._read(np.uint32, rows)
        self.frame = self._read(np.uint32, rows)
        self.xy = np.zeros((rows, 2), np.float32)
        self.center = np.zeros((self.count, 2), np.float64)
        self._moving = [self.xy, self.center]


class Renderer(Protocol):
    adapter: str

    def prepare(self) -> None:
        """The work that the renderer is not charged for."""

    def draw(self) -> float:
        """Draws the tick, and returns the `time.perf_counter()` at which its pixels were readable."""

    def picture(self) -> Image.Image:
        """The last tick's."""


def measure(args: argparse.Namespace, workload: Dump, renderer: Renderer) -> None:
    """Prints the report of src/report.rs, with the time that counts as `composite_ms`."""
    # As in timeit: a collection would walk pygame's list of 50,000 tuples.
    gc.disable()
    samples = []
    for _ in range(args.warmup + args.frames):
        workload.step()
        start = time.perf_counter()
        renderer.prepare()
        prepared = time.perf_counter()
        samples.append((prepared - start, renderer.draw() - prepared))
    prepare, draw = np.array(samples[args.warmup :]).T * 1e3
    if args.out:
        renderer.picture().save(args.out, "PNG", compress_level=1)
    if not args.json:
        print(f"{renderer.adapter}: {np.median(prepare):.2f} ms to prepare, {np.median(draw):.2f} ms to draw")
        return
    stages = {"round_trip_ms": prepare + draw, "prepare_ms": prepare, "composite_ms": draw}
    report = {name: {"p50": np.median(ms), "p99": np.percentile(ms, 99)} for name, ms in stages.items()}
    print(json.dumps({"adapter": renderer.adapter, "fps": 1e3 / np.mean(prepare + draw), **report}))
