"""A session with a daemon."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from . import _native
from ._cuts import Clip
from ._errors import BadType
from ._font import Font, FontFile, font_source
from ._forks import close_in_forks
from ._handle import Handle
from ._models import Models
from ._program import program
from ._reports import Info
from ._scene import Scene
from ._sheet import Frames, Image, Sheet, source
from ._types import Backend, Culling, FilePath, Filter, Transport

if TYPE_CHECKING:
    from typing_extensions import Self


def launch(backend: Backend = "auto", transport: Transport = "auto", threads: int | None = None) -> Server:
    """Starts a private daemon, which stops when the session is closed or this process ends.

    It runs the program that came with this package, or `$MULTIPLANE_BIN` if that is set.

    Args:
        backend: "cpu" or "gpu", which draw the same bytes. "auto" takes a hardware GPU if there is one.
        transport: "ring" (shared memory) or "grpc". "auto" takes rings.
        threads: Drawing threads. The default is one for each core.
    """
    return Server(_native.Server.launch(program(), backend, transport, threads))


def connect(address: FilePath | None = None, transport: Transport = "auto") -> Server:
    """Opens a session with a running daemon.

    Args:
        address: "unix:PATH", or a path. The default is where `multiplane serve` listens by default.
        transport: "ring" (shared memory) or "grpc". "auto" takes rings if it can.
    """
    if isinstance(address, os.PathLike):
        address = f"unix:{os.path.abspath(address)}"
    if not isinstance(address, str | None):
        raise BadType(f"address must be 'unix:PATH' or a path, not {type(address).__name__}")
    return Server(_native.Server.connect(address, transport))


class Server(Handle, Models):
    """A session, from `launch` or `connect`. What it makes, no other session can see.

    It ends at `close`, at the end of a `with` block, or when the last of its handles is collected.
    """

    def __init__(self, native: _native.Server) -> None:
        self._native = native
        close_in_forks(native.socket)

    @property
    def info(self) -> Info:
        """The daemon's version, adapter and limits."""
        return self._native.info

    @property
    def address(self) -> str:
        """Where more sessions can `connect` to the same daemon."""
        return self._native.address

    @property
    def transport(self) -> Transport:
        """The transport in use: "ring" or "grpc"."""
        return self._native.transport

    @property
    def pid(self) -> int | None:
        """The daemon's process id, if it was launched."""
        return self._native.pid

    def sheet(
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
    ) -> Sheet:
        """Uploads an image for all of this session's scenes. Without `cell` or `frames` it is one frame.

        Args:
            image: An array of shape (H, W, 4), (H, W, 3) or (H, W), from 0 to 255 with straight alpha;
                `Pages` of such arrays; the path or the bytes of a PNG, JPEG, WebP, BMP or GIF file; or the
                path of the JSON of TexturePacker or Aseprite, which gives the frames and the first clips.
            cell: (width, height) of a grid of frames, numbered left to right and then down.
            margin: Texels before the grid's first column and row.
            spacing: Texels between the grid's cells.
            frames: In place of a grid, rectangles (x, y, width, height), numbered in order: a mapping
                from names, or a list. A `Packed` can stand for a rectangle.
            pivot: The point that sprites are placed and turned by, as a fraction of the frame. The default
                is the centre, or what the JSON says.
            pivots: Pivots of their own for some of the named frames.
            filter: "nearest" or "linear".
            clips: Animations by name, numbered in order.
            normals: A normal map for light layers, with the size and layout of the image, as an array, a path
                or bytes. Red is to the right and green is up.
        """
        return Sheet(
            self._native.sheet(
                source(image, cell, margin, spacing, frames, pivot, pivots, filter, clips, normals)
            )
        )

    def font(self, file: FontFile) -> Font:
        """Uploads a TrueType or OpenType font, from a path or bytes, for all of this session's scenes."""
        return Font(self._native.font(font_source(file)))

    def scene(
        self,
        worlds: int | None = None,
        *,
        y_up: bool = False,
        isometric: bool | ArrayLike = False,
        tick_rate: float = 60,
        interpolate: bool = False,
        culling: Culling = "auto",
    ) -> Scene:
        """Makes an empty scene.

        Args:
            worlds: Makes a scene of many worlds. The `world` column places each row, and images get a
                first axis with an entry for each world, even if there is only one.
            y_up: Makes y grow upwards. Sprites stay upright.
            isometric: Makes (x, y) the ground, one unit to a tile, and z the height. Give (tile_width,
                tile_height) in pixels, and then how far a unit of z lifts if that is not a tile's height.
                True is (64, 32).
            tick_rate: Ticks to a second, for clips that are timed in milliseconds.
            interpolate: Remembers the previous tick, so that `fraction` can draw between ticks.
            culling: How it finds the meshes and lamps in view, which never changes the picture. "bvh" walks a
                tree, "scan" tests every box, "auto" takes the faster, and "off" draws everything.
        """
        return Scene(self._native.scene(locals()))

    def close(self) -> None:
        """Ends the session, and stops a daemon that was launched. Arrays stay as they are.

        It does nothing a second time, and in a fork it leaves the parent's session alone.
        """
        self._native.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<multiplane.Server at {self.address} over {self.transport}, {self.info.adapter}>"
