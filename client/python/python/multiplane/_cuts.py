"""Descriptions of a sheet's parts, for `Server.sheet`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from ._types import Play


@dataclass(frozen=True)
class Clip:
    """An animation that the daemon plays. Give `ms` or `ticks`: one duration, or one for each frame.

    Attributes:
        frames: Frames of the sheet, by number or by name.
        ms: Milliseconds, which the scene's `tick_rate` turns into ticks.
        ticks: Ticks.
        play: "loop", "once", which stays on the last frame, or "ping-pong".
        tile: Makes it an animated tile: the cells of a tilemap that hold this frame play the clip.
    """

    frames: Sequence[int | str] | ArrayLike
    _: KW_ONLY
    ms: ArrayLike | None = None
    ticks: ArrayLike | None = None
    play: Play = "loop"
    tile: int | str | None = None


@dataclass(frozen=True)
class Packed:
    """A frame that is more than a rectangle.

    Attributes:
        rect: (x, y, width, height) in the image.
        page: Its image's place in `Pages`.
        rotated: The rectangle holds the frame turned a quarter clockwise.
        trim: (x, y, width, height): where the upright rectangle lies in the whole frame, and the size of
            the whole, which is transparent elsewhere.
        scale: The size of a texel: a pair, or one number.
        tile_offset: Moves the frame right and down when it is a tile.
    """

    rect: ArrayLike
    _: KW_ONLY
    page: int = 0
    rotated: bool = False
    trim: ArrayLike | None = None
    scale: ArrayLike | None = None
    tile_offset: ArrayLike | None = None


class Pages(list[ArrayLike]):
    """A list of arrays as the image of one sheet. Each `Packed` frame says which it is on."""
