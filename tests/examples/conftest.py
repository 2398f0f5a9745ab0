"""A daemon, and a way to run an example as its README says to."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "client/examples"
sys.path.insert(0, str(EXAMPLES / "python"))

Run = Callable[[str, str], subprocess.CompletedProcess[str]]


@pytest.fixture(scope="session")
def socket() -> Iterator[str]:
    binary = os.environ.get("MULTIPLANE_BIN") or pytest.fail("set MULTIPLANE_BIN to the multiplane program")
    # pytest's own folders can be too deep for a socket's path.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "daemon.sock")
        with subprocess.Popen([binary, "serve", "--backend", "cpu", "--socket", path]) as daemon:
            try:
                deadline = time.monotonic() + 30
                while not path.exists():
                    assert daemon.poll() is None, "the daemon ended"
                    assert time.monotonic() < deadline, "the daemon did not start"
                    time.sleep(0.01)
                yield str(path)
            finally:
                daemon.terminate()
        assert daemon.returncode == 0


@pytest.fixture(scope="session")
def examples(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy of the examples, so that they build afresh and write nothing in the repository."""
    root = tmp_path_factory.mktemp("checkout")
    copy = root / "client/examples"
    shutil.copytree(EXAMPLES, copy, ignore=shutil.ignore_patterns("build", "node_modules", "*.png"))
    (copy / "node/node_modules").symlink_to(EXAMPLES / "node/node_modules")
    shutil.copytree(ROOT / "proto/multiplane", root / "proto/multiplane")
    return copy


@pytest.fixture(scope="session")
def run(examples: Path) -> Run:
    """Runs the commands under a heading of the README, with a socket."""
    readme = (examples / "README.md").read_text()
    commands = dict(re.findall(r"^## (\S+)\n.*?```sh\n(.*?)```", readme, re.MULTILINE | re.DOTALL))
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}:{ROOT / 'target/grpcurl/bin'}"

    def run(heading: str, socket: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-ec", commands[heading]],
            cwd=examples.parents[1],
            env={**os.environ, "PATH": path, "SOCKET": socket},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    return run
