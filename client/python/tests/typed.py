"""For mypy alone: what a user's type checker infers."""

import multiplane as mp
import numpy as np
from typing_extensions import assert_type


def program() -> None:
    with mp.launch() as server:
        scene = server.scene()
        batch = scene.sprites(server.sheet(np.zeros((4, 4, 4), np.uint8), cell=(2, 2)), sort="y")
        batch.set(xy=[(1.0, 2.0)], frame=0, tint=(255, 0, 0), visible=True)
        plain, labelled = scene.view(8, 8), scene.view(8, 8, ids=True)
        assert_type(plain.render(), mp.Pixels)
        assert_type(scene.render([plain, labelled]).picture(plain), mp.Pixels)
        level = scene.load("level.tmx")
        plain.fit(level)
        plain.follow(batch, id=level.object("hero").id)
        batch.set(clip=["walk", None], xy=[found.position for found in level.objects])
        assert_type(level.layer("floor").tilemap, mp.Tilemap | None)
        nodes, labels = scene.nodes(group=1), scene.texts(3, fonts=server.font("a.ttf"), pixel_size=True)
        nodes.set(id=[1, 2], effect=[scene.effect(matrix=mp.matrices.sepia()), None])
        labels.append((0, 0), text=np.array(["a"]), align="center", parent=1)
        labels.patch(ids=[1], radius=2)  # type: ignore[call-arg]
        scene.circles(colors="magma")  # type: ignore[call-arg]
        scene.polygons().set(points=[np.zeros((3, 2)), np.ones((4, 2))], fill=(1, 2, 3))
        scene.heatmaps(colors="magma").configure(tiling="hex-rows", layer=2)
        scene.layer(3, opacity=[0.5, 1], mask=mp.Mask(layer=4), inside=False)
        assert_type(plain.pick(1, 2), int | None)
        with labelled.borrow() as (pixels, ids):
            assert_type(pixels, mp.Pixels)
            assert_type(ids, mp.Ids)
        walls = scene.meshes(server.box((1, 2, 1)), material=server.material((9, 9, 9), color_map="a.png"))
        walls.set([(0, 0, 0)], yaw=[1.0], scale=(1, 2, 1), clip="Run")
        walls.set(xy=(0, 0))  # type: ignore[call-arg]
        walls.configure(material=False)
        labels.set(position=(0, 1, 0))
        assert_type(scene.view(8, 8, depth=True).render(), tuple[mp.Pixels, mp.Depths])
        assert_type(scene.view(8, 8, ids=True, depth=True).render(), tuple[mp.Pixels, mp.Ids, mp.Depths])
