"""Every example runs as the README says, survives its rejection, and draws what it means to."""

import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arms
import coins
import flock
import lander
import numpy as np
import pytest
import stroll
from conftest import EXAMPLES, Run
from numpy.typing import NDArray
from PIL import Image

# Its command is run by tests/docs.rs, which has Cargo's build at hand.
RUST = "Rust"
HEADINGS = [
    "Gymnasium",
    "CarRacing",
    "LunarLander",
    "Mesa",
    "Scrolling",
    "Robots",
    "Node.js",
    "grpcio",
    "Go",
    "C",
    "grpcurl",
]

Succeed = Callable[[str, str], str]


@pytest.fixture
def succeed(run: Run, socket: str) -> Succeed:
    """Runs an example, checks that it reports one rejection, and returns what it printed."""

    def succeed(heading: str, rejection: str) -> str:
        result = run(heading, socket)
        assert result.returncode == 0, result.stdout + result.stderr
        (line,) = re.findall("rejected: (.*)", result.stdout)
        assert rejection in line
        return result.stdout

    return succeed


def load(path: Path, size: tuple[int, int], frame: int = 0) -> NDArray[np.int64]:
    with Image.open(path) as image:
        assert (image.format, image.size) == ("PNG", size)
        image.seek(frame)
        return np.asarray(image.convert("RGB"), np.int64)


def at(picture: NDArray[Any], point: complex) -> NDArray[Any]:
    return np.asarray(picture[int(point.imag), int(point.real)])


def is_shade_of(pixel: NDArray[Any], tint: Any) -> bool:
    """Whether a grey texel, not too dark, gives this pixel under this tint."""
    light = pixel.max() / np.max(tint)
    return bool(light > 0.3 and np.allclose(pixel, light * np.asarray(tint), atol=3))


def test_the_readme_lists_every_example() -> None:
    readme = (EXAMPLES / "README.md").read_text()
    assert re.findall("^## (.*)", readme, re.MULTILINE) == [RUST, *HEADINGS]
    for folder in EXAMPLES.glob("[a-z]*/"):
        assert f"| [`{folder.name}/" in readme


def test_node(succeed: Succeed, examples: Path) -> None:
    succeed("Node.js", "commands[0].set_rows.columns.frame: frame 7")
    picture = load(examples / "node/planet.png", (960, 540))

    def seen(x: float, y: float) -> NDArray[Any]:
        return at(picture, 480 + 270j + complex(x, y) * np.exp(-0.25j))

    assert picture[0, 0].tolist() == [0x08, 0x0A, 0x1C]
    angle = 59 * 120 / 430**1.5
    assert is_shade_of(seen(430 * np.cos(angle), 0.26 * 430 * np.sin(angle)), (90, 170, 255)), "the moon"
    assert is_shade_of(seen(0, -60), (255, 205, 140)), "the planet hides the far side of the rings"
    assert not is_shade_of(seen(0, 60), (255, 205, 140)), "the near side is over the planet"
    assert seen(-230, 0).min() > 50, "the rings"


def test_grpcio(succeed: Succeed, examples: Path) -> None:
    succeed("grpcio", "commands[0].set_rows.columns.rotation, row 988: NaN")
    picture = load(examples / "grpcio/sunflower.png", (800, 800))
    # The last row is past the first MiB, so it came by `Read`.
    assert picture[0, 0].tolist() == picture[-1, -1].tolist() == [0x14, 0x28, 0x3C]
    turn = np.exp(1j * (np.arange(989) * np.pi * (3 - np.sqrt(5)) + 1))
    for seed, tint in [(0, (150, 190, 60)), (250, (120, 60, 25)), (899, (235, 130, 30))]:
        assert is_shade_of(at(picture, 400 + 400j + 7.5 * np.sqrt(seed) * turn[seed]), tint), seed
    assert all(is_shade_of(at(picture, 400 + 400j + 290 * way), (255, 205, 30)) for way in turn[900:])


def test_go(succeed: Succeed, examples: Path) -> None:
    succeed("Go", "commands[0].set_rows.columns.xy: has 8 bytes")
    picture = load(examples / "go/knot.png", (720, 720))
    assert picture[360, 360].tolist() == picture[-1, -1].tolist() == [0x18, 0x18, 0x20]
    # These beads are the nearest, and each is where another strand crosses under it.
    for bead in range(12, 240, 48):
        along = 2 * np.pi * bead / 240
        tint = 160 + 95 * np.cos(along - 2 * np.pi * np.arange(3) / 3)
        assert is_shade_of(at(picture, 360 + 360j + 215 * np.exp(1j * (2 * along + 0.02 * 59))), tint), bead


def test_go_is_formatted() -> None:
    assert subprocess.check_output(["gofmt", "-d", EXAMPLES / "go/knot.go"], text=True) == ""


def test_c(succeed: Succeed, examples: Path) -> None:
    printed = succeed("C", "commands[0].set_rows.columns.frame: frame 7")
    rings = re.search(r"after (\d+) command rings and (\d+) pixel rings", printed)
    assert rings
    assert min(map(int, rings.groups())) >= 2, "both rings were replaced on the way"
    picture = load(examples / "c/lorenz.png", (960, 720))
    background = [0x06, 0x06, 0x0F]
    assert picture[0, 0].tolist() == picture[-1, -1].tolist() == background
    # Each wing circles a fixed point of the flow, and never reaches it.
    for side, channel in [(-1, 2), (1, 0)]:
        x, y = round(480 + side * 22 * 72**0.5), 360 - 15
        assert picture[y, x].tolist() == background
        wing = picture[y - 120 : y + 120, x - 80 : x + 80].mean(axis=(0, 1))
        assert wing.argmax() == channel
        assert wing.max() > 80


def test_grpcurl(succeed: Succeed, examples: Path) -> None:
    succeed("grpcurl", "render: there is no view")
    art = re.findall(r"^ +([.#]{9})", (EXAMPLES / "grpcurl/invaders.sh").read_text(), re.MULTILINE)
    shape = np.kron([[texel == "#" for texel in line] for line in art], np.ones((6, 6))) > 0
    expected = np.full((360, 640, 3), [0x10, 0x10, 0x28])
    for row, column in np.ndindex(4, 8):
        left, top = 34 + 70 * column + 28 * (row % 2), 42 + 78 * row
        expected[top : top + 42, left : left + 54][shape] = 255 - 60 * row, 80 + 25 * column, 90 + 55 * row
    np.testing.assert_array_equal(load(examples / "grpcurl/invaders.png", (640, 360)), expected)


def test_gymnasium(succeed: Succeed, examples: Path) -> None:
    succeed("Gymnasium", "frame 7")
    side = coins.SIDE + 2
    picture = load(examples / "python/coins.png", (8 * side, 4 * side))
    worlds = [world for row in np.vsplit(picture, 4) for world in np.hsplit(row, 8)]
    assert len({world.tobytes() for world in worlds}) == 32
    assert all(world[1, 1:-1].any() and not world[0].any() for world in worlds)
    # The player is in the middle of its camera, unless it is behind a bush.
    assert sum(is_shade_of(world[side // 2, side // 2], (80, 150, 255)) for world in worlds) > 20


def test_car_racing(run: Run, socket: str, examples: Path) -> None:
    result = run("CarRacing", socket)
    assert result.returncode == 0, result.stderr
    picture = load(examples / "python/racing.png", (600, 400), 99)
    assert picture[302, 300].tolist() == [204, 0, 0], "the car"
    assert np.ptp(picture[300, [285, 315]]) < 10, "it is still on the road"


def test_lunar_lander(run: Run, socket: str, examples: Path) -> None:
    result = run("LunarLander", socket)
    assert result.returncode == 0, result.stderr
    heights = []
    for frame in 10, 60:
        hull = (load(examples / "python/lander.png", (600, 400), frame) == lander.HULL).all(axis=2)
        heights.append(np.argwhere(hull)[:, 0].mean())
    assert heights[0] < 100 < 200 < heights[1] < 300


def test_mesa(succeed: Succeed, examples: Path) -> None:
    succeed("Mesa", "xy, row 1: NaN")
    model, size = flock.Flock(seed=1), (flock.WIDTH, flock.HEIGHT)
    for step in range(flock.STEPS):
        model.step()
        if step in (0, 1, flock.STEPS - 1):
            drawn = (load(examples / "python/flock.png", size, step) != (16, 20, 36)).any(axis=2)
            x, y = np.array(model.agents.get("position"), np.int64).T
            assert drawn[y, x].all(), step
            assert drawn.mean() < 0.15, step
    headings = [(boid.heading, boid.get_nearest_neighbors()[0][0].heading) for boid in model.agents]
    assert np.mean([ours @ theirs for ours, theirs in headings]) > 0.8, "neighbours fly the same way"


def test_scrolling(succeed: Succeed, examples: Path) -> None:
    printed = succeed("Scrolling", "patch_tiles")
    ((x, y),) = (map(int, found) for found in re.findall(r"pixel (\d+), (\d+)", printed))
    path, size = examples / "python/stroll.png", (stroll.WIDTH, stroll.HEIGHT)
    before, after = (load(path, size, 2 * stroll.TICKS - back) for back in (21, 1))
    assert 20 < x - stroll.WIDTH / 2 < 60, "the camera lags a little behind the dead zone"
    assert (after[y - 32 : y, x - 6 : x + 6] == stroll.HERO).all(axis=2).sum() > 50, "the hero"
    assert after[0, 0].tolist() == list(stroll.SKY)
    # In ten ticks the hero goes 60 pixels. The far ridge slides by a fifth of that, and the ground by all.
    assert np.mean(abs(before[40:75, 12:] - after[40:75, :-12]) < 16) > 0.99
    assert np.mean(before[-4:, 60:] == after[-4:, :-60]) > 0.8


def test_robots(succeed: Succeed, examples: Path) -> None:
    printed = succeed("Robots", "orientation")
    (miss,) = re.findall(r"(\d+) mm", printed)
    assert int(miss) < 10, "each arm found its ball from depths and ids alone"
    picture = load(examples / "python/arms.png", (arms.WIDTH + 4 * arms.SIDE, arms.HEIGHT), arms.STEPS - 1)
    middles = picture[arms.SIDE // 2 :: arms.SIDE, arms.WIDTH + arms.SIDE // 2 :: arms.SIDE]
    assert len(np.unique(middles[:, ::2].reshape(-1, 3), axis=0)) == arms.WORLDS, "each sees its own ball"
    assert middles[:, 1::2].min() > 200, "which is near"
    outside = picture[:, : arms.WIDTH]
    assert (outside[..., 0] > 2 * outside[..., 2] + 40).sum() > 300, "the orange joints"


@pytest.mark.parametrize("heading", HEADINGS)
def test_without_a_daemon_it_fails(run: Run, heading: str, tmp_path: Path) -> None:
    result = run(heading, str(tmp_path / "none"))
    assert result.returncode in (1, 2)
    assert re.search("connect|unavailable|no such file", result.stderr, re.IGNORECASE)
    assert "wrote" not in result.stdout
