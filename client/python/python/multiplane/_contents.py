"""Making tilemaps, parallax layers and maps."""

from numpy.typing import ArrayLike

from . import _native
from ._cells import rectangle
from ._errors import BadValue
from ._files import existing
from ._handle import require
from ._map import Map
from ._parallax import Parallax, Source, native_source
from ._sheet import Sheet
from ._tilemap import Tilemap
from ._types import (
    Blend,
    Column,
    FilePath,
    Filter,
    Order,
    Orientation,
    Preset,
    Repeat,
    Stagger,
)


class Contents:
    """The calls of a `Scene` that fill it. Each is a transaction of its own, and raises at once."""

    _native: _native.Scene

    def tilemap(
        self,
        sheet: Sheet,
        tiles: Column = None,
        layer: int | None = None,
        *,
        at: ArrayLike = (0, 0),
        flip: Column = None,
        z: Column = None,
        tint: Column = None,
        orientation: Orientation | None = None,
        cell: ArrayLike | None = None,
        stagger: Stagger | None = None,
        hex_side: float | None = None,
        skew: ArrayLike | None = None,
        order: Order | None = None,
        origin: ArrayLike = (0, 0),
        scale: float = 1,
        blend: Blend = "normal",
        visible: bool = True,
        per_world: bool | None = None,
        plane: bool = False,
        shift: ArrayLike = (0, 0),
        tile_id: int = 0,
        parent: int = 0,
    ) -> Tilemap:
        """Makes a tilemap, with its first cells. Drawing it costs only as much as the cells in view.

        Args:
            sheet: Its frames are the tiles. Each stands on the bottom left of its cell, and may be larger.
            tiles: Frames, or -1 for none: (H, W) for all worlds to share, or (worlds, H, W).
            layer: From -512 to 511. Higher layers are on top. The default is its parent's, or 0.
            at: As for `Tilemap.set`.
            flip: As for `Tilemap.set`.
            z: As for `Tilemap.set`.
            tint: As for `Tilemap.set`, but one colour multiplies the whole tilemap, later cells too.
            orientation: "orthogonal", "isometric", "staggered" or "hexagonal". The default follows the scene.
            cell: The size of a cell. The default is that of the first frame, or of an isometric scene's tile.
            stagger: What a staggered or hexagonal layout moves by half a cell: "odd-rows", the default,
                "even-rows", "odd-columns" or "even-columns".
            hex_side: The length of the two sides of a hexagon that lie along the stagger axis.
            skew: How far each row of an orthogonal layout is moved right of the last, and each column down.
            order: How orthogonal cells draw: "right-down", the default, "right-up", "left-down" or "left-up".
            origin: The world point where cell (0, 0) starts.
            scale: Units of the plane to a texel.
            blend: "normal", "additive", "multiply" or "screen".
            visible: Whether it is drawn.
            per_world: Gives each world cells of its own. By default, only if an array has an axis for worlds.
            plane: Puts its origin on the scene's plane and its rows downwards, whatever the scene's axes.
            shift: Moves its picture on the plane, and not its place in the order: for an upper storey.
            tile_id: What its tiles are in an id image.
            parent: The id of a node that it hangs from. In a world with no such node it is not drawn.
        """
        settings, worlds = dict(locals()), self._native.worlds or 1
        cells = rectangle(at, None, None, worlds, tiles=tiles, flip=flip, z=z, tint=tint)
        settings["tint"] = cells.pop("tint") if tint is not None and cells["tint"].ndim == 1 else None
        if cells["world"] is not None:
            if per_world is not None and not per_world:
                raise BadValue("per_world must be True or None, since an array has an axis for worlds")
            settings["per_world"] = True
        native = self._native.tilemap(require("sheet", sheet, Sheet)._native, settings, cells)
        return Tilemap(native, worlds if settings["per_world"] else None)

    def parallax(
        self,
        source: Source,
        layer: int | None = None,
        *,
        preset: Preset | None = None,
        factor: ArrayLike | None = None,
        center: ArrayLike = (0, 0),
        offset: ArrayLike = (0, 0),
        size: ArrayLike | None = None,
        repeat: Repeat = False,
        scroll: ArrayLike = (0, 0),
        frame: int | str | None = None,
        rect: ArrayLike | None = None,
        blend: Blend | None = None,
        tint: ArrayLike | None = None,
        enabled: bool = True,
        plane: bool = False,
        parent: int = 0,
    ) -> Parallax:
        """Makes a layer whose content is moved by `factor * (camera - center) + offset`.

        Each pair may be one number for both axes. In an isometric scene, they are on the plane.

        Args:
            source: A sheet, or a tilemap or batch, which is then drawn only through its parallax layers.
            layer: The default is the preset's, or the source's, or 0.
            preset: "background" is layer -2 and factor 0.75, "midground" -1 and 0.5, and "foreground" 1
                and -0.25.
            factor: 0, the default, is fixed in the world, and 1 is fixed on screen.
            center: Where the camera is when the content is at `offset`.
            offset: Where an image then starts.
            size: What an image covers, by default its own size; or how far apart a tilemap repeats.
            repeat: Repeats an image or a tilemap without end: True, "x", "y" or a pair of booleans.
            scroll: What each tick adds to the scroll, as a fraction of the size.
            frame: A sheet's frame, by number or name. The default is the first.
            rect: A part of that frame: (x, y, width, height) in texels.
            blend: The default is the source's, or "normal".
            tint: One RGBA or RGB colour, from 0 to 255.
            enabled: Whether it is drawn.
            plane: Puts its numbers on the scene's plane, even where y is up.
            parent: The id of a node that an image hangs from.
        """
        return Parallax(self._native.parallax(native_source(source), locals()))

    def load(
        self,
        path: FilePath,
        layer: int = -1,
        *,
        filter: Filter = "nearest",
        offset: ArrayLike = (0, 0),
        parallax: bool = True,
        data: bool = True,
    ) -> Map:
        """Loads a map made with Tiled, with the files that it names. If this raises, the scene is as it was.

        Args:
            path: The map, as XML or JSON.
            layer: The layer that all of it goes in, in the map's own order.
            filter: "nearest" or "linear".
            offset: Where on the scene's plane cell (0, 0) starts.
            parallax: With False, every layer is fixed in the world.
            data: With False, objects and properties are left out of the result. The picture is the same.
        """
        return Map(self._native.load(existing("path", path), locals()))
