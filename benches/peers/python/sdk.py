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


class WorldsClient:
    """The same for `worlds`."""

    adapter = Client.adapter

    def __init__(self, server: mp.Server, worlds: load.Worlds) -> None:
        cell = (worlds.cell, worlds.cell)
        scene = server.scene(worlds=worlds.count)
        self.view = scene.view(worlds.side, worlds.side, format="rgb")
        scene.tilemap(server.sheet(worlds.tile_sheet, cell=cell), worlds.tile, layer=-1)
        self.batch = scene.sprites(server.sheet(worlds.sprite_sheet, cell=cell), sort="y")
        self.batch.set(xy=worlds.xy, world=worlds.world, frame=worlds.frame)
        self.worlds = worlds

    def prepare(self) -> None:
        pass

    def draw(self) -> float:
        self.batch.set(xy=self.worlds.xy)
        self.view.camera(center=self.worlds.center)
        with self.view.borrow():
            return time.perf_counter()

    def picture(self) -> Image.Image:
        return Image.fromarray(self.view.render().reshape(-1, self.worlds.side, 3))


if __name__ == "__main__":
    parser = load.parser(__doc__)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--multiplane", help="the daemon's program, in place of the SDK's own")
    args = parser.parse_args()
    if args.multiplane:
        os.environ["MULTIPLANE_BIN"] = args.multiplane
    workload = load.Worlds(args) if args.scene == "worlds" else load.Workload(args)
    with mp.launch(backend=args.backend, transport="ring") as server:
        if isinstance(workload, load.Worlds):
            load.measure(args, workload, WorldsClient(server, workload))
        else:
            load.measure(args, workload, Client(server, workload, flat=args.scene == "flat"))
