"""Steered cameras, lenses, and drawing between ticks."""

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile
from numpy.testing import assert_allclose, assert_array_equal


def centers(scene, view, **when):
    return scene.render([view], **when).cameras(view).center.tolist()


def test_a_camera_follows_a_sprite_by_its_id(scene, view, batch):
    batch.set(xy=[(0, 0), (100, 50)], id=[1, 2], frame=[0, 1])
    view.follow(batch, 2, offset=(2, 0))
    assert_array_equal(view.render(), painted((6, 6, tile(1))))
    view.follow(batch, 2, dead_zone=(20, 8))
    batch.patch(ids=2, xy=(110, 60))
    assert centers(scene, view) == [[102, 56]]
    view.follow(None)
    batch.patch(ids=2, xy=(0, 0))
    assert centers(scene, view) == [[102, 56]]


def test_freeing_a_batch_drops_a_queued_order_to_follow_it(scene, view, batch):
    view.camera(center=(1, 2))
    view.follow(batch)
    batch.free()
    assert centers(scene, view) == [[1, 2]]


def test_smoothing_halves_the_way_left_until_a_teleport(scene, view):
    view.camera(center=(0, 0))
    view.follow("center", smoothing=1)
    scene.step()
    view.camera(center=(64, 0))
    assert_allclose([centers(scene, view)[0][0] for _ in range(3)], [32, 48, 56])
    view.teleport()
    assert centers(scene, view) == [[64, 0]]


def test_bounds_hold_the_picture_until_they_are_removed(scene, view):
    view.camera(center=(-50, 500))
    view.bounds((0, 0, 100, 40))
    assert centers(scene, view) == [[8, 34]]
    view.bounds((0, 0, 4, 4))
    assert centers(scene, view) == [[2, 2]]
    view.bounds(None)
    view.camera(center=(-50, 500))
    assert centers(scene, view) == [[-50, 500]]


def test_fit_shows_a_region_whole(scene, view, batch):
    batch.set(xy=(102, 2))
    view.fit((100, 0, 4, 4), margin=2)
    assert_array_equal(view.render(), painted((8, 6, tile(0).repeat(2, 0).repeat(2, 1))))
    view.fit((100, 0, 4, 4), stretch=True)
    assert_array_equal(view.render(), tile(0).repeat(3, 0).repeat(4, 1))


def test_a_plane_rect_ignores_the_scenes_axes(server):
    scene = server.scene(y_up=True)
    view = scene.view(16, 12)
    view.fit((0, 0, 16, 12))
    assert centers(scene, view) == [[8, 6]]
    view.fit(mp.PlaneRect(0, 0, 16, 12))
    assert centers(scene, view) == [[8, -6]]


def test_a_shake_depends_on_its_seed_and_ends(server):
    def path(seed):
        scene = server.scene()
        view = scene.view(16, 12)
        view.shake(3, duration=8, seed=seed)
        return np.array([centers(scene, view)[0] for _ in range(10)]) - (8, 6)

    assert_array_equal(path(2**64 - 1), path(2**64 - 1))
    assert not np.array_equal(path(1), path(2))
    assert 0 < abs(path(1)).max() <= 3
    assert not path(1)[8:].any()


def test_some_cameras_can_be_steered_alone(scene):
    view = scene.view(16, 12, cameras=[0, 0, 0])
    view.fit((0, 0, 4, 4), cameras=2)
    view.bounds((20, 20, 2, 2), cameras=[True, False, False])
    view.shake(5, cameras=np.zeros(3, bool))
    assert centers(scene, view) == [[21, 21], [8, 6], [2, 2]]


def test_a_pair_is_a_zoom_by_axis_unless_there_is_an_axis_for_cameras(scene, view, batch):
    def zooms(view, zoom):
        view.camera(zoom=zoom)
        cameras = scene.render([view]).cameras(view)
        return np.transpose([cameras.zoom, cameras.zoom_y]).tolist()

    batch.set(xy=(8, 6))
    assert zooms(view, (2, 1)) == [[2, 1]]
    assert_array_equal(view.render(), painted((8, 6, tile(0).repeat(2, 1))))
    view.camera(zoom=(2, 1))
    assert zooms(view, 3) == [[3, 3]]
    two = scene.view(16, 12, cameras=[0, 0])
    assert zooms(two, (2, 1)) == [[2, 2], [1, 1]]
    assert zooms(two, [[2, 1]]) == [[2, 1], [2, 1]]
    assert zooms(two, [[2, 1], [3, 4]]) == [[2, 1], [3, 4]]
    with pytest.raises(mp.BadValue, match=r"zoom must be .*\[\[x, y\]\]"):
        scene.view(16, 12, cameras=[0, 0, 0]).camera(zoom=(2, 1))


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_supersampling_averages_by_area(server, scene):
    scene.sprites(server.sheet(np.tile([[0, 200], [100, 100]], (4, 4)), pivot=(0, 0))).set(
        xy=(0, 0), scale=0.5
    )
    assert_array_equal(scene.view(4, 4, "rgb", supersample=2).render(), np.full((4, 4, 3), 100))


@pytest.mark.parametrize("axes", [{}, {"y_up": True}, {"isometric": (12, 5, 3)}])
def test_a_lens_agrees_with_the_picture(server, axes):
    scene = server.scene(**axes)
    view, dots = scene.view(64, 48, ids=True), scene.sprites(server.sheet(np.full((2, 2), 255)))
    view.camera(center=(40, -7), zoom=(2, 1.5), rotation=0.6)
    view.shake(4, angle=0.2)
    scene.step()
    pixels, z = np.array([(5, 5), (50, 9), (31, 40)]), np.array([0, 2, -1.5])
    xy = view.to_world(pixels + 0.5, z)
    dots.set(xy=xy, z=z, id=[1, 2, 3])
    frame = scene.render([view], tick="keep")
    assert frame[0][1][pixels[:, 1], pixels[:, 0]].tolist() == [1, 2, 3]
    assert_allclose(frame.lens(view).to_screen(xy, z), pixels + 0.5)
    assert_allclose(view.to_screen(xy[0]), (5.5, 5.5))


def test_each_camera_has_its_own_points(scene):
    view = scene.view(16, 12, cameras=[0, 0])
    view.camera(center=[(0, 0), (10, 0)], zoom=[1, 2])
    lens = view.lens()
    assert lens.to_screen((1, 1)).tolist() == [[9, 7], [-10, 8]]
    assert lens.to_world([(8, 6), (10, 6)]).tolist() == [[0, 0], [11, 0]]
    assert lens.to_world([[(8, 6), (0, 0)]] * 2).tolist() == [[[0, 0], [-8, -6]], [[10, 0], [6, -3]]]
    assert lens.to_world([(8, 6)] * 3, camera=1).tolist() == [[10, 0]] * 3
    assert lens.to_world(np.zeros((2, 0, 2))).shape == (2, 0, 2)
    with pytest.raises(mp.BadValue, match=r"points must have shape \(2, \.\.\., 2\)"):
        lens.to_world([(8, 6)] * 3)
    assert scene.step().tick == 0


def test_a_fraction_draws_between_ticks(server, sheet):
    scene = server.scene(interpolate=True)
    view, crowd = scene.view(16, 12), scene.sprites(sheet)
    crowd.set(xy=[(2, 2), (2, 8)], id=[1, 2])
    scene.step()
    crowd.set(xy=[(10, 2), (10, 8)], teleport=[False, True])
    assert_array_equal(view.render(fraction=0.25), painted((4, 2, tile(0)), (10, 8, tile(0))))
    halfway = painted((6, 2, tile(0)), (10, 8, tile(0)))
    assert_array_equal(view.redraw(fraction=0.5), halfway)
    when = {"tick": "keep", "fraction": 0.5}
    scene.offer([view], **when)
    assert_array_equal(scene.latest(None)[0], halfway)
    with view.borrow(**when) as pixels, scene.borrow([view], **when) as frame:
        assert_array_equal([pixels, frame[0], scene.submit([view], **when).result()[0]], [halfway] * 3)

    # The first row is now the sprite that was second.
    crowd.set(xy=[(14, 8)], id=[2])
    assert_array_equal(view.render(fraction=0.5), painted((12, 8, tile(0))))


def test_a_fraction_needs_interpolation(scene, view):
    with pytest.raises(mp.Rejected, match="fraction"):
        view.render(fraction=0.5)
    scene.configure(interpolate=True, tick_rate=20)
    view.render(fraction=0.5)
    assert (scene.list().interpolate, scene.list().tick_rate) == (True, 20)


def test_asking_where_the_camera_is_changes_no_picture(server):
    def film(ask):
        scene = server.scene(interpolate=True)
        sheet = server.sheet(TILES, (4, 4), clips={"walk": mp.Clip([0, 1, 2], ticks=1)})
        view, crowd, sky = scene.view(48, 24), scene.sprites(sheet), scene.parallax(sheet, -1, scroll=0.25)
        view.follow(crowd, 1, smoothing=2)
        pictures = []
        for tick in range(8):
            clip, teleport = "walk" if tick % 5 else None, [tick == 4, False]
            crowd.set(xy=[(3 * tick, 4), (12, tick)], id=[1, 2], clip=clip, teleport=teleport)
            if tick == 2:
                view.shake(2, 4)
                sky.configure(uv=(0.5, 0))
            if ask:
                view.to_world((0, 0))
            pictures += [view.render(fraction=0.5), view.redraw()]
        return pictures

    assert_array_equal(film(ask=True), film(ask=False))
