"""Who owns an array."""

import gc
from pathlib import Path

import multiplane as mp
import numpy as np
import pytest
from art import TILES, painted, tile
from numpy.testing import assert_array_equal


def is_shared(array):
    """Whether the array lies in a ring, and so was never copied."""
    for line in Path("/proc/self/maps").read_text().splitlines():
        start, end = (int(address, 16) for address in line.split()[0].split("-"))
        if start <= array.ctypes.data < end:
            return "memfd:" in line
    raise AssertionError("the array is not mapped")


def test_a_rendered_array_is_the_callers(scene):
    view = scene.view(16, 12, ids=True)
    for array in (*view.render(), *scene.render([view])[0], *scene.submit([view]).result()[0]):
        assert array.flags.owndata
        array[:] = 1
    assert_array_equal(view.render()[0], painted())


def test_a_borrowed_array_cannot_be_written(view):
    with view.borrow() as pixels:
        with pytest.raises(ValueError, match="read-only"):
            pixels[0] = 1
        with pytest.raises(ValueError, match="WRITEABLE"):
            pixels.flags.writeable = True


@pytest.mark.parametrize("transport", ["ring"])
def test_the_usual_loops_never_copy(scene, view):
    other = scene.view(8, 8, ids=True)
    kept = [(view.render(), scene.render([view]), scene.submit([view])) for _ in range(6)]
    assert all(pending.result() for _, _, pending in kept)
    for _ in range(20):
        with view.borrow() as pixels:
            assert is_shared(pixels)
    del pixels
    for _ in range(20):
        with scene.borrow([view, other]) as (first, (second, ids)):
            assert all(map(is_shared, (first, second, ids)))


def test_kept_arrays_never_change_and_never_stall_the_session(transport):
    with mp.launch("cpu", transport) as server:
        scene = server.scene()
        view, batch = scene.view(16, 12), scene.sprites(server.sheet(TILES, cell=(4, 4)))
        kept = []
        for at in range(12):
            batch.set(xy=(2 + at, 6))
            with view.borrow() as pixels:
                kept.append(pixels[2:])
            if at == 8:
                # The rings grow under the arrays that are kept.
                assert scene.view(1500, 1000).render().shape == (1000, 1500, 4)
        assert is_shared(kept[0]) == (transport == "ring")
        assert not is_shared(kept[6])
    del server, scene, view, batch, pixels
    gc.collect()
    assert_array_equal(kept, [painted((2 + at, 6, tile(0)))[2:] for at in range(12)])


def test_a_large_frame_makes_the_round_trip(scene, batch):
    view = scene.view(1200, 800, ids=True)
    xy = np.mgrid[2:800:4, 2:1200:4].reshape(2, -1)[::-1].T
    batch.set(xy=xy, id=np.arange(len(xy)))
    pixels, ids = view.render()
    assert_array_equal(pixels, np.tile(tile(0), (200, 300, 1)))
    assert_array_equal(ids[::4, ::4].ravel(), np.arange(len(xy)))
