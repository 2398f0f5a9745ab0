"""Maps made with Tiled."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from . import _native
from ._errors import BadValue
from ._figures import Texts
from ._handle import Handle
from ._parallax import Parallax
from ._sheet import Sheet
from ._sprites import Sprites
from ._steering import Bounded, PlaneRect
from ._tilemap import Tilemap
from ._types import Color, Orientation, Point

# A colour is RGBA, a file is its path from the map's folder, and an object is its id. The members of a class
# and the items of a list have names such as "loot.gold" and "waves.0".
Properties: TypeAlias = dict[str, str | int | float | bool | Color | None]


@dataclass(frozen=True)
class MapLayer:
    """One of a map's layers, with the handles of what draws it.

    Attributes:
        path: The names of the groups that hold it and its own, with "/" between them.
        visible: Whether it and all those groups were visible.
        tilemap: What draws a tile layer.
        sprites: What draws an object layer's tile objects. Each row's `id` is its object's.
        parallax: What draws an image layer, or moves a layer that has a parallax factor.
        texts: What draws its text objects: at most one batch under the tile objects, and then one over them.
    """

    id: int
    name: str
    path: str
    kind: Literal["tiles", "objects", "image", "group"]
    class_name: str
    visible: bool
    properties: Properties
    sheet: Sheet | None
    tilemap: Tilemap | None
    sprites: Sprites | None
    parallax: Parallax | None
    texts: list[Texts]


@dataclass(frozen=True)
class MapObject:
    """An object, with what it inherits from its template and its tile.

    Attributes:
        x: With `y`, `width` and `height`, as Tiled shows it.
        rotation: Radians, clockwise about (x, y).
        points: The corners of a polygon or polyline, from (x, y).
        position: Where (x, y) is on the scene's plane, with all offsets.
        cell: Where (x, y) is in cells, with no offset.
        world: `position` in the scene's world: what to give a sprite's `xy` to put it there.
        frame: A tile object's frame in `Map.sheet`.
        flip: As the `flip` column.
    """

    id: int
    name: str
    class_name: str
    layer: MapLayer = field(repr=False)
    shape: Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "tile", "text"]
    x: float
    y: float
    width: float
    height: float
    rotation: float
    visible: bool
    points: list[Point]
    position: Point
    cell: Point
    world: Point
    frame: int | None
    flip: int
    text: str
    properties: Properties


@dataclass(frozen=True)
class MapTile:
    """A tile that has a class or properties: its id in its tileset, and its frame in `Map.sheet`."""

    id: int
    frame: int
    class_name: str
    properties: Properties


@dataclass(frozen=True)
class MapTileset:
    """A tileset. Its tile with id i is frame `first_frame + i` of `Map.sheet`."""

    name: str
    class_name: str
    first_gid: int
    first_frame: int
    frames: int
    properties: Properties
    tiles: list[MapTile]


class Map(Handle, Bounded):
    """A map in a scene, from `Scene.load`. `View.fit` and `View.bounds` take it as a region.

    Attributes:
        size: (width, height) in cells. An infinite map has cells outside of it.
        cell: The size of a cell, in pixels.
        bounds: The part of the scene's plane that Tiled exports as an image.
        background: The map's colour, if it has one. It is not drawn: give it to a view.
        sheet: The sheet that all of its tilesets share.
        layers: From the bottom up.
        objects: In the order of the file.
    """

    def __init__(self, native: _native.Map) -> None:
        self._native = native
        found = native.fields()
        self.size: tuple[int, int] = found["size"]
        self.infinite: bool = found["infinite"]
        self.orientation: Orientation = found["orientation"]
        self.cell: Point = found["cell"]
        self.bounds = PlaneRect(*found["bounds"])
        self.background: Color | None = found["background"]
        self.class_name: str = found["class_name"]
        self.properties: Properties = found["properties"]
        self.sheet: Sheet | None = found["sheet"] and Sheet(found["sheet"])
        self.layers = [_layer(layer) for layer in found["layers"]]
        self.tilesets = [
            MapTileset(**each | {"tiles": [MapTile(**tile) for tile in each["tiles"]]})
            for each in found["tilesets"]
        ]
        self.objects = [
            MapObject(**each | {"layer": self.layers[each["layer"]]}) for each in found["objects"]
        ]

    def layer(self, name: str) -> MapLayer:
        """The first layer with this path, such as "town/roofs", or else with this name."""
        for layer in sorted(self.layers, key=lambda layer: layer.path != name):
            if name in (layer.path, layer.name):
                return layer
        raise BadValue(f"the map has no layer named {name!r}")

    def object(self, name: str) -> MapObject:
        """The first object with this name."""
        for found in self.objects:
            if found.name == name:
                return found
        raise BadValue(f"the map has no object named {name!r}")

    def free(self) -> None:
        """Frees all that is left of the map, or nothing if something else still uses a part of it."""
        self._native.free()

    def __repr__(self) -> str:
        width, height = self.size
        return f"<multiplane.Map {width}x{height} {self.orientation}, {len(self.layers)} layers>"


def _layer(fields: dict[str, Any]) -> MapLayer:
    sheet = fields["sheet"] and Sheet(fields["sheet"])
    handles: dict[str, Any] = {
        "sheet": sheet,
        "tilemap": fields["tilemap"] and Tilemap(fields["tilemap"]),
        "sprites": fields["sprites"] and Sprites(fields["sprites"], sheet),
        "texts": [Texts(texts, None) for texts in fields["texts"]],
        "parallax": fields["parallax"] and Parallax(fields["parallax"]),
    }
    return MapLayer(**fields | handles)
