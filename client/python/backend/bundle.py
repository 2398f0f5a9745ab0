"""A PEP 517 backend: maturin's, after building the `multiplane` program for the wheel to carry."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin

PACKAGE = Path(__file__).resolve().parents[1]
WORKSPACE = PACKAGE.parents[1]
BUNDLED = PACKAGE / "python" / "multiplane" / "bin" / "multiplane"

Settings = Mapping[str, Any] | None

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel
prepare_metadata_for_build_editable = maturin.prepare_metadata_for_build_wheel


class UnsupportedOperation(Exception):
    """PEP 517's way to tell a front end to build the wheel directly."""


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    """Builds the wheel, and leaves the tree as it was."""
    editable_install_needs_it = BUNDLED.exists()
    _bundle_program()
    try:
        return maturin.build_wheel(wheel_directory, config_settings, metadata_directory)
    finally:
        if not editable_install_needs_it:
            shutil.rmtree(BUNDLED.parent)


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    """Builds the extension and the program into the tree."""
    _bundle_program()
    return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    """Refuses, since the program needs the whole repository."""
    raise UnsupportedOperation("multiplane has no source distribution: build a wheel from the repository")


def _bundle_program() -> None:
    if shutil.which("cargo") is None:
        raise SystemExit("building multiplane needs Rust, and cargo is not on the PATH")
    # Cargo says where it put the program, wherever its settings have the target folder.
    command = ["cargo", "build", "--release", "--locked", "--bin", "multiplane"]
    command += ["--manifest-path", str(WORKSPACE / "Cargo.toml"), "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    [program] = filter(None, (json.loads(message).get("executable") for message in messages))
    BUNDLED.parent.mkdir(exist_ok=True)
    # A program that is running cannot be written to, but it can be replaced.
    BUNDLED.unlink(missing_ok=True)
    shutil.copy(program, BUNDLED)
    # The program holds a font, whose licence must go with every copy.
    for licence in WORKSPACE.glob("LICENSE-*"):
        shutil.copy(licence, BUNDLED.parent)
