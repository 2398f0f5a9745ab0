"""What is converted, and what is refused."""

import array
import pickle
from fractions import Fraction

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile
from numpy.testing import assert_array_equal
from PIL import Image

XY = np.array([(2, 2), (8, 6), (13, 9)])
FRAME = np.array([2, 0, 1])
EXPECTED = painted(*((x, y, tile(frame)) for (x, y), frame in zip(XY, FRAME, strict=True)))


def unaligned(values):
    return np.frombuffer(b"\0" + values.astype("f4").tobytes(), "f4", offset=1).reshape(values.shape)


def disguises():
    for code in np.typecodes["AllInteger"] + np.typecodes["Float"] + "O":
        yield lambda values, code=code: values.astype(code)
        yield lambda values, code=code: values.astype(np.dtype(code).newbyteorder())
    yield np.ndarray.tolist
    yield list
    yield unaligned
    yield np.asfortranarray
    yield np.ma.masked_array
    yield memoryview
    yield lambda values: values.repeat(2, -1)[..., ::2]
    yield lambda values: values.astype("f8").repeat(2, -1)[..., ::2]
    yield lambda values: values.astype("f4")[::-1].copy()[::-1]
    yield lambda values: values[::-1].copy()[::-1]
    yield lambda values: values * Fraction(1)


def test_any_numbers_in_any_layout_draw_the_same(server, view, batch):
    for disguise in disguises():
        batch.set(xy=[], frame=0)
        batch.configure(sheet=server.sheet(disguise(TILES[..., :3].astype(int)), disguise(np.array([4, 4]))))
        ones = disguise(np.ones(3, int))
        batch.set(xy=disguise(XY), frame=disguise(FRAME), scale=ones, visible=ones, id=ones, key=ones)
        view.camera(center=disguise(np.array([8, 6])))
        assert_array_equal(view.render(), EXPECTED)


@pytest.mark.parametrize("one", [1, 1.0, True, np.int8(1), np.float16(1), np.array(1), np.True_])
def test_a_scalar_is_for_all_rows(view, batch, one):
    batch.set(xy=XY, frame=one, scale=one, visible=one)
    assert_array_equal(view.render(), painted(*((x, y, tile(1)) for x, y in XY)))


def test_the_row_count_follows_xy(scene, batch):
    def rows(**columns):
        batch.set(**columns)
        return scene.list().batches[batch.id].rows

    assert rows(xy=XY) == 3
    assert rows(frame=array.array("H", [0, 1, 2]), id=range(3)) == 3
    assert rows(xy=[], tint=[], scale=[], frame=[]) == 0
    assert rows(xy=(1, 2)) == 1
    assert rows(xy=(1, 2), id=[1, 2]) == 2
    assert rows(count=5) == 5
    assert rows(xy=np.empty((0, 2))) == 0


def test_a_flat_scale_is_one_value_a_row_even_for_two_rows(view, batch):
    batch.set(xy=[(2, 2), (10, 6)], scale=[1, 2])
    assert_array_equal(view.render(), painted((2, 2, tile(0)), (10, 6, tile(0).repeat(2, 0).repeat(2, 1))))


def test_values_are_copied_when_they_are_set(view, batch):
    xy = XY.astype(np.float32)
    batch.set(xy=xy, frame=FRAME)
    xy[:] = 0
    assert_array_equal(view.render(), EXPECTED)


def test_the_place_of_a_bad_value_in_a_long_column_is_named(batch):
    xy = np.zeros((5000, 2))
    xy[4321, 1] = -1e39
    for layout in xy, np.asfortranarray(xy):
        with pytest.raises(mp.BadValue, match=r"float32.*xy\[4321, 1\] is -1e39"):
            batch.set(xy=layout)


BAD_COLUMNS = [
    ("xy", np.zeros((3, 3)), ValueError, "(N, 2)"),
    ("xy", np.zeros(6), ValueError, "(N, 2)"),
    ("xy", 1.0, ValueError, "(N, 2)"),
    ("xy", [(1, 2), (3,)], ValueError, "ragged"),
    ("xy", XY * 1j, TypeError, "complex"),
    ("xy", XY.astype(str), TypeError, "strings"),
    ("xy", [(1, None)], TypeError, "NoneType"),
    ("xy", XY > 0, TypeError, "booleans"),
    ("xy", {1, 2}, TypeError, "set"),
    ("xy", XY * 1e300, ValueError, "float32"),
    ("xy", [(10**400, 0)], ValueError, "range"),
    ("xy", np.ma.masked_equal(XY, 8), ValueError, "masked"),
    ("xy", list(np.ma.masked_equal(XY, 8)), ValueError, "masked"),
    ("frame", 1.5, ValueError, "whole numbers from 0"),
    ("frame", [0, np.nan, 0], ValueError, "frame[1] is NaN"),
    ("frame", "walk", TypeError, "strings"),
    ("frame", [0, 1], ValueError, "(3,)"),
    ("frame", FRAME[:, None], ValueError, "(N,)"),
    ("id", -1, ValueError, "0 to 4294967295"),
    ("id", np.int8([0, 0, -1]), ValueError, "id[2] is -1"),
    ("id", 2**32, ValueError, "0 to 4294967295"),
    ("id", 2**70, ValueError, "0 to 4294967295"),
    ("id", np.uint64([0, 0, 2**64 - 1]), ValueError, "0 to 4294967295"),
    ("world", np.float32([0, 0, 2**32]), ValueError, "0 to 4294967295"),
    ("rotation", np.zeros(3, "m8[s]"), TypeError, "times"),
    ("scale", (1, 2), ValueError, "(3,)"),
    ("scale", np.ones((3, 3)), ValueError, "(N, 2)"),
    ("z", np.zeros((3, 2)), ValueError, "(N,)"),
    ("clip", [0, 0.5, None], ValueError, "clip[1] is 0.5"),
    ("clip", False, TypeError, "booleans"),
    ("start", 1.5, ValueError, "whole numbers"),
    ("teleport", 2, ValueError, "0 to 1"),
    ("flip", 4, ValueError, "0 to 3"),
    ("visible", np.uint8([0, 1, 2]), ValueError, "0 to 1"),
    ("tint", (1.0, 0.5, 0.0), ValueError, "0 to 255"),
    ("tint", np.ones((3, 4)), ValueError, "not floats from 0 to 1"),
    ("tint", (300, 0, 0, 255), ValueError, "tint[0] is 300"),
    ("tint", 255, ValueError, "(N, 4)"),
    ("tint", np.zeros((2, 4), np.uint8), ValueError, "(3, 4)"),
]


@pytest.mark.parametrize(("name", "value", "kind", "words"), BAD_COLUMNS)
def test_a_bad_column_is_named_and_queues_nothing(view, batch, name, value, kind, words):
    batch.set(xy=XY, frame=FRAME)
    for call in (batch.set, batch.append, lambda **columns: batch.patch(rows=[0, 1, 2], **columns)):
        with pytest.raises(mp.Error) as caught:
            call(**{"xy": XY + 1, name: value})
        assert isinstance(caught.value, kind)
        assert str(caught.value).startswith(name)
        assert words in str(caught.value)
    assert_array_equal(view.render(), EXPECTED)


BAD_CALLS = {
    "view.camera(center=(0, 0), zoom=[1, 2, 3])": r"zoom must have shape \(1,\)",
    "view.camera(center=(0, 0, 0))": r"center must be .*\(cameras, 2\)",
    "view.camera(zoom=2, snap='yes')": "snap must be True or False",
    "view.configure(width=3)": "height must be a whole number",
    "view.configure(format='rgb', cameras=[0, 0])": "cameras can change only",
    "view.render(tick=-1)": "tick must be",
    "view.save('view.jpg')": "path must be the name of a .png",
    "view.save(tmp_path / 'missing' / 'view.png')": "missing",
    "batch.patch(xy=(0, 0))": "either rows or ids",
    "batch.remove(rows=[0], ids=[0])": "either rows or ids",
    "batch.remove(rows=FRAME > 0)": "rows must be .*flatnonzero",
    "batch.remove(rows=[True, False, True])": "rows must be .*booleans",
    "batch.set(xy=XY, count=2)": r"xy must have shape \(2, 2\)",
    "batch.configure(sheet=server.sheet(TILES * 0), blend='add')": "blend must be one of",
    "batch.configure(visible=False, sheet=other.sheet(TILES))": "another session",
    "scene.view(1.5, 2)": "width takes whole numbers",
    "scene.view(None, 2)": "width must be a whole number",
    "scene.view(0, 2)": "width",
    "scene.view(2, 2, 'bgr')": "format must be one of 'rgba'",
    "scene.view(2, 2, background=(0.0, 0.0, 1.0))": "background takes whole numbers",
    "scene.view(2, 2, cameras=4)": "cameras must be the world of each",
    "scene.view(2, 2, layers=[0], layers_except=[1])": "not both",
    "scene.sprites(TILES)": "sheet must be a Sheet",
    "scene.sprites(sheet, sort=True)": "sort must be one of",
    "scene.render(view)": "views must be a list",
    "scene.render([batch])": "views must be a View",
    "scene.render([server.scene().view(2, 2)])": "another scene's view",
    "scene.reset([True, False], clear=True)": r"worlds must have shape \(1,\)",
    "scene.latest('soon')": "timeout must be",
    "server.scene(worlds=0)": "worlds",
    "server.sheet(TILES / 255)": "image takes whole numbers from 0 to 255",
    "server.sheet(TILES[..., :2])": r"image must be .*\(H, W, 4\)",
    "server.sheet(b'not a picture')": "file",
    "server.sheet(tmp_path / 'missing.png')": "missing.png",
    "server.sheet(TILES, cell=4)": r"cell must be .*\(2,\)",
    "server.sheet(TILES, margin=1)": "cell must be",
    "server.sheet(TILES, frames={'a': (0, 0)})": "frames must be rectangles",
    "server.sheet(TILES, frames={1: (0, 0, 1, 1)})": "name in frames must be a str",
    "server.sheet(TILES, frames=3)": "frames must be a mapping",
    "server.sheet(TILES, frames={})": "at least one",
    "server.sheet(TILES, pivots={'a': (0, 0)})": "none named 'a'",
    "server.sheet(TILES, clips={'a': [0]})": "each of clips must be a Clip",
    "server.sheet(TILES, clips={'a': mp.Clip([0])})": "either ms or ticks",
    "server.sheet(TILES, clips={'a': mp.Clip(0, ms=1)})": "list of frames",
    "server.sheet(TILES, clips={'a': mp.Clip(['b'], ms=1)})": "no frame named 'b'",
    "server.sheet(TILES, clips={'a': mp.Clip([0], ms=1, play='bounce')})": "play must be one of",
    "server.scene(isometric=64)": "isometric must be True, False",
    "server.scene(isometric=True, y_up=True)": "y_up|isometric",
    "server.scene(tick_rate=0)": "tick_rate",
    "scene.layer(None)": "layer must be a whole number",
    "scene.layer(1, anchor=1)": "anchor must be a point",
    "scene.load(3)": "path must be a path",
    "scene.tilemap(sheet, [0, 1])": r"tiles must be .*\(H, W\)",
    "scene.tilemap(sheet, [[0.5]])": r"tiles\[0, 0\] is 0.5",
    "scene.tilemap(sheet, [[2**40]])": "tiles takes whole numbers",
    "scene.tilemap(sheet, [[0, 1]], z=[[0], [1]])": r"z must be .*\(1, 2\)",
    "scene.tilemap(sheet, [[0]], flip=16)": "flip takes whole numbers from 0 to 15",
    "scene.tilemap(sheet, [[0]], tint=[[1]])": "tint must be one RGBA",
    "scene.tilemap(sheet, np.zeros((2, 1, 1)))": r"tiles must be .*\(1, 1, 1\)",
    "scene.tilemap(sheet, orientation='round')": "orientation must be one of",
    "scene.tilemap(sheet).set(0, at=(0.5, 0))": "at takes whole numbers",
    "scene.tilemap(sheet).set(0, size=(-1, 1))": "size takes whole numbers",
    "scene.tilemap(sheet).patch([0, 0, 0], 0)": r"cells must be .*\(N, 2\)",
    "scene.tilemap(sheet).patch([(0, 0)], [0, 1])": r"tiles must be .*\(1,\)",
    "scene.parallax(TILES)": "source must be a Sheet",
    "scene.parallax(sheet, repeat='z')": "repeat must be",
    "scene.parallax(sheet, factor=(1, 2, 3))": "factor must be a pair",
    "scene.parallax(batch, frame=0)": "frame and rect must be None",
    "scene.parallax(server.scene().tilemap(sheet))": "another scene",
    "view.follow(sheet)": "target must be a Batch",
    "view.follow(server.scene().sprites(sheet))": "another scene",
    "view.bounds((0, 0))": "region must be a map",
    "view.fit(None)": "region must be a map",
    "view.shake(1, seed=-1)": "seed must be",
    "view.teleport(cameras=[True, False])": r"cameras must have shape \(1,\)",
    "view.to_world((1, 2, 3))": "points must be",
    "view.to_world((1, 2), z=[1, 2])": "z must be",
    "view.to_screen((1, 2), camera=1)": "camera must be",
    "view.render(fraction='half')": "fraction must be a number",
    "sheet.free()": "sheet",
    "mp.launch(backend='metal')": "backend must be one of",
    "mp.launch(threads=0)": "threads must be",
    "mp.connect(5)": "address must be",
    "mp.connect('unix:')": "write unix:PATH",
    "mp.connect(tmp_path / 'socket')": "cannot connect",
}


@pytest.mark.parametrize(("call", "message"), BAD_CALLS.items())
def test_a_bad_call_raises_an_error_that_pickles(server, sheet, scene, view, batch, tmp_path, call, message):
    batch.set(xy=XY, frame=FRAME)
    with mp.connect(server.address) as other, pytest.raises(mp.Error, match=message) as caught:
        eval(call, globals(), locals())
    error = caught.value
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))
    assert_array_equal(view.render(), EXPECTED)


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int64])
def test_a_mask_of_numbers_is_not_taken_for_indices(server, sheet, dtype):
    worlds, mask = server.scene(worlds=4), np.array([0, 0, 0, 1], dtype)
    batch = worlds.sprites(sheet)
    for call in (lambda: worlds.reset(mask, clear=True), lambda: batch.remove(rows=mask)):
        with pytest.raises(mp.BadValue, match="flatnonzero"):
            call()


def test_what_would_be_silently_misread_is_refused(batch):
    with pytest.raises(mp.BadValue, match=r"\[\[x, y\]\]"):
        batch.append(xy=(2, 2), scale=(-1, 1))
    with pytest.raises(mp.BadValue, match="0 to 1"):
        batch.set(xy=(2, 2), tint=(255, 0, 0, 1.0))


@pytest.mark.parametrize("mode", ["P", "CMYK", "RGB", "LA"])
def test_a_pil_image_keeps_its_colours(server, scene, view, mode):
    image = Image.new("RGB", (4, 4), (204, 0, 51)).convert(mode)
    scene.sprites(server.sheet(image)).set(xy=(2, 2))
    assert tuple(view.render()[0, 0]) == image.convert("RGBA").getpixel((0, 0))
