"""The tests run the installed package against real daemons."""

import multiplane as mp
import pytest
from art import TILES

TRANSPORTS = ["ring", "grpc"]


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture(scope="session")
def daemons():
    """The address of a daemon for each back end."""
    with mp.launch("cpu") as cpu, mp.launch("gpu") as gpu:
        yield {"cpu": cpu.address, "gpu": gpu.address}


@pytest.fixture
def backend():
    """Files that test pictures override this with both."""
    return "cpu"


@pytest.fixture
def server(daemons, backend, transport):
    with mp.connect(daemons[backend], transport) as server:
        yield server


@pytest.fixture
def sheet(server):
    return server.sheet(TILES, cell=(4, 4))


@pytest.fixture
def scene(server):
    return server.scene()


@pytest.fixture
def view(scene):
    return scene.view(16, 12)


@pytest.fixture
def batch(scene, sheet):
    return scene.sprites(sheet)
