"""Pictures of a scene, and their cameras."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import BadType, BadValue, FileError, SessionEnded
from ._eye import Sighted
from ._handle import Handle
from ._lens import Lens
from ._loan import Loan
from ._png import png
from ._types import Encoding, FilePath, Format, Ids, Tick

Picture = TypeVar("Picture", covariant=True)

# More would be too small to see, and would bloat the notebook's file.
NOTEBOOK_PICTURES = 256


class View(Handle, Sighted, Generic[Picture]):
    """A picture of a scene through a camera, or one for each of several cameras, from `Scene.view`.

    Its pixels are uint8 of shape (H, W, C), or (C, H, W) with `channels_first`. In a scene with `worlds`
    or a view with `cameras` there is one more axis in front, for the cameras. With `ids`, each picture
    is `(pixels, ids)`, and the ids are uint32 of shape (H, W) or (cameras, H, W). With `depth` it is
    `(pixels, depth)` or `(pixels, ids, depth)`, and the depths are float32 of that shape.
    """

    def __init__(self, native: _native.View, scene: _native.Scene) -> None:
        self._native = native
        self._scene = scene

    @property
    def id(self) -> int:
        """Its key in `Listing.views`."""
        return self._native.id

    def camera(
        self,
        center: ArrayLike | None = None,
        zoom: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        snap: bool | None = None,
    ) -> None:
        """Queues a move, with one value for all cameras or one for each. What is not given stays.

        Args:
            center: The world point in the middle of the view: (2,) or (cameras, 2). At first it is half
                the view's size, so that a world unit is a pixel and (0, 0) is a corner.
            zoom: Above 1 magnifies. (x, y) is a zoom for each axis of the screen. If the view has an axis for
                its cameras, a flat array is along that instead: write (cameras, 2), or `[[x, y]]` for all.
            rotation: Radians. The camera turns clockwise.
            snap: Keeps all cameras, and unrotated sprites, on whole pixels.
        """
        self._native.camera(center, zoom, rotation, snap)

    def render(self, *, tick: Tick = None, fraction: float | None = None) -> Picture:
        """Sends the scene's queued changes, ends its tick and draws. The arrays are the caller's for good.

        `tick` and `fraction` are as for `Scene.render`, which also gives the frame's tick, cameras and stats.
        """
        picture: Picture = self._native.render(tick, fraction, True)
        return picture

    def borrow(
        self, *, tick: Tick = None, fraction: float | None = None
    ) -> AbstractContextManager[Picture, None]:
        """As `render`, with no copy: `with view.borrow() as pixels: ...`.

        The arrays are read-only. One that is kept past the block never changes: it holds its slot of
        shared memory, and while too many are held, later ones are copies.
        """
        return Loan(self._native.render, tick, fraction)

    def redraw(self, *, fraction: float | None = None) -> Picture:
        """As `render`, but without ending the tick."""
        return self.render(tick="keep", fraction=fraction)

    def lens(self) -> Lens:
        """Sends the scene's queued changes, and says where the cameras then are. It draws nothing."""
        return Lens(self._native.lenses(), self._native.stacked)

    def to_screen(
        self, points: ArrayLike, z: ArrayLike = 0, *, camera: int | None = None
    ) -> NDArray[np.float64]:
        """Where world points are drawn: `Lens.to_screen` of `lens`."""
        return self.lens().to_screen(points, z, camera=camera)

    def to_world(
        self, points: ArrayLike, z: ArrayLike = 0, *, camera: int | None = None
    ) -> NDArray[np.float64]:
        """The world points at height `z` that are drawn at these pixels: `Lens.to_world` of `lens`."""
        return self.lens().to_world(points, z, camera=camera)

    def pick(self, x: float, y: float, *, camera: int = 0) -> int | None:
        """The id on top at a pixel, or None: what an id image of the last frame would have there.

        It ends no tick, and queued changes stay queued. `camera` is a place in the view's list of cameras.
        """
        return next(iter(self.pick_rect(x, y, 1, 1, camera=camera)), None)

    def pick_rect(self, x: float, y: float, width: int, height: int, *, camera: int = 0) -> list[int]:
        """As `pick`, for the ids that can be seen in a rectangle of pixels: each once, the topmost first."""
        return self._native.pick_rect(locals())

    def pick_points(self, points: ArrayLike, *, camera: ArrayLike = 0) -> Ids:
        """As `pick`, for (N, 2) points at once, with one camera or one for each. 0 stands for None."""
        return np.array(self._native.pick_points(points, camera), np.uint32)

    def png(self) -> bytes:
        """Draws the view as a PNG file, without ending the tick. Several cameras make a grid."""
        return png(self._native.redraw())

    def save(self, path: FilePath) -> None:
        """Writes `png` to a file."""
        if not isinstance(path, str | os.PathLike):
            raise BadType(f"path must be a path, not {type(path).__name__}")
        if Path(path).suffix.lower() not in ("", ".png") or "\0" in str(path):
            raise BadValue(f"path must be the name of a .png file, not {str(path)!r}")
        file = self.png()
        try:
            Path(path).write_bytes(file)
        except OSError as error:
            raise FileError(error.errno, error.strerror, os.fspath(path)) from error

    def configure(
        self,
        width: int | None = None,
        height: int | None = None,
        *,
        format: Format | None = None,
        background: ArrayLike | None = None,
        layers: ArrayLike | None = None,
        layers_except: ArrayLike | None = None,
        cameras: ArrayLike | None = None,
        ids: bool | None = None,
        depth: bool | None = None,
        channels_first: bool | None = None,
        encoding: Encoding | None = None,
        supersample: ArrayLike | None = None,
        samples: int | None = None,
    ) -> None:
        """Queues a change of the settings given, which are those of `Scene.view`.

        `width` and `height` go together, and `layers_except=[]` shows all layers again. Only a view whose
        arrays have an axis for the cameras can change `cameras`.
        """
        self._native.configure(locals())

    def free(self) -> None:
        """Frees the view now, and drops its queued changes."""
        self._native.free()

    def _repr_png_(self) -> bytes | None:
        try:
            return png(self._native.redraw(), NOTEBOOK_PICTURES)
        except SessionEnded:
            return None

    def __repr__(self) -> str:
        return f"<multiplane.View {self.id}>"
