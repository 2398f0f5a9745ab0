"""Layers that slide against the camera."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._batch import Batch
from ._errors import BadType
from ._handle import Handle
from ._sheet import Sheet
from ._tilemap import Tilemap
from ._types import Blend, Preset, Repeat
from ._view import View

Source: TypeAlias = Sheet | Tilemap | Batch


class Parallax(Handle):
    """An image, a tilemap or a batch that moves with the camera, from `Scene.parallax`."""

    def __init__(self, native: _native.Parallax) -> None:
        self._native = native

    @property
    def id(self) -> int:
        """Its key in `Listing.parallaxes`."""
        return self._native.id

    def replace(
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
    ) -> None:
        """Replaces the layer whole and at once, which resets its scroll. If this raises, nothing changes.

        The arguments are those of `Scene.parallax`.
        """
        self._native.replace(native_source(source), locals())

    def configure(
        self,
        *,
        uv: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        tint: ArrayLike | None = None,
        enabled: bool | None = None,
    ) -> None:
        """Queues a change of the settings given. `uv` sets the scroll, which goes on from there."""
        self._native.configure(locals())

    def uv(self) -> tuple[float, float]:
        """Sends the queued changes, and gives the scroll in world 0. Both parts are in [0, 1)."""
        return self._native.uv()

    def offset(self, camera: View[Any] | ArrayLike) -> NDArray[np.float64]:
        """Sends the queued changes, and gives the world offset: `factor * (camera - center) + offset`.

        Args:
            camera: A point in the units of `center`, or a view. If the view has an axis for its cameras,
                so has the result.
        """
        if not isinstance(camera, View):
            return np.array(self._native.offset_at(camera))
        offsets = self._native.offsets(camera._native)
        return np.array(offsets if camera._native.stacked else offsets[0])

    def free(self) -> None:
        """Frees the layer now. A tilemap or batch that was its source is drawn in its own right again."""
        self._native.free()

    def __repr__(self) -> str:
        return f"<multiplane.Parallax {self.id}>"


def native_source(source: Source) -> _native.Sheet | _native.Tilemap | _native.Batch:
    """Checks the type of a source."""
    if not isinstance(source, Source):
        raise BadType(f"source must be a Sheet, a Tilemap or a Batch, not {type(source).__name__}")
    return source._native
