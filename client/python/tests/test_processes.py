"""Daemons' lives, and workers."""

import gc
import multiprocessing
import os
import pickle
import subprocess
import sys
import time
from pathlib import Path

import multiplane as mp
import pytest
from art import TILES, painted, tile
from numpy.testing import assert_array_equal


def draw(address, transport, frame):
    with mp.connect(address, transport) if address else mp.launch("cpu", transport, threads=1) as server:
        scene = server.scene()
        scene.sprites(server.sheet(TILES, cell=(4, 4))).set(xy=(8, 6), frame=frame)
        return scene.view(16, 12).render()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_launch_and_connect(server, transport, view, method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        pictures = pool.starmap(draw, [(None, transport, 0), (server.address, transport, 1)])
        with pytest.raises(mp.Rejected) as caught:
            pool.apply(draw, (server.address, transport, 9))
    assert_array_equal(pictures, [painted((8, 6, tile(frame))) for frame in (0, 1)])
    assert caught.value.code == "out_of_range"
    assert_array_equal(view.render(), painted())


# The child ends as a program does, running every destructor, which `multiprocessing` would skip.
FORK = """
import os, sys
import multiplane as mp

with mp.launch("cpu", sys.argv[1]) as server:
    scene = server.scene()
    view, batch = scene.view(2, 2, background=(1, 1, 1)), scene.sprites(server.sheet([[0]]))
    with view.borrow() as kept:
        pending = scene.submit([view])
    if os.fork() == 0:
        for call in (view.render, view.camera, batch.set, server.scene, scene.latest, pending.result):
            try:
                call()
            except mp.Forked as error:
                print(error)
        sys.exit()
    assert os.wait()[1] == 0
    view.configure(background=(2, 2, 2))
    assert all(view.render()[0, 0, 0] == 2 for _ in range(9))
    assert kept[0, 0, 0] == pending.result()[0][0, 0, 0] == 1
    mp.connect(server.address).scene()
"""


def test_a_fork_cannot_use_or_disturb_its_parents_session(transport):
    lines = subprocess.check_output([sys.executable, "-c", FORK, transport], text=True).splitlines()
    assert len(lines) == 6
    assert all("belongs to the parent process" in line for line in lines)


def test_handles_refuse_to_be_pickled(server, sheet, scene, view, batch):
    for handle in (server, sheet, scene, view, batch, scene.submit()):
        with pytest.raises(mp.Error, match=f"a {type(handle).__name__} .* cannot be pickled"):
            pickle.dumps(handle)


def test_a_server_describes_itself(server, transport):
    assert (server.transport, server.pid, server.info.version) == (transport, None, mp.__version__)
    assert server.info.limits["view_side"] == 16384
    assert server.address in repr(server)


def test_a_launched_daemon_stops_at_close_or_with_its_last_handle():
    closed, dropped = mp.launch("cpu"), mp.launch("cpu", threads=1)
    assert closed.transport == "ring"
    assert "1 thread" in dropped.info.adapter
    pids, folder = [closed.pid, dropped.pid], Path(closed.address.removeprefix("unix:")).parent
    view = dropped.scene().view(16, 12)
    closed.close()
    closed.close()
    del dropped
    assert_array_equal(view.render(), painted())
    del view
    gc.collect()
    assert not folder.exists()
    for pid in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_the_environment_can_name_another_program(monkeypatch, tmp_path):
    monkeypatch.setenv("MULTIPLANE_BIN", str(tmp_path / "absent"))
    with pytest.raises(mp.LaunchFailed, match="absent"):
        mp.launch()


# The child lives until its standard input closes.
ORPHANING = """
import os, signal, sys
import multiplane as mp

scene = mp.connect(*sys.argv[1:]).scene()
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
os.kill(os.getpid(), signal.SIGKILL)
"""


def test_a_killed_clients_session_ends_though_its_fork_lives(transport):
    with mp.launch("cpu") as server:
        server.scene()
        descriptors = Path(f"/proc/{server.pid}/fd")
        before = len(list(descriptors.iterdir()))
        command = [sys.executable, "-c", ORPHANING, server.address, transport]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as client:
            assert client.wait() == -9
            deadline = time.monotonic() + 30
            while len(list(descriptors.iterdir())) != before:
                assert time.monotonic() < deadline
                time.sleep(0.01)
