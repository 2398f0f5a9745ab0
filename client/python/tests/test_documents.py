"""Maps and sheets from the files that artists make."""

import json
import pickle

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile, tiled
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

TILESET = """<tileset name="ground" tilewidth="4" tileheight="4" tilecount="3" columns="3">
<image source="..\\Art\\tiles é.png" width="12" height="4"/>
<tile id="1" type="wall"><properties><property name="solid" type="bool" value="true"/></properties></tile>
</tileset>"""

LEVEL = """<map orientation="orthogonal" width="4" height="3" tilewidth="4" tileheight="4"
backgroundcolor="#102030">
<properties><property name="gravity" type="float" value="9.5"/></properties>
<tileset firstgid="1" source="../sets/ground.tsx"/>
<group id="1" name="town">
<layer id="2" name="floor" width="4" height="3"><data encoding="csv">1,2,0,0,0,0,0,0,3,0,0,0</data></layer>
</group>
<objectgroup id="3" name="things">
<object id="7" name="start" type="spawn" x="6" y="10"><properties>
<property name="lives" type="int" value="3"/><property name="hat" type="color" value="#80ff0000"/>
<property name="says" value="hello"/></properties><point/></object>
<object id="8" name="crate" gid="3" x="12" y="8" width="4" height="4"/>
</objectgroup>
</map>"""

FLOOR = tiled([[0, 1], [-1, -1], [2, -1]])
PICTURE = painted(*FLOOR, (14, 6, tile(2)))


@pytest.fixture
def level(tmp_path):
    for folder in ("art", "maps", "sets"):
        (tmp_path / folder).mkdir()
    Image.fromarray(TILES).save(tmp_path / "art/tiles é.png")
    (tmp_path / "sets/ground.tsx").write_text(TILESET, "utf-8-sig", newline="\r\n")
    (tmp_path / "maps/level.tmx").write_text(LEVEL)
    return tmp_path / "maps/level.tmx"


@pytest.fixture
def atlas(tmp_path):
    Image.fromarray(TILES).save(tmp_path / "hero.png")
    frames = {
        f"hero {at}": {
            "frame": {"x": 4 * at, "y": 0, "w": 4, "h": 4},
            "duration": 100,
            "pivot": {"x": 0, "y": 0},
        }
        for at in range(3)
    }
    meta = {"image": "hero.png", "frameTags": [{"name": "walk", "from": 1, "to": 2, "direction": "forward"}]}
    (tmp_path / "hero.json").write_text(json.dumps({"frames": frames, "meta": meta}))
    return tmp_path / "hero.json"


def test_a_map_is_drawn_and_its_data_comes_back(scene, view, level):
    found = scene.load(level)
    assert_array_equal(view.render(), PICTURE)
    assert (found.size, found.cell, found.orientation) == ((4, 3), (4, 4), "orthogonal")
    assert (found.bounds, found.background) == ((0, 0, 16, 12), (16, 32, 48, 255))
    assert found.properties == {"gravity": 9.5}
    kinds = [(layer.path, layer.kind) for layer in found.layers]
    assert kinds == [("town", "group"), ("town/floor", "tiles"), ("things", "objects")]
    start, crate = found.objects
    assert (start.name, start.class_name, start.shape) == ("start", "spawn", "point")
    assert (start.position, start.cell, start.layer.name) == ((6, 10), (1.5, 2.5), "things")
    assert start.properties == {"lives": 3, "hat": (255, 0, 0, 128), "says": "hello"}
    assert (found.object("crate"), crate.frame) == (crate, 2)
    assert found.tilesets[0].tiles == [mp.MapTile(1, 1, "wall", {"solid": True})]
    with pytest.raises(mp.BadValue, match="no layer named 'roof'"):
        found.layer("roof")


def test_its_parts_are_ordinary_handles(scene, view, level):
    found = scene.load(level)
    assert found.layer("floor") is found.layer("town/floor")
    found.layer("floor").tilemap.set([[2, -1]])
    found.layer("things").sprites.remove(ids=8)
    scene.tilemap(found.sheet, [[1]], at=(3, 2))
    assert_array_equal(view.render(), painted(*tiled([[2, -1, -1, -1], [-1] * 4, [2, -1, -1, 1]])))


@pytest.mark.parametrize("axes", [{}, {"y_up": True}, {"isometric": True}])
def test_a_view_fits_a_map_and_keeps_within_it_in_any_scene(server, level, axes):
    scene = server.scene(**axes)
    view, found = scene.view(16, 12), scene.load(level, offset=(100, -40), data=False)
    assert found.objects == []
    view.camera(zoom=5)
    view.fit(found)
    assert_array_equal(view.render(), PICTURE)
    for region in (found, found.bounds):
        view.bounds(region)
        view.camera(center=(-999, 5))
        assert_array_equal(view.render(), PICTURE)


def test_parallax_can_be_ignored(scene, view, level):
    level.write_text(LEVEL.replace('name="floor"', 'name="floor" parallaxx="0.5"'))
    found = scene.load(level)
    assert_allclose(found.layer("floor").parallax.offset(view), (4, 0))
    found.free()
    scene.load(level, parallax=False)
    assert_array_equal(view.render(), PICTURE)


def test_a_maps_texts_have_handles(scene, view, tmp_path):
    (tmp_path / "sign.tmx").write_text("""
    <map orientation="orthogonal" width="4" height="3" tilewidth="4" tileheight="4"><objectgroup name="signs">
      <object id="3" x="0" y="0" width="16" height="12"><text pixelsize="10" color="#ff0000">M</text></object>
    </objectgroup></map>""")
    (texts,) = scene.load(tmp_path / "sign.tmx").layer("signs").texts
    assert view.render()[..., 0].any()
    texts.patch(ids=3, text="")
    assert_array_equal(view.render(), painted())


def test_a_map_is_freed_whole_or_not_at_all(scene, view, level):
    found = scene.load(level)
    mine = scene.sprites(found.sheet)
    found.layer("things").sprites.free()
    found.layer("floor").tilemap.set(2, at=(3, 2))
    with pytest.raises(mp.Rejected, match="sheet"):
        found.free()
    assert_array_equal(view.render(), painted(*FLOOR, (14, 10, tile(2))))
    mine.free()
    found.layer("floor").tilemap.clear()
    found.free()
    listing = scene.list()
    assert listing.sheets == listing.tilemaps == listing.batches == listing.parallaxes == {}


def test_its_sheets_go_with_its_scene(server, scene, level):
    episode = server.scene()
    found = episode.load(level)
    episode.free()
    assert scene.list().sheets == {}
    found.free()


def test_an_object_says_where_it_is_in_the_world(server, level):
    start = server.scene(y_up=True).load(level, offset=(100, 0)).object("start")
    assert (start.world, start.position) == ((106, -10), (106, 10))


def test_loading_does_not_use_up_ids(scene, level):
    for _ in range(5):
        scene.load(level).free()
    assert scene.view(1, 1).id < 100


def test_a_missing_file_is_named_with_what_wanted_it(scene, view, level):
    (level.parents[1] / "art/tiles é.png").unlink()
    with pytest.raises(mp.Rejected, match=r"ground\.tsx.*tiles é\.png") as caught:
        scene.load(level)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.missing) == ("missing_files", ["../Art/tiles é.png"])
    assert scene.list().sheets == {}
    assert_array_equal(view.render(), painted())
    with pytest.raises(mp.FileError, match=r"other\.tmx"):
        scene.load(level.with_name("other.tmx"))
    with pytest.raises(mp.FileError, match="maps"):
        scene.load(level.parent)


def test_an_atlas_gives_frames_pivots_and_clips(server, atlas):
    sheet = server.sheet(atlas, clips={"back": mp.Clip(["hero 2", 0], ticks=1)})
    assert (sheet.frame("hero 1"), sheet.clip("walk"), sheet.clip("back")) == (1, 0, 1)
    scene = server.scene(tick_rate=10)
    view = scene.view(16, 12)
    scene.sprites(sheet).set(xy=[(0, 0), (4, 0)], clip=["walk", "back"])
    assert_array_equal([view.render(), view.render()], [painted(*tiled([row])) for row in ([1, 2], [2, 0])])
    with pytest.raises(mp.BadValue, match="no frame named 'hero 9'"):
        server.sheet(atlas, clips={"back": mp.Clip(["hero 9"], ticks=1)})
    assert list(scene.list().sheets) == [sheet.id]


def test_names_follow_a_replacement(server, atlas):
    sheet = server.sheet(np.zeros((1, 1)))
    sheet.replace(str(atlas))
    assert (sheet.frame("hero 2"), sheet.clip("walk")) == (2, 0)
    sheet.replace(TILES)
    with pytest.raises(mp.BadValue, match="no clip named 'walk'"):
        sheet.clip("walk")
