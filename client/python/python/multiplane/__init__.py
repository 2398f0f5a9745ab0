"""Multiplane, a sprite render server: send it NumPy columns, and get NumPy pixels back.

Start with `launch` or `connect`. Calls that change a scene, such as `Sprites.set`, only queue the
change. It travels with the scene's next frame, which is applied whole or not at all.
"""

import pkgutil

from . import _native
from ._cuts import Clip, Packed, Pages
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
from ._frame import Cameras, Frame, Pending, Stats
from ._lens import Lens
from ._map import Map, MapLayer, MapObject, MapTile, MapTileset
from ._parallax import Parallax
from ._reports import BatchInfo, CameraInfo, Info, Listing, ParallaxInfo, SheetInfo, TilemapInfo, ViewInfo
from ._scene import Scene
from ._server import Server, connect, launch
from ._sheet import Sheet
from ._sprites import Sprites
from ._steering import PlaneRect
from ._tilemap import Tilemap
from ._types import Ids, Pixels
from ._view import View

# Stubs generated from the .proto files are `multiplane.v1`, which this package would otherwise hide.
__path__ = pkgutil.extend_path(__path__, __name__)

__version__ = _native.VERSION

__all__ = [
    "BadType",
    "BadValue",
    "BatchInfo",
    "CameraInfo",
    "Cameras",
    "Clip",
    "ConnectFailed",
    "Error",
    "FileError",
    "Forked",
    "Frame",
    "Ids",
    "Info",
    "LaunchFailed",
    "Lens",
    "Listing",
    "Map",
    "MapLayer",
    "MapObject",
    "MapTile",
    "MapTileset",
    "NotDrawn",
    "Packed",
    "Pages",
    "Parallax",
    "ParallaxInfo",
    "Pending",
    "Pixels",
    "PlaneRect",
    "Rejected",
    "Scene",
    "Server",
    "SessionEnded",
    "Sheet",
    "SheetInfo",
    "Sprites",
    "Stats",
    "Tilemap",
    "TilemapInfo",
    "Timeout",
    "View",
    "ViewInfo",
    "connect",
    "launch",
]
