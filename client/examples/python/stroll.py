"""A crowd walks along a tilemap, under a parallax sky. Usage: python stroll.py [SOCKET]"""

import sys

import multiplane as mp
import numpy as np
from numpy.typing import NDArray
from PIL import Image

WIDTH, HEIGHT, CELL, COLUMNS, ROWS, WALKERS, TICKS = 480, 270, 16, 120, 9, 150, 60
SKY, HERO = (150, 200, 245), (255, 60, 50)


def ground() -> NDArray[np.uint8]:
    """Three speckled tiles: two of grass, and one of road."""
    colors = np.repeat([(92, 160, 72), (80, 148, 66), (196, 172, 124)], CELL, axis=0)
    return np.asarray(colors + np.random.default_rng(0).integers(-8, 8, (CELL, 3 * CELL, 1)), np.uint8)


def walker() -> NDArray[np.uint8]:
    """Three white poses of a stride, for tints to colour."""
    y, x = np.mgrid[:CELL, :CELL] - np.array([0, 7.5])[:, None, None]
    body = (np.hypot(x, y - 2) < 2.5) | ((abs(x) < 3) & (abs(y - 7.5) < 3))
    poses = [body | ((y > 10) & (abs(abs(x) - 0.5 - stride * (y - 10)) < 1)) for stride in (0, 0.35, 0.7)]
    return np.asarray(np.hstack(poses)[..., None] * np.full(4, 255), np.uint8)


def hills() -> NDArray[np.uint8]:
    """A white ridge whose ends meet."""
    y, x = np.mgrid[:96, :256]
    ridge = 40 + 22 * np.sin(x * np.pi / 128) + 9 * np.sin(x * np.pi * 3 / 128 + 1)
    return np.dstack([np.full((96, 256, 3), 255), 255 * np.clip(y - ridge, 0, 1)]).astype(np.uint8)


def main(socket: str | None = None) -> None:
    random, film = np.random.default_rng(1), []
    with mp.connect(f"unix:{socket}") if socket else mp.launch() as server:
        scene = server.scene(tick_rate=20, interpolate=True)
        view = scene.view(WIDTH, HEIGHT, "rgb", background=SKY)

        ridge = server.sheet(hills())
        scene.parallax(ridge, -3, factor=(0.8, 0), offset=(0, -96), repeat="x", tint=(140, 170, 205))
        scene.parallax(ridge, -2, factor=(0.5, 0), offset=(90, -60), repeat="x", tint=(84, 130, 120))

        tiles = random.integers(0, 2, (ROWS, COLUMNS))
        tiles[3:6] = 2
        field = scene.tilemap(server.sheet(ground(), cell=(CELL, CELL)), tiles, layer=-1)

        clips = {"walk": mp.Clip([0, 1, 2], ms=100, play="ping-pong")}
        crowd = scene.sprites(server.sheet(walker(), (CELL, CELL), pivot=(0.5, 1), clips=clips), sort="y")
        xy = random.uniform((0, CELL), (COLUMNS * CELL, ROWS * CELL), (WALKERS, 2))
        speed, tint = random.uniform(-3, 3, WALKERS), random.integers(20, 200, (WALKERS, 3))
        xy[0], speed[0], tint[0] = (200, 72), 6, HERO
        start = random.integers(-8, 0, WALKERS)
        crowd.set(xy=xy, id=np.arange(WALKERS), tint=tint, scale=2, clip="walk", start=start)

        view.follow(crowd, id=0, smoothing=3, dead_zone=(40, 40))
        view.bounds((0, ROWS * CELL - HEIGHT, COLUMNS * CELL, HEIGHT))
        scene.step()

        # The sheet has no tile 7. The frame is rejected whole, and the same objects work on.
        try:
            field.patch((3, 4), 7)
            scene.step()
        except mp.Rejected as error:
            print(error)

        # From here on only positions are sent, and each tick is drawn twice.
        for _ in range(TICKS):
            xy[:, 0] += speed
            crowd.set(xy=xy)
            film += [Image.fromarray(view.render(fraction=0.5)), Image.fromarray(view.redraw())]
        print("the hero is at pixel {:.0f}, {:.0f}".format(*view.to_screen(xy[0])))
    film[0].save("stroll.png", save_all=True, append_images=film[1:], duration=25, compress_level=1)
    print("wrote stroll.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
