"""Clips, and frames that are more than rectangles."""

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile, tiled
from numpy.testing import assert_array_equal

CLIPS = {
    "loop": mp.Clip([0, 1, 2], ticks=1),
    "once": mp.Clip(range(3), ticks=[2, 1, 1], play="once"),
    "swing": mp.Clip(np.arange(3), ticks=1, play="ping-pong"),
    "timed": mp.Clip([2, 1], ms=100),
}


@pytest.fixture
def sheet(server):
    return server.sheet(TILES, cell=(4, 4), clips=CLIPS)


def shown(view):
    """The frames along the top of the next picture."""
    cells = np.hsplit(view.render()[:4], 4)
    return [frame for cell in cells for frame in range(3) if np.array_equal(cell, tile(frame))]


def test_clips_play_by_ticks(server, sheet):
    scene = server.scene(tick_rate=20)
    view = scene.view(16, 12)
    scene.sprites(sheet).set(xy=[(x, 2) for x in (2, 6, 10, 14)], clip=list(CLIPS))
    expected = [[0, 1, 2, 0, 1, 2], [0, 0, 1, 2, 2, 2], [0, 1, 2, 1, 0, 1], [2, 2, 1, 1, 2, 2]]
    assert np.transpose([shown(view) for _ in range(6)]).tolist() == expected
    assert scene.list().sheets[sheet.id].clips == list(CLIPS)


@pytest.mark.parametrize(
    "clip", [["timed", None], [3, -1], np.array([3, -1], np.int8), np.array(["timed", None]), ("timed", -1)]
)
def test_a_clip_is_a_name_or_a_number_or_none(view, batch, clip):
    batch.set(xy=[(2, 2), (6, 2)], frame=1, clip=clip)
    assert shown(view) == [2, 1]
    batch.set(frame=0)
    assert shown(view) == [2, 0]
    batch.set(clip=None)
    assert shown(view) == [0, 0]
    batch.patch(rows=1, clip=np.array(["timed"]))
    batch.append(xy=(10, 2), clip="timed")
    assert shown(view) == [0, 2, 2]


def test_a_clip_starts_when_it_changes_or_when_it_is_told_to(scene, view, batch):
    batch.set(xy=[(2, 2), (6, 2)], clip="loop", start=[10, -(3 * 2**40) + 8])
    scene.step(tick=9)
    assert shown(view) == [0, 2]
    batch.set(clip="loop")
    assert shown(view) == [1, 0]
    # Though no frame is sent in between.
    batch.set(clip=None)
    batch.set(clip="loop")
    assert shown(view) == [0, 0]


def test_a_clip_goes_with_its_id(view, batch):
    batch.set(xy=[(2, 2), (6, 2)], id=[1, 2], clip=["loop", "timed"])
    batch.set(id=[2, 1])
    assert shown(view) == [2, 0]


def test_names_are_those_of_the_batchs_present_sheet(server, view, batch):
    frames = {"a": (0, 0, 4, 4), "b": (4, 0, 4, 4)}
    batch.configure(sheet=server.sheet(TILES, frames=frames, clips={"blink": mp.Clip(["b", "a"], ticks=1)}))
    with pytest.raises(mp.BadValue, match="no clip named 'loop'"):
        batch.set(clip="loop")
    batch.set(xy=(2, 2), clip="blink")
    assert [shown(view), shown(view)] == [[1], [0]]


def test_tiles_can_be_animated(server, scene, view):
    scene.tilemap(server.sheet(TILES, (4, 4), clips={"water": mp.Clip([1, 2], ticks=1, tile=1)}), [[0, 1]])
    assert [shown(view) for _ in range(3)] == [[0, 1], [0, 2], [0, 1]]


def test_packed_frames_are_unpacked(server, scene, view):
    frames = [
        mp.Packed((0, 0, 4, 4), page=1, rotated=True),
        mp.Packed((0, 0, 2, 2), trim=(2, 0, 4, 4)),
        mp.Packed((0, 0, 2, 2), scale=2),
        mp.Packed((0, 0, 4, 4), tile_offset=(4, 4)),
    ]
    sheet = server.sheet(mp.Pages([tile(0), np.rot90(tile(1), -1)]), frames=frames)
    scene.sprites(sheet).set(xy=[(2, 2), (6, 2), (10, 2)], frame=[0, 1, 2])
    scene.tilemap(sheet, [[3]])
    corner = tile(0)[:2, :2]
    expected = (2, 2, tile(1)), (7, 1, corner), (10, 2, corner.repeat(2, 0).repeat(2, 1)), *tiled([[0]], 4, 4)
    assert_array_equal(view.render(), painted(*expected))
