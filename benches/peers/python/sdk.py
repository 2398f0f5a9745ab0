"""Draws a benchmark scene with Multiplane's Python SDK over the rings, and times the round trip."""

import os
import time

import load
import multiplane as mp
from PIL import Image


class Client:
    """Sends the same frames as `multiplane load`."""

    adapter = "Multiplane from Python"

    def __init__(self, server: mp.Server, workload: load.Workload, flat: bool) -> None:
        cell, split = workload.cell, workload.first_additive
        sheet = server.sheet(
            workload.sheet, cell=(cell, cell), filter="linear" if workload.bilinear else "nearest"
        )
        scene = server.scene()
        self.view = scene.view(*workload.view)
        self.batches = []
        for rows, additive in [(slice(split), False), (slice(split, None), True)]:
            xy = workload.xy[rows]
            if len(xy) == 0:
                continue
            batch = scene.sprites(sheet, sort="y", blend="additive" if additive else "normal")
            batch.set(xy=xy, frame=workload.frame[rows])
            if not flat:
                batch.set(scale=workload.scale[rows], tint=workload.tint[rows])
            # These are views of the workload's arrays, which each tick rewrites.
            self.batches.append((batch, xy, None if flat else workload.rotation[rows]))

    def prepare(self) -> None:
        pass

    def draw(self) -> float:
        for batch, xy, rotation in self.batches:
            batch.set(xy=xy, rotation=rotation)
        with self.view.borrow():
            return time.perf_counter()

    def picture(self) -> Image.Image:
        return Image.fromarray(self.view.render())


if __name__ == "__main__":
    parser = load.parser(__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--multiplane", help="the daemon's program, in place of the SDK's own")
    args = parser.parse_args()
    if args.multiplane:
        os.environ["MULTIPLANE_BIN"] = args.multiplane
    workload = load.Workload(args)
    with mp.launch(backend=args.backend, transport="ring") as server:
        load.measure(args, workload, Client(server, workload, flat=args.scene == "flat"))
