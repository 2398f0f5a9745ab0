"""Multiplane, a sprite render server: send it NumPy columns, and get NumPy pixels back.

Start with `launch` or `connect`. Calls that change a scene, such as `Batch.set`, only queue the
change. It travels with the scene's next frame, which is applied whole or not at all.
"""

import pkgutil

from . import _native, matrices
from ._batch import Batch
from ._cuts import Clip, Packed, Pages
from ._effect import Effect, Mask
from ._emitter import Emitter
from ._errors import (
    BadType,
    BadValue,
    ConnectFailed,
    Error,
    FileError,
    Forked,
    LaunchFailed,
    NotDrawn,
    Rejected,
    SessionEnded,
    Timeout,
)
from ._eye import Eye, Visible
from ._figures import Bars, Emitters, Heatmaps, Lights, Texts
from ._font import Font
from ._frame import Adapter, Cameras, Frame, Pending, Stats
from ._lens import Lens
from ._map import Map, MapLayer, MapObject, MapTile, MapTileset
from ._material import Material, Texture
from ._mesh import Mesh, Solid
from ._meshes import Lamps, Meshes, Spatial, Suns
from ._parallax import Parallax
from ._reports import (
    BatchInfo,
    CameraInfo,
    EffectInfo,
    Info,
    LayerCameraInfo,
    LightingInfo,
    Listing,
    MaskInfo,
    MeshInfo,
    ParallaxInfo,
    SheetInfo,
    SpaceStats,
    StyleInfo,
    TilemapInfo,
    ViewInfo,
)
from ._scene import Scene
from ._server import Server, connect, launch
from ._shapes import Arrows, Circles, Lines, Polygons, Polylines, Rectangles, Shapes
from ._sheet import Sheet
from ._sight import Sight
from ._sprites import Nodes, Sprites
from ._steering import PlaneRect
from ._tilemap import Tilemap
from ._types import Depths, Ids, Pixels
from ._view import View

# Stubs generated from the .proto files are `multiplane.v1`, which this package would otherwise hide.
__path__ = pkgutil.extend_path(__path__, __name__)

__version__ = _native.VERSION

# In the `layer` column: the row takes the layer of its batch or its parent.
NO_LAYER = _native.NO_LAYER

__all__ = [
    "NO_LAYER",
    "Adapter",
    "Arrows",
    "BadType",
    "BadValue",
    "Bars",
    "Batch",
    "BatchInfo",
    "CameraInfo",
    "Cameras",
    "Circles",
    "Clip",
    "ConnectFailed",
    "Depths",
    "Effect",
    "EffectInfo",
    "Emitter",
    "Emitters",
    "Error",
    "Eye",
    "FileError",
    "Font",
    "Forked",
    "Frame",
    "Heatmaps",
    "Ids",
    "Info",
    "Lamps",
    "LaunchFailed",
    "LayerCameraInfo",
    "Lens",
    "LightingInfo",
    "Lights",
    "Lines",
    "Listing",
    "Map",
    "MapLayer",
    "MapObject",
    "MapTile",
    "MapTileset",
    "Mask",
    "MaskInfo",
    "Material",
    "Mesh",
    "MeshInfo",
    "Meshes",
    "Nodes",
    "NotDrawn",
    "Packed",
    "Pages",
    "Parallax",
    "ParallaxInfo",
    "Pending",
    "Pixels",
    "PlaneRect",
    "Polygons",
    "Polylines",
    "Rectangles",
    "Rejected",
    "Scene",
    "Server",
    "SessionEnded",
    "Shapes",
    "Sheet",
    "SheetInfo",
    "Sight",
    "Solid",
    "SpaceStats",
    "Spatial",
    "Sprites",
    "Stats",
    "StyleInfo",
    "Suns",
    "Texts",
    "Texture",
    "Tilemap",
    "TilemapInfo",
    "Timeout",
    "View",
    "ViewInfo",
    "Visible",
    "connect",
    "launch",
    "matrices",
]
