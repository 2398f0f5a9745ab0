"""Grids of tiles."""

from numpy.typing import ArrayLike

from . import _native
from ._arrays import chosen, plain
from ._cells import Columns, rectangle
from ._errors import BadValue
from ._handle import Handle, require
from ._sheet import Sheet
from ._types import Blend, Column, Order, Orientation, Stagger


class Tilemap(Handle):
    """A grid with no edges, from `Scene.tilemap`. Any cell can be set, at negative places too.

    Changes are queued for the scene's next frame. Values are copied at once, so arrays can be reused.
    """

    def __init__(self, native: _native.Tilemap, worlds: int | None = None) -> None:
        self._native = native
        # None if all worlds share its cells.
        self._worlds = worlds

    @property
    def id(self) -> int:
        """Its key in `Listing.tilemaps`."""
        return self._native.id

    def set(
        self,
        tiles: Column = None,
        at: ArrayLike = (0, 0),
        *,
        flip: Column = None,
        z: Column = None,
        tint: Column = None,
        size: ArrayLike | None = None,
        world: ArrayLike | None = None,
    ) -> None:
        """Changes the columns given, in a rectangle of cells.

        Each is one value for all cells, an array of shape (H, W), or one of shape (worlds, H, W).

        Args:
            tiles: Frames of the sheet, or -1 for none.
            at: The (x, y) of the cell that gets `[0, 0]` of the arrays.
            flip: Bits: 4 swaps x and y, and after that 1 mirrors left and right, and 2 top and bottom. In a
                hexagonal layout, 4 instead turns the tile clockwise by 60 degrees, and 8 by 120.
            z: Heights, which lift the tiles.
            tint: RGBA or RGB from 0 to 255, along one more axis.
            size: (width, height), if no column is an array. The default is then one cell.
            world: The worlds to change: a number, numbers or a boolean mask. The default is all.
        """
        cells = rectangle(at, size, world, self._own_worlds(world), tiles=tiles, flip=flip, z=z, tint=tint)
        self._own_worlds(cells["world"])
        self._native.set(cells)

    def patch(
        self,
        cells: ArrayLike,
        tiles: Column = None,
        *,
        flip: Column = None,
        z: Column = None,
        tint: Column = None,
        world: Column = None,
    ) -> None:
        """Changes the columns given, in scattered cells. Each has one value a cell, or one for all.

        Args:
            cells: (N, 2), the x and y of each; or one (x, y).
            tiles: As for `set`.
            flip: As for `set`.
            z: As for `set`.
            tint: As for `set`.
            world: The world of each cell. Without it, every world changes.
        """
        self._own_worlds(world)
        expected = "an array of shape (N, 2), or one cell (x, y)"
        places = plain("cells", expected, cells)
        if places.shape not in ((0,), (2,)) and places.shape[1:] != (2,):
            raise BadValue(f"cells must be {expected}, not an array of shape {places.shape}")
        columns = Columns("(N,)", tiles=tiles, flip=flip, z=z, tint=tint, world=world)
        for name, shape in columns.shapes().items():
            if shape != (places.size // 2,):
                raise columns.wrong_shape(name, (places.size // 2,))
        self._native.patch(places, world, columns.arrays)

    def clear(self, world: ArrayLike | None = None) -> None:
        """Empties every cell, or every cell of some worlds, chosen as for `set`."""
        self._native.clear(None if world is None else chosen("world", world, self._own_worlds(world)))

    def configure(
        self,
        *,
        sheet: Sheet | None = None,
        layer: int | None = None,
        orientation: Orientation | None = None,
        cell: ArrayLike | None = None,
        stagger: Stagger | None = None,
        hex_side: float | None = None,
        skew: ArrayLike | None = None,
        order: Order | None = None,
        origin: ArrayLike | None = None,
        scale: float | None = None,
        blend: Blend | None = None,
        tint: ArrayLike | None = None,
        visible: bool | None = None,
        plane: bool | None = None,
        shift: ArrayLike | None = None,
        tile_id: int | None = None,
        parent: int | None = None,
    ) -> None:
        """Changes the settings given, which are those of `Scene.tilemap`. `tint` is one colour.

        The six from `orientation` to `order` go together: giving any puts the others back to their defaults.
        """
        self._native.configure(None if sheet is None else require("sheet", sheet, Sheet)._native, locals())

    def free(self) -> None:
        """Frees the tilemap now, and drops its queued changes. No parallax layer may still draw it."""
        self._native.free()

    def _own_worlds(self, world: object) -> int:
        if world is not None and self._worlds is None:
            raise BadValue("world, or an array for each world, needs a tilemap made with per_world=True")
        return self._worlds or 1

    def __repr__(self) -> str:
        return f"<multiplane.Tilemap {self.id}>"
