"""What is drawn, on both back ends."""

import math

import multiplane as mp
import numpy as np
import pytest
from art import TILES, decoded, painted, tile
from numpy.testing import assert_array_equal


@pytest.fixture(params=["cpu", "gpu"])
def backend(request):
    return request.param


def test_sprites_are_drawn_where_they_are_put(server, backend, scene, view, batch):
    batch.set(xy=[(2, 2), (9, 7)], frame=[2, 1])
    pixels = view.render()
    assert pixels.dtype == np.uint8
    assert_array_equal(pixels, painted((2, 2, tile(2)), (9, 7, tile(1))))
    assert server.info.backend == scene.render([view]).stats.backend == backend


@pytest.mark.parametrize(
    ("columns", "texels"),
    [
        ({"rotation": math.pi / 2}, np.rot90(tile(0), -1)),
        ({"scale": 2}, tile(0).repeat(2, 0).repeat(2, 1)),
        ({"scale": [[2, 1]]}, tile(0).repeat(2, 1)),
        ({"flip": True}, tile(0)[:, ::-1]),
        ({"flip": [2]}, tile(0)[::-1]),
        ({"tint": (255, 0, 255)}, tile(0) * np.uint8([1, 0, 1, 1])),
        ({"tint": [(0, 255, 0, 255)]}, tile(0) * np.uint8([0, 1, 0, 1])),
        ({"visible": [False]}, tile(0)[:0]),
    ],
)
def test_each_column_has_its_effect(view, batch, columns, texels):
    batch.set(xy=[(8, 6)], **columns)
    assert_array_equal(view.render(), painted((8, 6, texels)))


def test_layers_sort_and_views_choose_among_them(scene, view, sheet):
    low, high = (8, 7, tile(0)), (7, 5, tile(1))
    crowd = scene.sprites(sheet, layer=1, sort="y")
    crowd.set(xy=[low[:2], high[:2]], frame=[0, 1], key=[0, 1])
    assert_array_equal(view.render(), painted(high, low))
    with pytest.raises(mp.Rejected, match="sort"):
        scene.sprites(sheet, layer=1, sort="none")
    scene.sort_layer(1, "key")
    scene.sprites(sheet, layer=-1, origin=(4, 4)).set(xy=(2, 2), frame=2)
    under = (6, 6, tile(2))
    frame = scene.render([view, scene.view(16, 12, layers=[1]), scene.view(16, 12, layers_except=[1])])
    assert_array_equal(frame, [painted(under, low, high), painted(low, high), painted(under)])


def test_a_batch_can_be_configured(server, scene, batch):
    view = scene.view(16, 12, background=(10, 20, 30))
    batch.set(xy=(2, 2))
    batch.configure(sheet=server.sheet(np.full((4, 4), 100)), blend="additive", origin=(4, 0))
    assert view.render()[2, [2, 6]].tolist() == [[10, 20, 30, 255], [110, 120, 130, 255]]
    batch.configure(visible=False)
    assert view.render()[2, 6].tolist() == [10, 20, 30, 255]


def test_rows_are_appended_patched_and_removed(view, batch):
    batch.set(xy=[(2, 2), (6, 2)], id=[10, 11])
    batch.append(xy=(10, 2), id=12, frame=2)
    batch.append(xy=[(2, 8), (6, 8)], id=[13, 14])
    batch.patch(ids=[11, 13], frame=1)
    batch.patch(rows=0, xy=(14, 10))
    batch.remove(ids=14)
    batch.remove(rows=[1])
    assert_array_equal(view.render(), painted((14, 10, tile(0)), (10, 2, tile(2)), (2, 8, tile(1))))


def test_formats_and_layouts_hold_the_same_picture(scene, batch):
    batch.set(xy=(5, 5))
    rgba = painted((5, 5, tile(0)))
    gray = (rgba[..., :3] @ [19595, 38470, 7471] + 32768 >> 16)[..., None]
    for format, expected in {"rgba": rgba, "rgb": rgba[..., :3], "gray": gray, "grey": gray}.items():
        assert_array_equal(scene.view(16, 12, format).render(), expected)
        assert_array_equal(
            scene.view(16, 12, format, channels_first=True).render(), expected.transpose(2, 0, 1)
        )


def test_the_camera_moves_and_is_reported(scene, view, batch):
    batch.set(xy=(100, 100))
    view.camera(center=(100.2, 100), zoom=2, snap=True)
    frame = scene.render([view])
    assert_array_equal(frame[0], painted((8, 6, tile(0).repeat(2, 0).repeat(2, 1))))
    cameras = frame.cameras(view)
    assert (cameras.center.tolist(), cameras.zoom.tolist(), cameras.snap) == ([[100, 100]], [2], True)
    view.camera(zoom=1, rotation=math.pi / 2)
    assert_array_equal(view.render(), painted((8, 6, np.rot90(tile(0)))))


def test_y_can_be_up(server, sheet):
    scene = server.scene(y_up=True)
    scene.sprites(sheet).set(xy=(2, 2))
    assert_array_equal(scene.view(16, 12).render(), painted((2, 10, tile(0))))


def test_an_id_image_names_the_sprite_on_top(scene, batch):
    batch.set(xy=[(4, 4), (6, 6)], id=[7, 2**32 - 1])
    expected = np.zeros((11, 15), np.uint32)
    expected[2:6, 2:6], expected[4:8, 4:8] = 7, 2**32 - 1
    view = scene.view(15, 11, "rgb", ids=True)
    with view.borrow() as borrowed:
        for pixels, ids in (view.render(), borrowed):
            assert_array_equal(ids, expected, strict=True)
            assert pixels.shape == (11, 15, 3)
            assert ids.flags.aligned


def test_each_world_has_the_bytes_that_it_would_have_alone(server, sheet):
    random = np.random.default_rng(2)
    world, centers, zooms = random.integers(0, 5, 60), random.uniform(4, 12, (5, 2)), random.uniform(1, 2, 5)
    columns = {"xy": random.uniform(0, 16, (60, 2)), "rotation": random.random(60), "id": np.arange(60)}
    worlds = server.scene(worlds=5)
    worlds.sprites(sheet, sort="y").set(world=world, **columns)
    views = worlds.view(16, 12, "rgb", ids=True, channels_first=True)
    views.camera(center=centers, zoom=zooms)
    pixels, ids = views.render()
    assert (pixels.shape, ids.shape) == ((5, 3, 12, 16), (5, 12, 16))
    for at in range(5):
        scene = server.scene()
        scene.sprites(sheet, sort="y").set(**{name: column[world == at] for name, column in columns.items()})
        view = scene.view(16, 12, "rgb", ids=True, channels_first=True)
        view.camera(center=centers[at], zoom=zooms[at])
        alone = view.render()
        assert alone[0].any()
        assert_array_equal(pixels[at], alone[0])
        assert_array_equal(ids[at], alone[1])


def test_cameras_name_their_worlds(server, sheet):
    worlds = server.scene(worlds=2)
    worlds.sprites(sheet).set(xy=(4, 4), frame=[0, 1], world=[0, 1])
    first, second = painted((4, 4, tile(0))), painted((4, 4, tile(1)))
    view = worlds.view(16, 12, cameras=[1, 1, 0])
    assert_array_equal(view.render(), [second, second, first])
    view.configure(cameras=[0])
    view.camera(zoom=[1])
    assert_array_equal(view.render(), np.array([first]), strict=True)


def test_one_world_or_one_listed_camera_still_has_its_axis(server, scene):
    assert server.scene(worlds=1).view(3, 2).render().shape == (1, 2, 3, 4)
    assert scene.render([scene.view(3, 2, cameras=[0])])[0].shape == (1, 2, 3, 4)


def test_a_sheet_is_cut_by_a_grid_or_by_rectangles(server, scene, view, batch):
    spaced = np.zeros((5, 11, 3))
    spaced[1:, 1:5], spaced[1:, 7:] = tile(0)[..., :3], tile(1)[..., :3]
    batch.configure(sheet=server.sheet(spaced, cell=(4, 4), margin=1, spacing=2))
    batch.set(xy=(8, 6), frame=1)
    assert_array_equal(view.render(), painted((8, 6, tile(1))))
    named = server.sheet(TILES, frames={"a": (0, 0, 2, 2), "b": (8, 0, 4, 4)}, pivots={"b": (0, 0)})
    batch.configure(sheet=named)
    batch.set(frame=named.frame("b"))
    assert_array_equal(view.render(), painted((10, 8, tile(2))))
    named.replace(TILES, frames=[(0, 0, 4, 4), (4, 0, 4, 4)], pivot=(1, 1), filter="linear")
    assert_array_equal(view.render(), painted((6, 4, tile(1))))
    with pytest.raises(mp.BadValue, match="no frame named 'b'"):
        named.frame("b")


@pytest.mark.parametrize("options", [{}, {"format": "rgb", "channels_first": True}, {"encoding": "png"}])
def test_a_saved_view_is_a_sheet_again(server, scene, view, batch, tmp_path, options):
    batch.set(xy=(5, 5))
    scene.view(16, 12, **options).save(tmp_path / "view.png")
    batch.configure(sheet=server.sheet(tmp_path / "view.png"))
    batch.set(xy=(8, 6))
    assert_array_equal(view.render(), painted((5, 5, tile(0))))


def test_a_notebook_shows_worlds_in_a_grid_and_uses_no_tick(server):
    worlds = server.scene(worlds=3)
    view = worlds.view(4, 2, "gray", background=(9, 9, 9), ids=True)
    expected = np.zeros((6, 10, 4), np.uint8)
    expected[:2, :4] = expected[:2, 6:] = expected[4:, :4] = (9, 9, 9, 255)
    assert_array_equal(decoded(server, view._repr_png_()), expected)
    assert worlds.step().tick == 0
    server.close()
    assert view._repr_png_() is None
