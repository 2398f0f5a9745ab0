"""Ticks, rejections, delivery and listings."""

import asyncio

import multiplane as mp
import numpy as np
import pytest
from art import painted, tile
from numpy.testing import assert_array_equal


def test_frames_end_ticks(scene, view):
    first = scene.step()
    view.render()
    view.redraw()
    with view.borrow():
        pass
    last = scene.render([view])
    assert (first.tick, last.tick, last.number - first.number) == (0, 3, 4)
    view.render(tick=np.int64(100))
    assert [scene.step(tick=tick).tick for tick in ("keep", None, 2**64 - 1)] == [100, 101, 2**64 - 1]


def test_a_frame_says_what_it_cost(scene, view, batch):
    batch.set(xy=[(2, 2), (500, 500)])
    stats = scene.render([view]).stats
    assert (stats.tested, stats.visible, stats.backend) == (2, 1, "cpu")
    assert scene.step().stats.backend is None


def test_a_rejection_discards_its_changes_and_the_handles_work_on(scene, view, batch):
    batch.set(xy=[(2, 2), (8, 6)])
    before = view.render()
    batch.set(xy=np.zeros((3, 2)), frame=[0, 3, 0])
    view.configure(5, 5, format="gray", ids=True)
    with pytest.raises(mp.Rejected, match="past the sheet") as caught:
        view.render()
    error = caught.value
    assert (error.code, error.row) == ("out_of_range", 1)
    assert error.field.endswith("columns.frame")
    assert error.rule in str(error)
    batch.set(frame=[0, 0])
    assert_array_equal(view.render(), before)
    assert scene.step().tick == 2


def test_a_rejected_change_of_cameras_leaves_their_number(server):
    view = server.scene(worlds=2).view(2, 2)
    view.configure(cameras=[0, 1, 2])
    with pytest.raises(mp.Rejected):
        view.render()
    view.camera(zoom=[1, 2])
    assert len(view.render()) == 2
    view.camera(zoom=[1, 2, 3])
    with pytest.raises(mp.Rejected, match=r"zoom.*2 cameras"):
        view.render()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_position_that_is_not_a_number_is_rejected(view, batch, dtype):
    batch.set(xy=np.array([(0, 0), (0, np.nan)], dtype))
    with pytest.raises(mp.Rejected) as caught:
        view.render()
    assert (caught.value.code, caught.value.row) == ("not_finite", 1)


def test_resetting_a_world_restarts_its_clock(server, sheet):
    worlds = server.scene(worlds=3)
    view = worlds.view(8, 8, "rgb")
    worlds.sprites(sheet).set(xy=(4, 4), world=np.uint8([0, 1, 2]))
    worlds.step()
    worlds.reset([0])
    worlds.step()
    worlds.reset(np.array([False, False, True]), clear=True)
    frame = worlds.render([view])
    assert frame.cameras(view).clock.tolist() == [1, 2, 0]
    assert frame.picture(view).any(axis=(1, 2, 3)).tolist() == [True, True, False]


def test_frames_in_flight_are_all_drawn_and_stand_alone(scene, view, batch):
    flight = []
    for at in range(12):
        batch.set(xy=(2 + at, 6), frame=9 if at == 5 else 0)
        flight.append(scene.submit([view]))
    for at, pending in reversed(list(enumerate(flight))):
        if at == 5:
            with pytest.raises(mp.Rejected):
                pending.result()
        else:
            assert_array_equal(pending.result()[0], painted((2 + at, 6, tile(0))))
            assert pending.result().tick == at - (at > 5)
        assert pending.done()


def test_frames_can_be_awaited(scene, view):
    async def both():
        return await asyncio.gather(scene.submit([view]), scene.submit())

    assert [(frame.tick, len(frame)) for frame in asyncio.run(both())] == [(0, 1), (1, 0)]


def test_offered_frames_lose_no_changes(scene, view, batch):
    assert scene.latest() is None
    for at in range(30):
        batch.append(xy=(2 + at % 3 * 4, 2), frame=at % 3)
        scene.offer([view])
    seen = 0
    while seen < 30:
        frame = scene.latest(timeout=None)
        seen += 1 + frame.skipped
    assert (seen, frame.tick, frame.cameras(view).tick) == (30, 29, 29)
    assert_array_equal(frame.picture(view), painted(*((2 + 4 * at, 2, tile(at)) for at in range(3))))
    assert not frame.shows(scene.view(1, 1))
    assert scene.latest(timeout=0.01) is None


def test_a_rejected_offer_is_raised_by_latest(scene, view, batch):
    batch.set(xy=(0, 0), frame=9)
    scene.offer([view])
    with pytest.raises(mp.Rejected):
        scene.latest(timeout=None)


def test_a_listing_shows_what_is_held_and_freed(server, sheet):
    scene = server.scene(worlds=2, y_up=True)
    view = scene.view(6, 4, "rgb", background=(1, 2, 3), layers=[3], ids=True)
    batch = scene.sprites(sheet, 3, sort="key", blend="screen", origin=(1, 2))
    batch.append(count=2)
    camera = mp.CameraInfo((3, 2), 1, 0, False, 1)
    assert scene.list() == mp.Listing(
        scenes=[0, scene.id],
        sheets={sheet.id: mp.SheetInfo(12, 4, 3, "nearest", [], [])},
        views={
            view.id: mp.ViewInfo(
                6, 4, "rgb", (1, 2, 3, 255), [3], [], [0, 1], True, False, "raw", camera, (1, 1)
            )
        },
        batches={batch.id: mp.BatchInfo(2, sheet.id, 3, "key", "screen", (1, 2), True, False, (0, 0), False)},
        layers={3: "key"},
        y_up=True,
        worlds=2,
        screen_layers={},
        tilemaps={},
        parallaxes={},
        isometric=None,
        tick_rate=60,
        interpolate=False,
    )
    for handle in (view, batch, sheet):
        handle.free()
    listing = scene.list()
    assert listing.views == listing.batches == listing.sheets == {}
    scene.free()
    with pytest.raises(mp.Rejected, match="no scene"):
        scene.step()
