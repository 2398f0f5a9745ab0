"""The `multiplane` program that the wheel carries."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

BUNDLED = Path(__file__).absolute().parent / "bin" / "multiplane"


def program() -> str:
    """The program that `launch` starts."""
    return os.environ.get("MULTIPLANE_BIN") or str(BUNDLED)


def main() -> NoReturn:
    """Becomes the bundled program. It ignores `MULTIPLANE_BIN`, which may name this very command."""
    # Python ignores these, and a program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execv(BUNDLED, ["multiplane", *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"cannot run {BUNDLED}: {error.strerror}")
