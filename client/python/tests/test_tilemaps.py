"""Tilemaps, and isometric scenes."""

import subprocess
import sys

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile, tiled
from numpy.testing import assert_array_equal

GRID = np.array([[0, 1, -1, 2], [2, -1, 0, 1], [1, 1, 2, 0]])


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_an_array_is_drawn_row_by_row(scene, view, sheet):
    scene.tilemap(sheet, GRID)
    assert_array_equal(view.render(), painted(*tiled(GRID)))


def test_any_integers_in_any_layout_draw_the_same(scene, view, sheet):
    tilemap = scene.tilemap(sheet)
    for code in np.typecodes["AllInteger"]:
        grid = GRID if np.dtype(code).kind == "i" else abs(GRID)
        for tiles in (grid.astype(code), np.asfortranarray(grid, code), grid.tolist()):
            tilemap.clear()
            tilemap.set(tiles)
            assert_array_equal(view.render(), painted(*tiled(grid)))


def test_a_frame_past_int16_is_not_wrapped(server, scene):
    texels = np.zeros((256, 256), np.uint8)
    texels[200, 3] = 99
    scene.tilemap(server.sheet(texels, cell=(1, 1)), [[200 * 256 + 3, 0]])
    assert scene.view(2, 1).render()[0, :, 0].tolist() == [99, 0]


def test_cells_are_set_patched_and_cleared(scene, view, sheet):
    tilemap = scene.tilemap(sheet, [[0, 1]], at=(-1, 0))
    tilemap.set([[2], [0]], at=(3, 1))
    tilemap.set(1, at=(1, 1), size=(2, 1))
    tilemap.set(2, at=(0, 2))
    tilemap.patch([(1, 0), (2, 1)], [0, -1])
    tilemap.patch((2, 2), 1)
    tilemap.patch([], [], tint=[])
    assert_array_equal(view.render(), painted(*tiled([[1, 0, -1, -1], [-1, 1, -1, 2], [2, -1, 1, 0]])))
    tilemap.set(0, size=(4, 3))
    tilemap.clear()
    assert_array_equal(view.render(), painted())


@pytest.mark.parametrize(
    ("columns", "y", "texels"),
    [
        ({"flip": 1}, 6, tile(1)[:, ::-1]),
        ({"flip": [[2]]}, 6, tile(1)[::-1]),
        ({"flip": 5}, 6, tile(1).swapaxes(0, 1)[:, ::-1]),
        ({"z": 3}, 3, tile(1)),
        ({"z": [[-2.0]]}, 8, tile(1)),
        ({"tint": (255, 0, 255)}, 6, tile(1) * np.uint8([1, 0, 1, 1])),
        ({"tint": [[(0, 255, 0, 255)]]}, 6, tile(1) * np.uint8([0, 1, 0, 1])),
    ],
)
def test_each_column_has_its_effect(scene, view, sheet, columns, y, texels):
    tilemap = scene.tilemap(sheet, [[1]], at=(1, 1), **columns)
    assert_array_equal(view.render(), painted((6, y, texels)))
    tilemap.free()
    scene.tilemap(sheet, [[1]], at=(1, 1)).set(at=(1, 1), **columns)
    assert_array_equal(view.render(), painted((6, y, texels)))


@pytest.mark.parametrize(
    ("settings", "centres"),
    [
        ({"cell": (6, 5)}, [(2, 3), (8, 3), (2, 8)]),
        ({"origin": (3, 1)}, [(5, 3), (9, 3), (5, 7)]),
        ({"skew": (2, 0)}, [(2, 2), (6, 2), (4, 6)]),
        ({"orientation": "isometric", "cell": (8, 4), "origin": (8, 0)}, [(6, 2), (10, 4), (2, 4)]),
        ({"orientation": "staggered", "cell": (8, 4)}, [(2, 2), (10, 2), (6, 4)]),
        ({"orientation": "staggered", "cell": (8, 4), "stagger": "even-rows"}, [(6, 2), (14, 2), (2, 4)]),
        ({"orientation": "hexagonal", "stagger": "odd-columns", "hex_side": 4}, [(2, 2), (6, 4), (2, 6)]),
    ],
)
def test_the_layout_places_the_cells(scene, view, sheet, settings, centres):
    expected = painted(*((x, y, tile(frame)) for frame, (x, y) in enumerate(centres)))
    scene.tilemap(sheet, [[0, 1], [2, -1]], **settings)
    assert_array_equal(view.render(), expected)


def test_a_tilemap_is_configured_and_listed(server, scene, view, sheet):
    tilemap = scene.tilemap(sheet, [[0, 1]], cell=(2, 4), order="left-down", tile_id=9)
    assert_array_equal(view.render(), painted((4, 2, tile(1)), (2, 2, tile(0))))
    assert scene.view(8, 4, ids=True).render()[1][0].tolist() == [9] * 6 + [0] * 2
    grey = server.sheet(np.full((1, 2), 100), cell=(1, 1))
    tilemap.configure(sheet=grey, cell=1, scale=4, layer=3, blend="additive", tint=(255, 0, 255))
    assert_array_equal(view.render(), painted((4, 2, np.full((4, 8, 4), (100, 0, 100, 255)))))
    tilemap.configure(visible=False, shift=(0, -2))
    assert scene.list().tilemaps == {
        tilemap.id: mp.TilemapInfo(
            grey.id,
            3,
            "orthogonal",
            (1, 1),
            (0, 0),
            4,
            "additive",
            (255, 0, 255, 255),
            False,
            False,
            False,
            9,
            (0, -2),
        )
    }
    assert_array_equal(view.render(), painted())


def test_worlds_share_a_flat_array_and_split_a_deep_one(server, sheet):
    worlds = server.scene(worlds=3)
    view = worlds.view(16, 12)
    shared = worlds.tilemap(sheet, GRID)
    assert_array_equal(view.render(), [painted(*tiled(GRID))] * 3)
    with pytest.raises(mp.BadValue, match="per_world"):
        shared.set([[0]], world=1)
    shared.free()

    grids = np.stack([GRID, GRID[::-1], GRID[:, ::-1]])
    own = worlds.tilemap(sheet, grids, flip=np.zeros((3, 4), int))
    assert_array_equal(view.render(), [painted(*tiled(grid)) for grid in grids])
    own.set([[2, 2]], world=[True, False, True])
    own.set([[[0]], [[1]]], at=(0, 2), world=[2, 1])
    own.set([[0]], at=(3, 0))
    own.patch([(1, 1), (1, 1), (2, 1)], 2, world=[0, 0, 1])
    own.set(1, size=(4, 3), world=np.zeros(3, bool))
    own.clear([])
    grids[::2, 0, :2], grids[[2, 1], 2, 0], grids[:, 0, 3], grids[[0, 1], 1, [1, 2]] = 2, (0, 1), 0, 2
    assert_array_equal(view.render(), [painted(*tiled(grid)) for grid in grids])
    own.clear(1)
    grids[1] = -1
    assert_array_equal(view.render(), [painted(*tiled(grid)) for grid in grids])


def test_a_bad_tile_makes_nothing(scene, sheet):
    with pytest.raises(mp.Rejected, match="tile"):
        scene.tilemap(sheet, [[0, 3]])
    assert scene.list().tilemaps == {}


def test_a_sheet_shrinks_together_with_the_queued_tiles(scene, view, sheet):
    scene.tilemap(sheet, [[2]]).set([[0]])
    sheet.replace(TILES[:, 4:8])
    assert_array_equal(view.render(), painted(*tiled([[1]])))


def test_an_isometric_scene_works_out_depth(server, sheet):
    scene = server.scene(isometric=(4, 2, 1))
    view, crowd = scene.view(16, 12), scene.sprites(sheet)
    # The second is further back, and higher on screen; the third is above the first.
    crowd.set(xy=[(4, 3), (3, 3), (4, 3)], z=[0, 0, 2], frame=[0, 1, 2])
    assert_array_equal(view.render(), painted((8, 6, tile(1)), (10, 7, tile(0)), (10, 5, tile(2))))
    assert (scene.list().isometric, server.scene(isometric=True).list().isometric) == (
        (4, 2, 1),
        (64, 32, 32),
    )


def test_tiles_and_sprites_of_one_layer_interleave(server, sheet):
    scene = server.scene(isometric=(4, 2))
    scene.sprites(sheet).set(xy=(2.1, 2.1), frame=2)
    scene.tilemap(sheet).patch([(2, 2), (3, 3)], [0, 1])
    assert_array_equal(
        scene.view(16, 12).render(), painted((8, 4, tile(0)), (8, 4, tile(2)), (8, 6, tile(1)))
    )


LARGE = """
import re, sys, numpy as np, multiplane as mp
def peak():
    return 1024 * int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])
with mp.connect(sys.argv[1], "ring") as server:
    scene, sheet = server.scene(), server.sheet(np.full((1, 2), 9), cell=(1, 1))
    tiles = np.ones((4096, 4096), sys.argv[2])
    before = peak()
    scene.tilemap(sheet, tiles)
    print((peak() - before) / tiles.size)
"""


@pytest.mark.parametrize("dtype", ["int8", "int16", "uint32", "int64", "uint64"])
def test_a_large_map_is_held_once_and_sent_in_two_bytes_a_cell(daemons, dtype):
    bytes_a_cell = float(subprocess.check_output([sys.executable, "-c", LARGE, daemons["cpu"], dtype]))
    assert 1.5 < bytes_a_cell < 4.5, "two for the narrowed copy, and two for the ring"


def test_pictures_can_be_shifted_and_a_batch_be_in_all_worlds(server, sheet):
    scene = server.scene(worlds=2)
    scene.tilemap(sheet, [[0]], shift=(0, 4))
    batch = scene.sprites(sheet, shift=(8, 0), all_worlds=True)
    batch.set(xy=[(2, 2)], frame=1)
    scene.reset([0, 1], clear=True)
    assert_array_equal(scene.view(16, 12).render(), [painted((2, 6, tile(0)), (10, 2, tile(1)))] * 2)
    batch.configure(shift=(1, 2), all_worlds=False)
    listed = scene.list().batches[batch.id]
    assert (listed.shift, listed.all_worlds) == ((1, 2), False)
