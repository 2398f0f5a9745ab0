"""Batches of sprites."""

from collections.abc import Sequence
from types import EllipsisType, NoneType
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._handle import Handle, require
from ._sheet import Sheet
from ._types import Blend, Column, Sort

Clips: TypeAlias = ArrayLike | Sequence[str | int | None] | EllipsisType | None


class Sprites(Handle):
    """A table with a row for each sprite, from `Scene.sprites`.

    Changes are queued for the scene's next frame. Values are copied at once, so arrays can be reused.
    """

    def __init__(self, native: _native.Sprites, sheet: Sheet) -> None:
        self._native = native
        self._sheet = sheet

    @property
    def id(self) -> int:
        """Its key in `Listing.batches`."""
        return self._native.id

    def set(
        self,
        xy: Column = None,
        *,
        frame: Column = None,
        rotation: Column = None,
        scale: Column = None,
        flip: Column = None,
        tint: Column = None,
        visible: Column = None,
        id: Column = None,
        key: Column = None,
        world: Column = None,
        z: Column = None,
        clip: Clips = ...,
        start: Column = None,
        teleport: Column = None,
        count: int | None = None,
    ) -> None:
        """Replaces the columns given, each with one value a row or one value for all rows.

        The length of `xy`, or else `count`, is the new number of rows. With neither, the rows stay.

        Args:
            xy: (N, 2) positions of the pivot. One point is one row, unless `count` or other columns say more.
            frame: (N,) frames of the sheet.
            rotation: (N,) radians, clockwise.
            scale: (N,), or (N, 2) for each axis. `[[x, y]]` is one pair for all rows. Negative mirrors.
            flip: (N,) 1 mirrors left and right, 2 top and bottom, and 3 both.
            tint: (N, 4) RGBA or (N, 3) RGB, from 0 to 255, which multiplies the texels.
            visible: (N,) booleans.
            id: (N,) the caller's own names for the rows, below 2**32. Id images show them.
            key: (N,) the order in a layer sorted by key. A larger key is on top.
            world: (N,) the world that each row is in.
            z: (N,) heights above the ground, which lift the sprites.
            clip: (N,) clips of the sheet to play in place of `frame`, by name or, more quickly, by number.
                None or -1 is no clip. A row whose clip changes starts it at this tick.
            start: (N,) the ticks at which the clips began, if that is not when they changed.
            teleport: (N,) booleans. The row, and a camera that follows it, jump to its place in this tick.
            count: The number of rows.
        """
        clips = None if clip is ... else self._numbered(clip)
        self._native.set(
            count,
            (xy, frame, rotation, scale, flip, tint, visible, id, key, world, z, clips, start, teleport),
        )

    def append(
        self,
        xy: Column = None,
        *,
        frame: Column = None,
        rotation: Column = None,
        scale: Column = None,
        flip: Column = None,
        tint: Column = None,
        visible: Column = None,
        id: Column = None,
        key: Column = None,
        world: Column = None,
        z: Column = None,
        clip: Clips = ...,
        start: Column = None,
        teleport: Column = None,
        count: int | None = None,
    ) -> None:
        """Adds rows at the end: as many as the columns have, or one if all are single values.

        The arguments are those of `set`.
        """
        clips = None if clip is ... else self._numbered(clip)
        self._native.append(
            count,
            (xy, frame, rotation, scale, flip, tint, visible, id, key, world, z, clips, start, teleport),
        )

    def patch(
        self,
        rows: ArrayLike | None = None,
        *,
        ids: ArrayLike | None = None,
        xy: Column = None,
        frame: Column = None,
        rotation: Column = None,
        scale: Column = None,
        flip: Column = None,
        tint: Column = None,
        visible: Column = None,
        id: Column = None,
        key: Column = None,
        world: Column = None,
        z: Column = None,
        clip: Clips = ...,
        start: Column = None,
        teleport: Column = None,
    ) -> None:
        """Changes some rows, chosen by their numbers or by their ids. Each id must be on exactly one row.

        The columns are those of `set`, with one value for each row chosen or one for all of them.
        """
        clips = None if clip is ... else self._numbered(clip)
        self._native.patch(
            rows,
            ids,
            (xy, frame, rotation, scale, flip, tint, visible, id, key, world, z, clips, start, teleport),
        )

    def remove(self, rows: ArrayLike | None = None, *, ids: ArrayLike | None = None) -> None:
        """Removes some rows, chosen as for `patch`. The others keep their order, and close up."""
        self._native.remove(rows, ids)

    def configure(
        self,
        *,
        sheet: Sheet | None = None,
        layer: int | None = None,
        sort: Sort | None = None,
        blend: Blend | None = None,
        origin: ArrayLike | None = None,
        visible: bool | None = None,
        plane: bool | None = None,
        shift: ArrayLike | None = None,
        all_worlds: bool | None = None,
    ) -> None:
        """Changes the settings given, which are those of `Scene.sprites`.

        From now on, the names of clips are looked up in `sheet`, even if the change is then rejected.
        """
        native = None if sheet is None else require("sheet", sheet, Sheet)._native
        self._native.configure(native, locals())
        self._sheet = sheet or self._sheet

    def free(self) -> None:
        """Frees the batch now, and drops its queued changes. No parallax layer may still draw it."""
        self._native.free()

    def _numbered(self, clip: object) -> object:
        if isinstance(clip, np.ndarray) and clip.dtype.kind in "OTU" and not np.ma.is_masked(clip):
            clip = clip.tolist()
        if not isinstance(clip, list | tuple):
            return self._number(clip)
        if set(map(type, clip)) <= {str, NoneType}:
            # A crowd has few names, so each is looked up once.
            numbers = {name: self._number(name) for name in set(clip)}
            return np.fromiter(map(numbers.__getitem__, clip), np.int32, len(clip))
        return list(map(self._number, clip))

    def _number(self, clip: object) -> object:
        return self._sheet.clip(clip) if isinstance(clip, str) else -1 if clip is None else clip

    def __repr__(self) -> str:
        return f"<multiplane.Sprites {self.id}>"
