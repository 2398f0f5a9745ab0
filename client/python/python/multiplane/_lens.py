"""From the world to a view's pictures, and back."""

import numbers

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import plain
from ._errors import BadValue
from ._handle import Handle


class Lens(Handle):
    """A view's cameras at one moment, from `View.lens` or `Frame.lens`. It needs no more of the daemon.

    Screen points are in pixels from the picture's top left corner, with pixel centres at .5.
    """

    def __init__(self, native: _native.Lenses, stacked: bool) -> None:
        self._native = native
        self._stacked = stacked

    def to_screen(
        self, points: ArrayLike, z: ArrayLike = 0, *, camera: int | None = None
    ) -> NDArray[np.float64]:
        """Where world points are drawn.

        Args:
            points: One (x, y), or an array of shape (..., 2). If the view has an axis for its cameras and
                none is chosen, that is the first axis here too, and a single point is for each of them.
            z: Their height: one number, or one for each point.
            camera: The place in the view's list of the one camera to use.
        """
        return self._convert(points, z, camera, to_world=False)

    def to_world(
        self, points: ArrayLike, z: ArrayLike = 0, *, camera: int | None = None
    ) -> NDArray[np.float64]:
        """The world points at height `z` that are drawn at these screen points. See `to_screen`."""
        return self._convert(points, z, camera, to_world=True)

    def _convert(
        self, points: ArrayLike, z: ArrayLike, camera: int | None, to_world: bool
    ) -> NDArray[np.float64]:
        count, expected = len(self._native), "a point (x, y), or an array of shape (..., 2)"
        array = plain("points", expected, points)
        if array.shape[-1:] != (2,):
            raise BadValue(f"points must be {expected}, not an array of shape {array.shape}")
        if camera is not None and not (isinstance(camera, numbers.Integral) and 0 <= camera < count):
            raise BadValue(f"camera must be a whole number from 0 to {count - 1}, not {camera!r}")

        cameras = (int(camera or 0), 1)
        if self._stacked and camera is None:
            if array.ndim > 1 and len(array) != count:
                rule = f"points must have shape ({count}, ..., 2), for each camera, unless camera is given"
                raise BadValue(f"{rule}: not {array.shape}")
            array, cameras = np.broadcast_to(array, (count, *array.shape[1:-1], 2)), (0, count)
        heights = plain("z", "a number, or one for each point", z)
        if heights.shape not in ((), array.shape[:-1]):
            raise BadValue(f"z must be a number or have shape {array.shape[:-1]}, not {heights.shape}")
        heights = np.broadcast_to(heights, array.shape[:-1])
        return self._native.convert(array, heights, cameras, to_world).reshape(array.shape)
