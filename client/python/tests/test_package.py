"""The installed wheel, and its manual."""

import inspect
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import multiplane as mp
import pytest

DOCS = Path(__file__).parents[3] / "docs"
PAGES = [page.name for page in sorted(DOCS.glob("*.md")) if "```python" in page.read_text()]
COMMANDS = [[Path(sysconfig.get_path("scripts")) / "multiplane"], [sys.executable, "-m", "multiplane"]]


@pytest.mark.parametrize("page", PAGES)
def test_the_manuals_examples_run_with_no_path(tmp_path, page):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert examples
    (tmp_path / "manual.py").write_text("\n".join(examples))
    subprocess.run([sys.executable, "-W", "error", "manual.py"], cwd=tmp_path, env={"PATH": ""}, check=True)
    if page == "python.md":
        assert (tmp_path / "first.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_is_the_program(command):
    assert subprocess.check_output([*command, "--version"], text=True).split() == [
        "multiplane",
        mp.__version__,
    ]
    assert subprocess.run([*command, "nonsense"], capture_output=True).returncode == 2


def test_connect_finds_serve_at_the_default_address(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    with subprocess.Popen([*COMMANDS[1], "serve", "--backend", "cpu"]) as daemon:
        try:
            while not (folder / "multiplane.sock").exists():
                with pytest.raises(subprocess.TimeoutExpired):
                    daemon.wait(0.02)
            with mp.connect() as server:
                assert server.scene().step().tick == 0
        finally:
            daemon.terminate()
    assert daemon.returncode == 0


def test_the_built_in_fonts_licence_comes_with_it():
    assert "Bitstream" in (Path(mp.__file__).parent / "bin/LICENSE-DEJAVU").read_text()


def test_everything_public_is_documented_and_typed():
    assert (Path(mp.__file__).parent / "py.typed").exists()
    for name in set(mp.__all__) - {"Depths", "Ids", "NO_LAYER", "Pixels"}:
        thing = getattr(mp, name)
        assert thing.__doc__, name
        for member, value in vars(thing).items():
            if not member.startswith("_") and (inspect.isfunction(value) or isinstance(value, property)):
                assert value.__doc__, f"{name}.{member}"
        if inspect.isclass(thing) and issubclass(thing, Exception):
            assert issubclass(thing, mp.Error)
