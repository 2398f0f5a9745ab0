"""Shapes, texts, heat maps and particles: their pictures, and the ways to give their columns."""

import inspect
from dataclasses import replace

import multiplane as mp
import numpy as np
import pytest
from multiplane import _keywords
from numpy.testing import assert_array_equal
from PIL import ImageFont

RED, BLUE, WHITE, BLACK = (255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
SQUARE = np.array([(0, 0), (4, 0), (4, 4), (0, 4)])
SHAPES = ["circles", "rectangles", "lines", "arrows", "polylines", "polygons"]
KINDS = ["nodes", *SHAPES, "bars", "texts", "heatmaps", "lights"]


@pytest.fixture
def transport():
    return "ring"


@pytest.fixture
def view(scene):
    return scene.view(32, 24, "rgb")


def boxes(*boxes):
    """A black view with each (x, y, width, height, colour) filled."""
    pixels = np.zeros((24, 32, 3), np.uint8)
    for x, y, width, height, color in boxes:
        pixels[y : y + height, x : x + width] = color
    return pixels


def rows(scene, batch):
    return scene.list().batches[batch.id].rows


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
@pytest.mark.parametrize(
    ("kind", "columns", "expected"),
    [
        ("rectangles", {"size": (8, 4), "fill": RED}, [(4, 6, 8, 4, RED)]),
        ("rectangles", {"size": [4], "anchor": (0, 1), "fill": [(*BLUE, 255)]}, [(8, 4, 4, 4, BLUE)]),
        ("rectangles", {"size": 6, "width": 2, "stroke": RED}, [(4, 4, 8, 8, RED), (6, 6, 4, 4, WHITE)]),
        ("lines", {"to": (20, 8), "width": 2}, [(8, 7, 12, 2, WHITE)]),
        ("lines", {"to": (20, 8), "width": 2, "dash": (5, 2)}, [(8, 7, 5, 2, WHITE), (15, 7, 5, 2, WHITE)]),
        ("polylines", {"points": [(0, 0), (0, 6)], "width": 4, "stroke": RED}, [(6, 8, 4, 6, RED)]),
        ("polygons", {"points": SQUARE, "fill": BLUE}, [(8, 8, 4, 4, BLUE)]),
        ("bars", {"size": (8, 2), "value": 0.25, "back": RED}, [(4, 7, 8, 2, RED), (4, 7, 2, 2, WHITE)]),
    ],
)
def test_each_shape_fills_its_pixels(scene, view, kind, columns, expected):
    getattr(scene, kind)().set((8, 8), **columns)
    assert_array_equal(view.render(), boxes(*expected))


def test_a_circle_keeps_its_size_only_in_pixels(scene, view):
    circles = scene.circles()
    circles.set((16, 12), radius=4)
    view.camera(zoom=2)
    assert view.render().sum() / 765 == pytest.approx(np.pi * 64, rel=0.02)
    circles.configure(pixel_size=True)
    assert view.render().sum() / 765 == pytest.approx(np.pi * 16, rel=0.03)


def test_an_arrow_has_its_head_at_the_far_end(scene, view):
    scene.arrows().set((2, 12), to=(30, 12), size=(8, 10), width=2)
    thickness = view.render()[..., 0].sum(axis=0) / 255
    assert thickness[6] == pytest.approx(2, abs=0.1)
    assert thickness[23] > 6


@pytest.mark.parametrize(
    "points",
    [
        np.stack([SQUARE, SQUARE + 8]),
        np.stack([SQUARE, SQUARE + 8]).astype(">f4"),
        np.stack([SQUARE, SQUARE + 8]).tolist(),
        [SQUARE, np.array([(8, 8), (10, 8), (12, 8), (12, 12), (8, 12)])],
        ([], list(SQUARE), [tuple(point) for point in SQUARE + 8], np.zeros((0, 2))),
    ],
)
def test_points_come_as_one_array_or_as_many(scene, view, points):
    polygons = scene.polygons()
    polygons.set(points=points)
    assert_array_equal(view.render(), boxes((0, 0, 4, 4, WHITE), (8, 8, 4, 4, WHITE)))
    assert rows(scene, polygons) == len(points)


def test_lists_are_appended_patched_and_removed(scene, view):
    polygons = scene.polygons()
    polygons.append([(0, 0), (8, 0), (16, 0)], points=SQUARE, id=[1, 2, 3])
    polygons.patch(ids=[3], points=[SQUARE * 2], fill=RED)
    polygons.remove([0])
    assert_array_equal(view.render(), boxes((8, 0, 4, 4, WHITE), (16, 0, 8, 8, RED)))


def test_a_heat_map_takes_its_cells_from_its_shape(scene, view):
    heat = scene.heatmaps(colors=[RED, BLUE], steps=True)
    heat.set(values=np.array([[0, 1, np.nan], [1, 0, 0]]), size=2)
    expected = boxes((0, 0, 6, 4, RED), (2, 0, 2, 2, BLUE), (0, 2, 2, 2, BLUE), (4, 0, 2, 2, BLACK))
    assert_array_equal(view.render(), expected)
    heat.set([(0, 0), (8, 0)], values=[np.zeros((1, 2)), np.ones((3, 1), bool)], range=(0, 1))
    assert_array_equal(view.render(), boxes((0, 0, 4, 2, RED), (8, 0, 2, 6, BLUE)))
    heat.set(values=np.arange(2)[:, None, None] * np.ones((2, 1, 2)))
    heat.configure(colors="viridis")
    assert np.abs(view.render()[0, [0, 8]] - np.array([(68, 1, 84), (253, 231, 37)])).max() <= 2


@pytest.mark.parametrize(
    "text",
    [
        ("é", "12"),
        np.array(["é", "12"]),
        np.array(["é", "12"], object),
        [np.str_("é"), "12"],
        {"é": 0, "12": 0}.keys(),
    ],
)
def test_text_is_any_sequence_of_strings(scene, view, text):
    texts = scene.texts()
    texts.append((6, 12), text="é")
    texts.append((20, 12), text="12")
    expected = view.render()
    assert expected[:, :10].any()
    assert expected[:, 20:].any()
    texts.set(text="")
    assert not view.render().any()
    texts.set(text=text)
    assert_array_equal(view.render(), expected)


def test_lines_of_text_are_aligned_by_name_or_number(scene, view):
    texts = scene.texts()

    def middle(align):
        texts.set((16, 12), text="i", wrap=30, align=align)
        return np.argwhere(view.render()[..., 0])[:, 1].mean()

    assert middle("left") < middle(["center"]) == middle(1) < middle(np.array(["right"]))


def test_a_font_is_used_until_it_is_freed(server, scene, view, tmp_path):
    file = ImageFont.load_default(10).font_bytes
    (tmp_path / "font.ttf").write_bytes(file)
    font, texts = server.font(tmp_path / "font.ttf"), scene.texts()
    texts.set((16, 12), text="Rag")
    built_in = view.render()
    texts.configure(fonts=font)
    with pytest.raises(mp.Rejected):
        font.free()
    uploaded = view.render()
    assert uploaded.any()
    assert (uploaded != built_in).any()
    font.replace(file)
    assert_array_equal(view.render(), uploaded)
    listing = scene.list()
    assert listing.fonts == [*listing.batches[texts.id].style.fonts] == [font.id]
    with mp.connect(server.address) as other, pytest.raises(mp.BadValue, match="another session"):
        other.scene().texts(fonts=[font])
    texts.configure(fonts=[])
    font.free()
    assert_array_equal(view.render(), built_in)


def test_a_broken_font_is_refused(server, tmp_path):
    (tmp_path / "broken.ttf").write_bytes(b"no font")
    for file in b"no font", bytearray(8), tmp_path / "broken.ttf":
        with pytest.raises(mp.Rejected) as caught:
            server.font(file)
        assert caught.value.code == "bad_font"
    with pytest.raises(mp.FileError):
        server.font(tmp_path / "missing.ttf")


def test_particles_follow_their_emitter(scene, view):
    emitter = mp.Emitter(burst=1, speed=2, spread=0, size=4, life=(30, 30))
    sparks = scene.emitters(emitter, colors=[RED, RED])
    sparks.set((4, 12), start=0)
    assert tuple(view.render(tick=10)[12, 24]) == RED
    sparks.configure(emitter=replace(emitter, speed=1))
    assert view.render(tick=10)[12, [14, 24], 0].tolist() == [255, 0]
    assert scene.list().batches[sparks.id].style.emitter.speed == (1, 1)


def test_a_first_set_counts_the_rows_from_what_is_given(scene):
    for kind, columns, count in [
        ("texts", {"text": "one"}, 1),
        ("texts", {"text": ["a", "b"]}, 2),
        ("polygons", {"points": SQUARE}, 1),
        ("heatmaps", {"values": [[1, 2]]}, 1),
        ("nodes", {"id": 7}, 1),
        ("nodes", {"id": [1, 2, 3]}, 3),
        ("circles", {"radius": [1, 2]}, 2),
        ("lines", {"to": (1, 2)}, 1),
        ("circles", {"fill": RED}, 0),
    ]:
        batch = getattr(scene, kind)()
        batch.set(**columns)
        assert rows(scene, batch) == count, kind
        batch.free()


def test_a_later_set_keeps_the_rows_but_a_rejected_one_was_not_the_first(scene):
    texts = scene.texts()
    texts.set(text=["a", "b"], size=np.nan)
    with pytest.raises(mp.Rejected):
        scene.step()
    texts.set(text=["a", "b", "c"])
    texts.set(text="all")
    assert rows(scene, texts) == 3
    texts.set(text=["too", "few"])
    with pytest.raises(mp.Rejected):
        scene.step()
    texts.set(text="all")
    assert rows(scene, texts) == 3


def test_the_types_and_docstrings_have_every_column(server, scene, sheet):
    flat = scene.sprites(sheet), scene.emitters(mp.Emitter()), *(getattr(scene, k)() for k in KINDS)
    for batch in *flat, scene.meshes(server.box()), scene.lamps(), scene.suns():
        kind = type(batch)
        typed = getattr(_keywords, f"{kind.__name__[:-1].replace('Meshe', 'Mesh')}Columns").__annotations__
        first = "xy" if batch in flat else "direction" if kind is mp.Suns else "position"
        assert {first, *typed} == set(batch.columns)
        documented = "".join(base.__doc__ for base in inspect.getmro(kind))
        assert all(f"  {name}: " in documented for name in [*batch.columns, *kind._settings.__annotations__])
        assert scene.list().batches[batch.id].kind == kind.__name__.lower()


def test_the_listing_has_a_batchs_style(scene):
    scene.group(4, 2)
    lines, heat = scene.lines(group=4, cap="round", pixel_stroke=True), scene.heatmaps(3, tiling="hex-rows")
    heat.configure(colors=[RED, (*BLUE, 9)])
    first, second = (scene.list().batches[batch.id] for batch in (lines, heat))
    assert (first.group, second.group, first.sheet) == (4, None, None)
    assert (first.style.cap, first.style.pixel_stroke, first.style.pixel_size) == ("round", True, False)
    assert (second.layer, second.style.tiling) == (3, "hex-rows")
    assert second.style.colors == ((*RED, 255), (*BLUE, 9))


looped = []
looped.append(looped)


@pytest.mark.parametrize(
    ("kind", "name", "value", "words"),
    [
        ("circles", "size", 1, "not a column of circles, which have xy"),
        ("circles", "fill", (1.0, 0.5, 0.0), "0 to 255"),
        ("circles", "radius", [1, 2], "(3,)"),
        ("circles", "layer", False, "booleans"),
        ("rectangles", "size", [8, 4], "is a tuple"),
        ("rectangles", "anchor", 0.5, "(N, 2)"),
        ("lines", "to", np.zeros((2, 2)), "(3, 2)"),
        ("texts", "text", [1, 2, 3], "not int"),
        ("texts", "text", np.arange(3.0), "not float"),
        ("texts", "text", b"abc", "not bytes"),
        ("texts", "text", {"a", "b", "c"}, "not set"),
        ("texts", "text", "\ud800", "surrogate"),
        ("texts", "text", ["a"], "each of 3 rows, not 1"),
        ("texts", "align", "middle", "'center'"),
        ("texts", "align", 4, "0 to 3"),
        ("polygons", "points", np.zeros((4, 3)), "(4, 3)"),
        ("polygons", "points", [1, 2], "(2,)"),
        ("polygons", "points", [SQUARE, SQUARE, SQUARE[None]], "(1, 4, 2)"),
        ("polygons", "points", np.zeros((2**40, 0, 2)), "no scene can hold"),
        ("polygons", "points", looped, "ragged"),
        ("heatmaps", "values", np.zeros(4), "(H, W)"),
        ("heatmaps", "values", [[1, 2], [3]], "ragged"),
        ("heatmaps", "cells", (1, 1), "not a column"),
    ],
)
def test_a_bad_column_is_named_and_queues_nothing(scene, kind, name, value, words):
    batch = getattr(scene, kind)()
    for call in (batch.set, batch.append, lambda **columns: batch.patch(rows=[0, 1, 2], **columns)):
        with pytest.raises((mp.BadValue, mp.BadType)) as caught:
            call(**{"xy": np.zeros((3, 2)), name: value})
        assert str(caught.value).startswith(name)
        assert words in str(caught.value)
    assert rows(scene, batch) == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("scene.circles(colors='magma')", "colors is not a setting of circles"),
        ("scene.lines(cap='pointed')", "cap must be one of"),
        ("scene.heatmaps(colors='plaid')", "viridis"),
        ("scene.heatmaps(colors=[])", "colors must be a name"),
        ("scene.heatmaps(steps=True)", "steps must go with"),
        ("scene.texts(fonts='Arial')", "fonts must be a Font, not str"),
        ("scene.emitters(None)", "emitter must be"),
        ("scene.emitters(mp.Emitter(life=(1, 2, 3)))", r"life must be a number, or \(least, most\)"),
    ],
)
def test_a_bad_setting_makes_no_batch(scene, call, words):
    with pytest.raises(mp.Error, match=words):
        eval(call)
    assert scene.list().batches == {}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_infinite_values_take_the_end_colours(scene, view, dtype):
    values = np.array([[-np.inf, np.inf]], dtype)
    scene.heatmaps(colors=[RED, BLUE]).set(values=values, size=2, range=(0, 1))
    assert_array_equal(view.render(), boxes((0, 0, 2, 2, RED), (2, 0, 2, 2, BLUE)))


def test_an_array_of_arrays_is_a_list_of_them(scene, view):
    shapes = np.empty(2, object)
    shapes[:] = [np.array([(0, 0), (8, 0), (0, 8)]), np.array([(9, 0), (14, 0), (14, 4), (9, 4)])]
    polygons = scene.polygons()
    polygons.set(points=list(shapes))
    listed = view.render()
    polygons.set(points=shapes)
    assert listed[..., 0].any()
    assert_array_equal(view.render(), listed)
