"""Batches of sprites, and of the nodes that things hang from."""

# Each kind narrows the keywords that `Batch` takes to its own.
# mypy: disable-error-code="override, assignment"

from __future__ import annotations

from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _keywords as k
from ._batch import Batch
from ._effect import Effect
from ._errors import BadValue
from ._mesh import Mesh
from ._sheet import Sheet
from ._types import Column, Count

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Clipped(Batch):
    """A `Batch` whose `clip` column takes names."""

    def _numbered(self, columns: dict[str, Any]) -> dict[str, Any]:
        if columns.get("clip", ...) is ...:
            columns.pop("clip", None)
        else:
            columns["clip"] = self._numbers(columns["clip"])
        return columns

    def _numbers(self, clip: object) -> object:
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
        clips = self._clips()
        return clips.clip(clip) if isinstance(clip, str) and clips else -1 if clip is None else clip

    def _clips(self) -> Sheet | Mesh | None:
        """Where the names are looked up."""
        raise NotImplementedError


class Sprites(Clipped):
    """A `Batch` with a row for each sprite, from `Scene.sprites`. `xy` is the position of its pivot.

    Columns:
        frame: (N,) frames of the sheet.
        flip: (N,) 1 mirrors left and right, 2 top and bottom, and 3 both.
        clip: (N,) clips of the sheet to play in place of `frame`, by name or, more quickly, by number.
            None or -1 is no clip. A row whose clip changes starts it at this tick.
        start: (N,) the ticks at which the clips began, if that is not when they changed.

    Settings:
        sheet: Where its frames come from.
    """

    _settings = k.SpriteSettings

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.SpriteColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.SpriteColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.SpriteSettings]) -> None: ...

    def _clips(self) -> Sheet | None:
        return self._sheet


class Nodes(Batch):
    """A `Batch` of nodes, from `Scene.nodes`. They draw nothing.

    A node moves, turns, scales, tints and hides the rows of any batch that name its `id` as their `parent`,
    and passes its layer on to them. When it is removed, so are they. Its `id` may not be 0, or that of
    another node in its world. Its `position`, `orientation` and `scale` place what is 3D or pinned, and its
    `xy`, `z`, `rotation` and `scale` the rest.

    Columns:
        orientation: (N, 4) quaternions (x, y, z, w), of any length but 0.
        yaw: (N,) radians about y, anticlockwise from above, in place of `orientation`.
        scale: May also be (N, 3), or `[[x, y, z]]` for all rows.
        opacity: (N,) from 0 to 1, which multiplies the alpha of each thing below the node.
        effect: (N,) effects from `Scene.effect` or their ids, or 0 for none. What the subtree has on each
            layer becomes one image.
        crop: (N, 2) the size of a rectangle that the subtree is cut to, at no cost. Negative is none.
        crop_at: (N, 2) that rectangle's top left corner, from the node.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.NodeColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.NodeColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.Settings]) -> None: ...

    def _numbered(self, columns: dict[str, Any]) -> dict[str, Any]:
        effect = columns.get("effect")
        if isinstance(effect, list | tuple):
            columns["effect"] = [0 if each is None else self._number(each) for each in effect]
        elif effect is not None:
            columns["effect"] = self._number(effect)
        return columns

    def _number(self, effect: object) -> object:
        if not isinstance(effect, Effect):
            return effect
        if effect._scene is not self._scene:
            raise BadValue("effect belongs to another scene")
        return effect.id
