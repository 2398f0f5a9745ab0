"""Nodes, groups, effects, camera layers, lights and picks."""

import math

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile
from multiplane import matrices
from numpy.testing import assert_allclose, assert_array_equal

WHITE = np.full((4, 4, 4), 255, np.uint8)


@pytest.fixture
def transport():
    return "ring"


@pytest.fixture
def white(server):
    return server.sheet(WHITE)


def test_rows_move_with_their_nodes_and_go_with_them(scene, view, batch):
    nodes = scene.nodes()
    nodes.set([(4, 2), (4, 4)], id=[1, 2], parent=[0, 1])
    batch.set([(0, 0), (2, 0)], parent=[1, 2], frame=[0, 1])
    assert_array_equal(view.render(), painted((4, 2, tile(0)), (10, 6, tile(1))))
    nodes.patch(ids=1, xy=(2, 2))
    frame = scene.render([view])
    assert_array_equal(frame[0], painted((2, 2, tile(0)), (8, 6, tile(1))))
    assert (frame.stats.transformed, scene.render([view]).stats.transformed) == (2, 0)
    nodes.remove(ids=2)
    assert_array_equal(view.render(), painted((2, 2, tile(0))))


def test_a_row_inherits_its_layer_or_its_group(scene, view, sheet):
    scene.group(7, 5)
    nodes, above = scene.nodes(), scene.sprites(sheet)
    scene.sprites(sheet, 3).set((2, 2), frame=1)
    nodes.set(id=1, group=7)
    above.set((2, 2), parent=1)
    assert_array_equal(view.render(), painted((2, 2, tile(0))))
    above.set(layer=2)
    assert_array_equal(view.render(), painted((2, 2, tile(1))))
    above.set(layer=mp.NO_LAYER)
    assert_array_equal(view.render(), painted((2, 2, tile(0))))
    assert scene.list().groups == {7: 5}
    with pytest.raises(mp.Rejected):
        scene.group(7, None)
    nodes.set(group=0)
    scene.group(7, None)
    assert scene.list().groups == {}


def test_tilemaps_and_parallax_images_hang_from_nodes(server, scene, view, sheet):
    scene.nodes().set([(4, 0), (8, 8)], id=[1, 2])
    tilemap = scene.tilemap(sheet, [[1]], parent=1)
    scene.parallax(sheet, parent=2)
    assert_array_equal(view.render(), painted((6, 2, tile(1)), (10, 10, tile(0))))
    assert scene.list().tilemaps[tilemap.id].parent == 1


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_an_effect_has_a_value_for_each_world(server, white):
    scene = server.scene(worlds=3)
    view = scene.view(4, 4, "rgb")
    scene.sprites(white, 1, all_worlds=True).set([(2, 2), (2, 2)], tint=(255, 0, 0))
    scene.layer(1, opacity=[1, 0.5, 0])
    assert_allclose(view.render()[:, 0, 0, 0], [255, 128, 0], atol=1)
    scene.layer(1, opacity=1, matrix=matrices.hue_rotate(np.arange(3) * math.tau / 3))
    frame = scene.render([view])
    assert_allclose(frame[0][:, 0, 0], 255 * np.eye(3), atol=1)
    assert frame.stats.surface_pixels >= frame.stats.surfaces > 0
    assert np.shape(scene.list().layer_effects[1].matrix) == (3, 4, 5)
    scene.clear_layer_effect(1)
    assert (view.render() == (255, 0, 0)).all()
    assert scene.list().layer_effects == {}


def test_a_mask_is_a_rectangle_a_frame_or_a_layer(scene, view, white):
    scene.sprites(white, 1).set((8, 6), scale=4)
    scene.sprites(white, 2).set((10, 6), tint=(0, 0, 0))
    scene.nodes().set((6, 6), id=1)
    for mask, middle in [
        ((0, 0, 4, 4), (2, 2)),
        (mp.Mask(sheet=white, parent=1), (6, 6)),
        (mp.Mask((0, 8, 4, 4), sheet=white), (2, 10)),
        (mp.Mask(layer=2), (10, 6)),
    ]:
        scene.layer(1, mask=mask)
        assert_array_equal(view.render(), painted((*middle, WHITE)))
    assert scene.list().layer_effects[1].mask.layer == 2
    scene.layer(2, visible=False)
    scene.layer(1, mask=mp.Mask((0, 0, 4, 4), invert=True))
    assert view.render()[2, [2, 6], 0].tolist() == [0, 255]
    scene.layer(1, mask=False)
    assert (view.render() == 255).all()


def test_a_layer_goes_inside_another_and_out_again(scene, view, white):
    scene.sprites(white, 4).set((2, 2))
    scene.layer(0, matrix=matrices.invert(), blur=0)
    scene.layer(4, inside=0, sort="distance", focus=(1, 2))
    listing = scene.list()
    assert (listing.inside, listing.focus, listing.layers[4]) == ({4: 0}, {4: (1, 2)}, "distance")
    assert_array_equal(view.render(), painted())
    scene.layer(4, inside=False, focus=False, sort="any")
    assert_array_equal(view.render(), painted((2, 2, WHITE)))
    scene.layer(4, visible=False)
    listing = scene.list()
    assert (listing.inside, listing.focus, listing.hidden_layers) == ({}, {}, [4])


def test_nodes_take_an_effect_by_its_handle(server, scene, view, white):
    nodes, dim = scene.nodes(), scene.effect(opacity=0.5)
    nodes.set([(2, 2), (10, 2)], id=[1, 2], effect=[None, dim], crop=[(1, 2), (-1, -1)])
    scene.sprites(white).set(count=2, parent=[1, 2])
    assert_allclose(view.render()[2, [1, 2, 3, 10], 0], [0, 255, 0, 128], atol=1)
    dim.configure(opacity=0.25)
    nodes.set(effect=dim)
    assert_allclose(view.render()[2, [2, 10], 0], [64, 64], atol=1)
    assert scene.list().effects[dim.id].opacity == [0.25]
    with pytest.raises(mp.BadValue, match="another scene"):
        server.scene().nodes().set(id=1, effect=dim)
    with pytest.raises(mp.Rejected):
        dim.free()
    nodes.set(effect=0)
    dim.free()
    assert scene.list().effects == {}


def test_a_camera_layer_shows_others(scene, view, batch):
    batch.set((100, 100), id=5)
    scene.layer_camera(9, [0], (8, 4, 4, 4), center=(100, 100), flip=1, screen=True)
    assert_array_equal(view.render(), painted((10, 6, tile(0)[:, ::-1])))
    assert view.pick(9, 5) == 5
    camera = scene.list().layer_cameras[9]
    assert (camera.shows, camera.viewport, camera.center) == ([0], (8, 4, 4, 4), [(100, 100)])
    scene.clear_layer_camera(9)
    assert_array_equal(view.render(), painted())


def test_a_light_adds_to_the_ambient_and_follows_normals(server, scene, view):
    facing = np.zeros((4, 4, 3), np.uint8)
    facing[:2], facing[2:] = (255, 128, 128), (0, 128, 128)
    scene.sprites(server.sheet(WHITE, normals=facing)).set((8, 6), scale=4)
    scene.layer(1, ambient=(40, 50, 60))
    assert (view.render()[..., :3] == (40, 50, 60)).all()
    scene.lights(1).set((30, 6), radius=100, tint=(255, 0, 0))
    towards, away = view.render()[[3, 8], 8]
    assert towards[0] > away[0] + 50
    assert towards[1] == away[1] == 50


def test_picks_agree_with_the_id_image(server, sheet):
    scene = server.scene(worlds=2)
    view = scene.view(16, 12, ids=True)
    batch = scene.sprites(sheet)
    batch.set([(2, 2), (4, 4), (8, 8)], id=[1, 2, 3], world=[0, 0, 1])
    _, ids = view.render()
    batch.set(visible=False)
    assert [view.pick(0.9, 0), view.pick(3, 3), view.pick(8, 8), view.pick(8, 8, camera=1)] == [1, 2, None, 3]
    assert view.pick(-0.5, 0) is view.pick(1e30, 0) is None
    assert view.pick_rect(0, 0, 16, 12) == [2, 1]
    camera, y, x = np.indices(ids.shape).reshape(3, -1)
    assert_array_equal(view.pick_points(np.column_stack([x, y]), camera=camera), ids.ravel())
    assert view.pick_points([]).shape == (0,)
    assert scene.step().tick == 1
    assert view.pick(0, 0) is None


def test_matrices_chain():
    assert_allclose(matrices.chain(matrices.invert(), matrices.invert()), np.eye(4, 5))
    assert_allclose(matrices.grayscale(), matrices.saturate(0))
    both = matrices.chain(matrices.brightness([0.5, 1]), matrices.contrast(2))
    assert_allclose(both @ (0.8, 0.8, 0.8, 1, 1), [(0.3, 0.3, 0.3, 1), (1.1, 1.1, 1.1, 1)])
    red, green, blue, _ = matrices.sepia() @ (0.5, 0.5, 0.5, 1, 1)
    assert red > green > blue


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("scene.layer(1, screen=True, blur=1e9)", "blur"),
        ("scene.layer(1, opacity=[])", "opacity must be"),
        ("scene.layer(1, opacity=[1, 1])", "opacity"),
        ("scene.layer(1, matrix=np.eye(4))", r"matrix must be an array of shape \(4, 5\)"),
        ("scene.layer(1, mask=2)", "mask must be a Mask"),
        ("scene.layer(1, mask=mp.Mask())", "mask must have"),
        ("scene.layer(1, mask=mp.Mask(layer=1))", "mask"),
        ("scene.layer(1, mask=mp.Mask(sheet=sheet, frame='door'))", "no frame named 'door'"),
        ("scene.layer(1, ambient=(0.1, 0.1, 0.2))", "0 to 255"),
        ("scene.layer(1, inside=True)", "inside must be a layer, or False"),
        ("scene.layer_camera(1, [1], (0, 0, 4, 4), screen=True)", "itself|cycle"),
        ("scene.layer_camera(1, [0], (0, 0, 4))", "viewport must be"),
        ("scene.effect(blend='burn')", "blend must be one of"),
        ("scene.circles(group=3)", "group"),
        ("view.pick(np.nan, 0)", "x must be a number, not NaN"),
        ("view.pick(0, 0, camera=1)", "camera"),
        ("view.pick_points([(0, 0)], camera=[0, 0])", r"camera must have shape \(1,\)"),
        ("server.sheet(TILES, normals=np.zeros(3))", "normals must be an array"),
        ("server.sheet(TILES, normals=WHITE)", "normals"),
        ("matrices.chain(np.eye(3))", "matrices must be"),
    ],
)
def test_a_bad_call_changes_nothing(server, scene, view, sheet, call, words):
    before = scene.list()
    with pytest.raises(mp.Error, match=words):
        eval(call, {**globals(), **locals(), "TILES": TILES})
    assert scene.list() == before
