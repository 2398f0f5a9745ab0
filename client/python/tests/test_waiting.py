"""Waiting for a daemon that is stopped, interrupted or dead."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import multiplane as mp
import pytest
from art import TILES, painted, tile
from numpy.testing import assert_array_equal


@pytest.fixture
def server(transport):
    with mp.launch("cpu", transport) as server:
        yield server


def stop(server):
    os.kill(server.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, server.pid, os.WSTOPPED)


@contextmanager
def meanwhile(action):
    """Acts from a Python thread, which can run only if the block lets go of the GIL."""
    timer = threading.Timer(0.1, action)
    timer.start()
    yield
    timer.join()


def test_other_threads_run_during_a_wait(server, view):
    stop(server)
    with meanwhile(lambda: os.kill(server.pid, signal.SIGCONT)):
        assert_array_equal(view.render(), painted())


def test_ctrl_c_interrupts_a_wait_and_the_session_goes_on(server, scene, view, batch):
    # A test run in the background starts with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    stop(server)
    batch.set(xy=(2, 2))
    pending = scene.submit([view])
    for wait in (view.render, pending.result, lambda: scene.latest(None), lambda: server.sheet(TILES)):
        with pytest.raises(KeyboardInterrupt), meanwhile(lambda: os.kill(os.getpid(), signal.SIGINT)):
            wait()
    signal.signal(signal.SIGINT, handler)
    os.kill(server.pid, signal.SIGCONT)
    batch.set(xy=(8, 6))
    assert_array_equal(view.render(), painted((8, 6, tile(0))))
    assert_array_equal(pending.result()[0], painted((2, 2, tile(0))))


def test_a_frame_can_be_waited_for_again_after_a_timeout(server, scene):
    stop(server)
    pending = scene.submit()
    assert not pending.done()
    with pytest.raises(mp.Timeout):
        pending.result(timeout=0.01)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(pending.result)
        with pytest.raises(mp.Timeout):
            pending.result(timeout=0.05)
        os.kill(server.pid, signal.SIGCONT)
        assert pending.result().tick == other.result().tick == 0


def test_a_dead_daemon_fails_the_waiting_call_and_later_ones(server, scene, view):
    stop(server)
    with meanwhile(lambda: os.kill(server.pid, signal.SIGKILL)), pytest.raises(mp.SessionEnded):
        view.render()
    for call in (scene.step, scene.latest, scene.submit().result):
        with pytest.raises(mp.SessionEnded):
            call()


def test_closing_fails_a_waiting_call_and_later_ones(server, view, batch):
    stop(server)
    with meanwhile(server.close), pytest.raises(mp.SessionEnded, match="closed"):
        view.render()
    with pytest.raises(mp.SessionEnded, match="closed"):
        batch.set(xy=[])


def test_threads_share_a_session(server, sheet):
    def run(x):
        scene = server.scene()
        view, batch = scene.view(16, 12), scene.sprites(sheet)
        for at in range(50):
            batch.set(xy=(x, 6), frame=at % 3)
            assert_array_equal(view.render(), painted((x, 6, tile(at % 3))))
        return scene.step().tick

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, [2, 5, 8, 11])) == [50] * 4
