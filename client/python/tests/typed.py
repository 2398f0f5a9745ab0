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
        with labelled.borrow() as (pixels, ids):
            assert_type(pixels, mp.Pixels)
            assert_type(ids, mp.Ids)
