"""Parallax layers, and layers fixed to the screen."""

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile, tiled
from numpy.testing import assert_allclose, assert_array_equal


def filled(texels, x, y):
    """A view covered by repeats of `texels`, one of which starts at (x, y)."""
    rows, columns = np.ogrid[:12, :16]
    return texels[(rows - y) % texels.shape[0], (columns - x) % texels.shape[1]]


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_layer_is_drawn_at_its_world_offset(scene, view, sheet):
    sky = scene.parallax(
        sheet, layer=-2, factor=0.25, center=(0, 0), offset=(1, 2), size=(8, 8), repeat=False
    )
    view.camera(center=(8, 8))
    assert sky.offset(view).tolist() == [3, 4]
    assert sky.offset((-4, 16)).tolist() == [0, 6]
    assert_array_equal(view.render(), painted((7, 6, tile(0).repeat(2, 0).repeat(2, 1))))


def test_each_axis_has_its_own_factor_and_each_camera_its_own_offset(scene, sheet):
    view = scene.view(16, 12, cameras=[0, 0])
    sky = scene.parallax(sheet, factor=(1, 0), center=(8, 6), offset=4, frame=2)
    view.camera(center=[(8, 6), (108, 8)])
    assert sky.offset(view).tolist() == [[4, 4], [104, 4]]
    assert_array_equal(view.render(), [painted((6, 6, tile(2))), painted((6, 4, tile(2)))])


@pytest.mark.parametrize(
    ("repeat", "part"),
    [(True, np.s_[:]), ("x", np.s_[2:6]), ("y", np.s_[:, 1:5]), ((False, True), np.s_[:, 1:5])],
)
def test_it_repeats_along_the_axes_asked_for(scene, view, sheet, repeat, part):
    scene.parallax(sheet, offset=(1, 2), repeat=repeat)
    expected = painted()
    expected[part] = filled(tile(0), 1, 2)[part]
    assert_array_equal(view.render(), expected)


def test_it_scrolls_by_ticks_and_wraps(scene, view, sheet):
    sky = scene.parallax(sheet, scroll=(0.25, 0))
    for tick in range(6):
        assert_array_equal(view.render(), painted((2, 2, np.roll(tile(0), -tick, 1))))
        assert sky.uv() == (tick % 4 / 4, 0)
    sky.configure(uv=(1.0, -0.25))
    assert_array_equal(view.render(), painted((2, 2, np.roll(tile(0), 1, 0))))
    assert sky.uv() == (0, 0.75)
    assert_array_equal(view.render(), painted((2, 2, np.roll(tile(0), (1, -1), (0, 1)))))


def test_replacing_resets_the_scroll_and_a_rejected_replacement_changes_nothing(scene, view, sheet):
    sky = scene.parallax(sheet)
    sky.configure(uv=(0.5, 0))
    with pytest.raises(mp.Rejected, match="factor"):
        sky.replace(sheet, factor=np.nan)
    assert_array_equal(view.render(), painted((2, 2, np.roll(tile(0), 2, 1))))
    sky.configure(uv=(0.25, 0))
    sky.replace(sheet, frame=1)
    assert_array_equal(view.render(), painted((2, 2, tile(1))))
    assert sky.uv() == (0, 0)


def test_a_layer_is_configured_listed_and_freed(server, scene, view):
    sheet = server.sheet(TILES, frames={"all": (0, 0, 12, 4)})
    sky = scene.parallax(sheet, frame="all", rect=(4, 0, 4, 4), size=4, enabled=False)
    assert_array_equal(view.render(), painted())
    sky.configure(enabled=True, offset=(4, 2))
    sky.configure(tint=(255, 0, 0))
    assert_array_equal(view.render(), painted((6, 4, tile(1) * np.uint8([1, 0, 0, 1]))))
    red, zero = (255, 0, 0, 255), (0, 0)
    expected = mp.ParallaxInfo(
        sheet.id, None, zero, zero, (4, 2), (4, 4), (False, False), zero, red, True, zero
    )
    assert scene.list().parallaxes == {sky.id: expected}
    sky.free()
    assert_array_equal(view.render(), painted())
    with pytest.raises(mp.Rejected, match="no parallax"):
        sky.uv()


@pytest.mark.parametrize(
    ("preset", "factor", "top"), [("background", 0.75, 1), ("midground", 0.5, 1), ("foreground", -0.25, 0)]
)
def test_presets_give_a_factor_and_a_layer(scene, view, sheet, batch, preset, factor, top):
    batch.set(xy=(2, 2), frame=1)
    layer = scene.parallax(sheet, preset=preset, center=(8, 6))
    assert_array_equal(view.render(), painted((2, 2, tile(top))))
    assert layer.offset((16, 6)).tolist() == [8 * factor, 0]


def test_a_tilemap_or_a_batch_is_drawn_only_through_its_layer(scene, view, sheet, batch):
    tilemap = scene.tilemap(sheet, [[0, 1]])
    batch.set(xy=(2, 2), frame=2)
    hills = scene.parallax(tilemap, factor=0.5, center=(0, 6), size=(8, 4), repeat="x")
    scene.parallax(batch, offset=(0, 8))
    assert_array_equal(view.render(), painted(*tiled([[1, 0, 1, 0]]), (2, 10, tile(2))))

    tilemap.set([[2]])
    with pytest.raises(mp.Rejected):
        tilemap.free()
    hills.free()
    assert_array_equal(view.render(), painted(*tiled([[2, 1]]), (2, 10, tile(2))))


def test_in_an_isometric_scene_it_works_on_the_plane(server, sheet):
    scene = server.scene(isometric=(8, 4))
    view, sky = scene.view(16, 12), scene.parallax(sheet, factor=0.5)
    view.camera(center=(2, 0))
    assert_allclose(sky.offset(view), (4, 2))
    assert_array_equal(view.render(), painted((6, 6, tile(0))))


def test_no_camera_moves_a_screen_layer(scene, view, sheet):
    scene.layer(5, screen=True, anchor=(1, 1))
    scene.sprites(sheet, 5).set(xy=(-2, -2))
    view.camera(center=(-300, 70), zoom=3, rotation=1)
    assert_array_equal(view.render(), painted((14, 10, tile(0))))
    assert scene.list().screen_layers == {5: (1, 1)}
