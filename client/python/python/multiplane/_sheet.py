"""Images cut into frames."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._cuts import Clip, Packed, Pages
from ._errors import BadType, BadValue
from ._files import existing
from ._handle import Handle, require
from ._types import FilePath, Filter

Image: TypeAlias = ArrayLike | FilePath | bytes | bytearray | Pages
Frames: TypeAlias = Mapping[str, ArrayLike | Packed] | Sequence[ArrayLike | Packed] | NDArray[Any]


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

    def clip(self, name: str) -> int:
        """The number of the clip with this name, for the `clip` column."""
        number = self._native.clip(require("name", name, str))
        if number is None:
            raise BadValue(f"the sheet has no clip named {name!r}")
        return number

    def replace(
        self,
        image: Image,
        cell: ArrayLike | None = None,
        *,
        margin: int = 0,
        spacing: int = 0,
        frames: Frames | None = None,
        pivot: ArrayLike | None = None,
        pivots: Mapping[str, ArrayLike] | None = None,
        filter: Filter = "nearest",
        clips: Mapping[str, Clip] | None = None,
        normals: Image | None = None,
    ) -> None:
        """Changes the sheet under all that uses it. Those scenes' queued changes go with it.

        The arguments are those of `Server.sheet`, and nothing of the old sheet is kept.
        """
        self._native.replace(
            source(image, cell, margin, spacing, frames, pivot, pivots, filter, clips, normals)
        )

    def free(self) -> None:
        """Frees the sheet, which nothing may still use. Queued changes go with it, as in `replace`."""
        self._native.free()

    def __repr__(self) -> str:
        return f"<multiplane.Sheet {self.id}>"


class Source(NamedTuple):
    """A sheet's arguments, for the native module to check."""

    path: str | None
    pages: Pages | None
    image: object
    cell: object
    margin: object
    spacing: object
    frames: list[tuple[str, dict[str, Any]]]
    clips: list[tuple[str, list[object], dict[str, Any]]]
    pivot: object
    filter: object
    normals: object


def source(
    image: Image,
    cell: ArrayLike | None,
    margin: int,
    spacing: int,
    frames: Frames | None,
    pivot: ArrayLike | None,
    pivots: Mapping[str, ArrayLike] | None,
    filter: Filter,
    clips: Mapping[str, Clip] | None,
    normals: Image | None,
) -> Source:
    """Says what kind the image is, and lists the frames and the clips."""
    given, pages = readable("image", image), image if isinstance(image, Pages) else None
    path, cuts = given if isinstance(given, str) else None, (_listed(frames, pivots), _clips(clips))
    return Source(
        path, pages, given, cell, margin, spacing, *cuts, pivot, filter, readable("normals", normals)
    )


def readable(name: str, image: Image | None) -> object:
    """A path as a string, a file as bytes, or what should be an array."""
    if isinstance(image, str | os.PathLike):
        return existing(name, image)
    if isinstance(image, bytearray) or (isinstance(image, memoryview) and image.ndim == 1):
        return bytes(image)
    if image is not None and hasattr(image, "getpalette") and hasattr(image, "convert"):
        # As an array, a PIL image with a palette is its indices, and one in CMYK looks like RGBA.
        return image.convert("RGBA")
    return image


def _clips(clips: Mapping[str, Clip] | None) -> list[tuple[str, list[object], dict[str, Any]]]:
    if not isinstance(clips, Mapping | None):
        raise BadType(f"clips must be a mapping from names to Clip, not {type(clips).__name__}")
    listed = []
    for name, clip in (clips or {}).items():
        frames = require("each of clips", clip, Clip).frames
        if isinstance(frames, str) or not isinstance(frames, Iterable) or getattr(frames, "ndim", 1) != 1:
            raise BadType(f"clips[{name!r}] must have a list of frames, not {type(frames).__name__}")
        if (clip.ms is None) == (clip.ticks is None):
            raise BadType(f"clips[{name!r}] must have either ms or ticks")
        listed.append((require("each name in clips", name, str), list[object](frames), vars(clip)))
    return listed


def _listed(
    frames: Frames | None, pivots: Mapping[str, ArrayLike] | None
) -> list[tuple[str, dict[str, Any]]]:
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
    return [
        (name, (vars(cut) if isinstance(cut, Packed) else {"rect": cut}) | {"pivots": pivots.get(name)})
        for name, cut in named
    ]
