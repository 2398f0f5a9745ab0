"""Images cut into frames."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import BadType, BadValue, FileError
from ._handle import Handle, require
from ._types import FilePath, Filter

Image: TypeAlias = ArrayLike | FilePath | bytes | bytearray
Frames: TypeAlias = Mapping[str, ArrayLike] | Sequence[ArrayLike] | NDArray[Any]


class Sheet(Handle):
    """An image cut into frames, from `Server.sheet`."""

    def __init__(self, native: _native.Sheet) -> None:
        self._native = native

    @property
    def id(self) -> int:
        """Its key in `Listing.sheets`."""
        return self._native.id

    def frame(self, name: str) -> int:
        """The number of the frame with this name, for the `frame` column."""
        number = self._native.frame(require("name", name, str))
        if number is None:
            raise BadValue(f"the sheet has no frame named {name!r}")
        return number

    def replace(
        self,
        image: Image,
        cell: ArrayLike | None = None,
        *,
        margin: int = 0,
        spacing: int = 0,
        frames: Frames | None = None,
        pivot: ArrayLike = (0.5, 0.5),
        pivots: Mapping[str, ArrayLike] | None = None,
        filter: Filter = "nearest",
    ) -> None:
        """Changes the sheet under the batches that use it. Their scenes' queued changes go with it.

        The arguments are those of `Server.sheet`, and nothing of the old sheet is kept.
        """
        self._native.replace(source(image, cell, margin, spacing, frames, pivot, pivots, filter))

    def free(self) -> None:
        """Frees the sheet, which no batch may still use. Queued changes go with it, as in `replace`."""
        self._native.free()

    def __repr__(self) -> str:
        return f"<multiplane.Sheet {self.id}>"


class Source(NamedTuple):
    """A sheet's arguments, for the native module to check."""

    image: object
    cell: object
    margin: object
    spacing: object
    frames: list[tuple[str, object, object]]
    pivot: object
    filter: object


def source(
    image: Image,
    cell: ArrayLike | None,
    margin: int,
    spacing: int,
    frames: Frames | None,
    pivot: ArrayLike,
    pivots: Mapping[str, ArrayLike] | None,
    filter: Filter,
) -> Source:
    """Reads the file if there is one, and lists the frames."""
    if isinstance(image, str | os.PathLike):
        try:
            image = Path(image).read_bytes()
        except OSError as error:
            raise FileError(error.errno, error.strerror, error.filename) from error
        except ValueError as error:
            raise BadValue(f"image is not a path: {error}") from error
    elif isinstance(image, bytearray) or (isinstance(image, memoryview) and image.ndim == 1):
        image = bytes(image)
    elif hasattr(image, "getpalette") and hasattr(image, "convert"):
        # As an array, a PIL image with a palette is its indices, and one in CMYK looks like RGBA.
        image = image.convert("RGBA")
    return Source(image, cell, margin, spacing, _listed(frames, pivots), pivot, filter)


def _listed(
    frames: Frames | None, pivots: Mapping[str, ArrayLike] | None
) -> list[tuple[str, object, object]]:
    named: list[tuple[str, object]] = []
    if isinstance(frames, Mapping):
        named = [(require("each name in frames", name, str), frames[name]) for name in frames]
    elif isinstance(frames, Sequence) or (isinstance(frames, np.ndarray) and frames.ndim):
        named = [("", rectangle) for rectangle in frames]
    elif frames is not None:
        raise BadType(f"frames must be a mapping or a list of rectangles, not {type(frames).__name__}")
    if frames is not None and not named:
        raise BadValue("frames must have at least one rectangle (x, y, width, height)")

    if not isinstance(pivots, Mapping | None):
        raise BadType(f"pivots must be a mapping from names to points, not {type(pivots).__name__}")
    pivots = pivots or {}
    for name in pivots.keys() - dict(named).keys():
        raise BadValue(f"pivots must name frames, and there is none named {name!r}")
    return [(name, rectangle, pivots.get(name)) for name, rectangle in named]
