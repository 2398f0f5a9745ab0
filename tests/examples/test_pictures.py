"""Each picture of the manual has the pixels that its example draws. WRITE_PICTURES=1 writes them anew."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from numpy.typing import NDArray
from PIL import Image

DOCS = ROOT / "docs"
SHOWN = {
    page.name: re.findall(r"\]\(pictures/(.+?)\)", page.read_text()) for page in sorted(DOCS.glob("*.md"))
}


def looks_alike(drawn: NDArray[np.uint8], shown: NDArray[np.uint8]) -> bool:
    """3D is exact only on one adapter and driver. Others round, filter and cover edges a little otherwise."""
    if drawn.shape != shown.shape:
        return False
    error = np.abs(drawn.astype(int) - shown).max(axis=-1)
    return bool(error.mean() < 1.5 and np.mean(error > 16) < 0.01)


@pytest.mark.parametrize("page", [page for page, names in SHOWN.items() if names])
def test_a_page_shows_what_its_examples_draw(page: str, tmp_path: Path) -> None:
    program = "\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
    subprocess.run([sys.executable, "-W", "error", "-c", program], cwd=tmp_path, check=True, timeout=300)
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(SHOWN[page])

    for name in SHOWN[page]:
        with Image.open(tmp_path / name) as drawn:
            if os.environ.get("WRITE_PICTURES") == "1":
                drawn.save(DOCS / "pictures" / name, optimize=True)
            with Image.open(DOCS / "pictures" / name) as shown:
                same = looks_alike if ".meshes(" in program else np.array_equal
                assert same(np.asarray(drawn), np.asarray(shown)), (
                    f"{name} is not what {page} draws, which is in {tmp_path}"
                )


def test_each_picture_is_shown_once() -> None:
    shown = [name for names in SHOWN.values() for name in names]
    assert sorted(path.name for path in (DOCS / "pictures").iterdir()) == sorted(shown)
