"""What all kinds of batch have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import ArrayLike

from . import _native
from ._emitter import Emitter
from ._font import Font
from ._handle import Handle, given, require
from ._keywords import Settings
from ._sheet import Sheet
from ._types import Column

if TYPE_CHECKING:
    from typing_extensions import Self


class Batch(Handle):
    """A table with a row for each thing of one kind. Each subclass lists the columns that it adds to these.

    Changes are queued for the scene's next frame. Values are copied at once, so arrays can be reused.
    A column has one value a row, as shown here, or one value for all rows.

    Columns:
        xy: (N, 2) positions, in the units of the row's parent.
        position: (N, 3) points in 3D, in the units of the row's parent. It *pins* a batch that is drawn in
            2D, for good: each row is drawn where the eye sees its point, with `xy` in pixels from there.
        z: (N,) heights above the ground, which lift the rows.
        rotation: (N,) radians, clockwise.
        scale: (N,), or (N, 2) for each axis. `[[x, y]]` is one pair for all rows. Negative mirrors.
        tint: (N, 4) RGBA or (N, 3) RGB, from 0 to 255, which multiplies all that the row draws.
        visible: (N,) booleans.
        id: (N,) the caller's own names for the rows, below 2**32. Picks and id images show them, and for 0
            the id of the row's parent.
        key: (N,) the order in a layer sorted by key. A larger key is on top.
        world: (N,) the world that each row is in.
        teleport: (N,) booleans. The row, and a camera that follows it, jump to its place in this tick.
        parent: (N,) the id of the node that each hangs from, or 0 for none.
        layer: (N,) layers, or `NO_LAYER` to take the batch's or else the parent's.
        group: (N,) groups from `Scene.group` in place of layers, or 0 for none.

    Settings, for `configure` and the call that makes it:
        layer: From -512 to 511. Higher layers are on top. Without one, rows are on their parents' layers,
            or else on layer 0.
        group: A group from `Scene.group`, in place of a layer. With 0 the batch names neither.
        sort: Sets the order of the whole layer, as in `Scene.layer`. Its batches may not disagree.
        blend: "normal", "additive", "multiply" or "screen".
        origin: Added to every position. Rows are float32, so keep it near rows that are far from (0, 0).
        origin_3d: The same, for `position`.
        visible: Whether the batch is drawn.
        plane: Puts its origin and positions on the scene's plane, whatever the scene's axes. `z` then
            lifts by one unit.
        shift: Moves its picture on the plane, and not its place in the order.
        all_worlds: Puts its rows in every world, whatever their `world`. A reset does not remove them.
    """

    # The TypedDict of the settings that `configure` takes.
    _settings: ClassVar[Any] = Settings

    def __init__(
        self, native: _native.Batch, sheet: Sheet | None, scene: _native.Scene | None = None
    ) -> None:
        self._native = native
        self._scene = scene
        self._sheet = sheet

    @classmethod
    def _make(cls, scene: _native.Scene, settings: Mapping[str, Any]) -> Self:
        sheet, checked = cls._checked(settings)
        return cls(scene.batch(cls.__name__, sheet._native if sheet else None, checked), sheet, scene)

    @property
    def id(self) -> int:
        """Its key in `Listing.batches`."""
        return self._native.id

    @property
    def columns(self) -> list[str]:
        """The names of its columns."""
        return self._native.columns

    def set(self, xy: Column = None, *, count: int | None = None, **columns: Any) -> None:
        """Replaces the columns given, which its class lists. The others stay as they are.

        `count` is the new number of rows, or else the length of `xy` or `position`, where one point is one
        row unless other columns say more. So is the length of a list of `points` or `values`, or of nodes'
        `id`. With none of these the rows stay, but a batch that is not of sprites and has never been given
        rows gets as many as the columns have.
        """
        self._native.set(xy, count, self._numbered(columns))

    def append(self, xy: Column = None, *, count: int | None = None, **columns: Any) -> None:
        """Adds rows at the end: as many as the columns have, or one if all are single values."""
        self._native.append(xy, count, self._numbered(columns))

    def patch(
        self,
        rows: ArrayLike | None = None,
        *,
        ids: ArrayLike | None = None,
        xy: Column = None,
        **columns: Any,
    ) -> None:
        """Changes some rows, chosen by their numbers or by their ids. Each id must be on exactly one row.

        Each column has one value for each row chosen, or one for all of them.
        """
        self._native.patch(rows, ids, xy, self._numbered(columns))

    def remove(self, rows: ArrayLike | None = None, *, ids: ArrayLike | None = None) -> None:
        """Removes some rows, chosen as for `patch`. The others keep their order, and close up."""
        self._native.remove(rows, ids)

    def configure(self, **settings: Any) -> None:
        """Changes the settings given, which its class lists.

        From now on, the names of clips are looked up in `sheet`, even if the change is then rejected.
        """
        sheet, checked = self._checked(settings)
        self._native.configure(sheet._native if sheet else None, checked)
        self._sheet = sheet or self._sheet

    def free(self) -> None:
        """Frees the batch now, and drops its queued changes. No parallax layer may still draw it.

        Nodes take along all that hangs from them, so the scene's queued changes are sent ahead of that.
        """
        self._native.free()

    def _numbered(self, columns: dict[str, Any]) -> dict[str, Any]:
        """Puts numbers in the place of names and handles."""
        return columns

    @classmethod
    def _checked(cls, settings: Mapping[str, Any]) -> tuple[Sheet | None, dict[str, Any]]:
        """The sheet, and the settings as the native module takes them."""
        checked = given(cls.__name__.lower(), settings, cls._settings)
        if "fonts" in checked:
            fonts = checked["fonts"]
            fonts = fonts if isinstance(fonts, Iterable) and not isinstance(fonts, str) else [fonts]
            checked["fonts"] = [require("each of fonts", font, Font)._native for font in fonts]
        if "emitter" in checked:
            checked["emitter"] = vars(require("emitter", checked["emitter"], Emitter))
        return require("sheet", checked["sheet"], Sheet) if "sheet" in checked else None, checked

    def __repr__(self) -> str:
        return f"<multiplane.{type(self).__name__} {self.id}>"
