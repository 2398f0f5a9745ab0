"""Robot arms in many worlds find a ball with a wrist camera's RGB-D. Usage: python arms.py [SOCKET]"""

import sys

import multiplane as mp
import numpy as np
from numpy.typing import NDArray
from PIL import Image

WORLDS, SIDE, STEPS = 8, 96, 50
WIDTH, HEIGHT = 4 * SIDE + 96, 4 * SIDE
# The ids of each world's nodes, from the base up, and of its ball.
BASE, SHOULDER, ELBOW, WRIST, BALL = 1, 2, 3, 4, 9
PEDESTAL, LINK, RADIUS = 0.16, 0.45, 0.04
STEEL, ORANGE, WHITE, INK = (60, 66, 80), (250, 130, 40), (235, 235, 240), (24, 28, 44)

Floats = NDArray[np.float64]


def build(server: mp.Server, scene: mp.Scene) -> mp.Nodes:
    """Gives every world an arm. From then on, only the orientations of its joints are sent."""
    joints, worlds = scene.nodes(), np.arange(WORLDS)
    for joint, height in (BASE, 0), (SHOULDER, PEDESTAL), (ELBOW, LINK), (WRIST, LINK):
        joints.append(position=(0, height, 0), id=joint, parent=joint - 1, world=worlds)

    paint = server.material(roughness=0.35)
    links = scene.meshes(server.capsule((0.075, LINK, 0.075)), material=paint)
    drums, blocks = (scene.meshes(mesh, material=paint) for mesh in (server.cylinder(), server.box()))
    drums.append((0, 0.02, 0), scale=(0.26, 0.04, 0.26), tint=STEEL, parent=BASE, world=worlds)
    drums.append((0, 0.08, 0), scale=0.13, tint=STEEL, parent=BASE, world=worlds)
    for joint, size in (SHOULDER, 0.13), (ELBOW, 0.11), (WRIST, 0.085):
        drums.append(orientation=(0, 0, 1, 1), scale=size, tint=ORANGE, parent=joint, world=worlds)
    for joint in SHOULDER, ELBOW:
        links.append((0, LINK / 2, 0), tint=WHITE, parent=joint, world=worlds)
    blocks.append((0, 0.06, 0), scale=(0.13, 0.04, 0.05), tint=STEEL, parent=WRIST, world=worlds)
    for side in -0.055, 0.055:
        blocks.append((side, 0.12, 0), scale=(0.014, 0.1, 0.035), tint=WHITE, parent=WRIST, world=worlds)

    checks = mp.Texture([[215, 185], [185, 215]], filter="nearest", scale=8)
    table = server.material((150, 190, 215), color_map=checks, roughness=0.9)
    scene.meshes(server.box((2, 0.06, 2)), material=table, all_worlds=True).set((0, -0.03, 0))
    return joints


def pose(joints: mp.Nodes, wrist: Floats) -> None:
    """Puts each world's wrist at a point, with its hand pointing down."""
    x, y, z = (wrist - (0, PEDESTAL, 0)).T
    bend = np.arccos(np.linalg.norm([x, y, z], axis=0) / (2 * LINK))
    lean = np.arctan2(np.hypot(x, z), y)
    half = np.concatenate([np.arctan2(x, z), lean - bend, 2 * bend, np.pi - lean - bend]) / 2
    axes = np.repeat([(0, 1, 0), (1, 0, 0), (1, 0, 0), (1, 0, 0)], WORLDS, axis=0)
    joints.set(orientation=np.c_[axes * np.sin(half)[:, None], np.cos(half)])


def main(socket: str | None = None) -> None:
    random, film = np.random.default_rng(2), []
    with mp.connect(f"unix:{socket}") if socket else mp.launch() as server:
        scene = server.scene(worlds=WORLDS)
        joints = build(server, scene)
        balls = random.uniform((-0.25, RADIUS, 0.3), (0.25, RADIUS, 0.62), (WORLDS, 3))
        tint = 140 + 115 * np.cos(np.linspace(0, 5.5, WORLDS)[:, None] + np.radians([0, 120, 240]))
        scene.meshes(server.sphere(2 * RADIUS)).set(
            balls, world=np.arange(WORLDS), id=BALL, tint=tint.round()
        )

        wrists = scene.view(SIDE, SIDE, "rgb", background=INK, ids=True, depth=True)
        wrists.eye((0, 0.085, 0), (0, 1, 0), up=(0, 0, -1), fov=1.5, near=0.01, parent=WRIST)
        outside = scene.view(WIDTH, HEIGHT, "rgb", background=INK, cameras=[0])
        outside.eye((1.5, 1.0, 1.3), (0, 0.33, 0.22), fov=0.55)
        scene.step()

        # A controller that blows up is told in which row, and the same objects work on.
        try:
            joints.patch(5, orientation=(0, 0, 0, 0))
            scene.step()
        except mp.Rejected as error:
            print(error)

        wrist = np.tile((0, 0.62, 0.45), (WORLDS, 1))
        for _ in range(STEPS):
            pose(joints, wrist)
            frame = scene.render([wrists, outside])
            pixels, ids, depth = frame.picture(wrists)
            # Each arm knows only what it sees: it moves to hover over the points that are of its ball.
            points = frame.sight(wrists).points(depth)
            seen = np.array(
                [cloud[mask].mean(axis=0) for cloud, mask in zip(points, ids == BALL, strict=True)]
            )
            wrist += 0.09 * (seen + (0, 0.15, 0) - wrist)

            shade = (255 * np.clip(1.1 - 1.7 * depth, 0, 1)).astype(np.uint8)[..., None].repeat(3, axis=-1)
            pairs = list(np.concatenate([pixels, shade], axis=2))
            grid = np.hstack([np.vstack(pairs[:4]), np.vstack(pairs[4:])])
            film.append(Image.fromarray(np.hstack([frame.picture(outside)[0], grid])))
        print(f"the furthest hand is {1000 * abs(wrist - balls)[:, ::2].max():.0f} mm from over its ball")
    film[0].save("arms.png", save_all=True, append_images=film[1:], duration=40, compress_level=1)
    print("wrote arms.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
