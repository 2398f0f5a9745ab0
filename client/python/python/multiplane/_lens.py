"""From the world to a view's pictures, and back."""

import numbers
from typing import Any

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
        array, cameras = by_camera("points", points, 2, len(self._native), self._stacked, camera)
        heights = for_each_point("z", z, array)
        return self._native.convert(array, heights, cameras, to_world).reshape(array.shape)


def which_cameras(count: int, stacked: bool, camera: int | None) -> tuple[int, int]:
    """The first of the cameras that a call is about, and how many they are."""
    if camera is not None and not (isinstance(camera, numbers.Integral) and 0 <= camera < count):
        raise BadValue(f"camera must be a whole number from 0 to {count - 1}, not {camera!r}")
    return (0, count) if stacked and camera is None else (int(camera or 0), 1)


def by_camera(
    name: str, points: ArrayLike, width: int, count: int, stacked: bool, camera: int | None
) -> tuple[NDArray[Any], tuple[int, int]]:
    """Points of `width` numbers, with a first axis for the cameras if they need one, and `which_cameras`."""
    expected = f"a point ({', '.join('xyz'[:width])}), or an array of shape (..., {width})"
    array = plain(name, expected, points)
    if array.shape[-1:] != (width,):
        raise BadValue(f"{name} must be {expected}, not an array of shape {array.shape}")
    cameras = which_cameras(count, stacked, camera)
    if stacked and camera is None:
        if array.ndim > 1 and len(array) != count:
            rule = f"{name} must have shape ({count}, ..., {width}), for each camera, unless camera is given"
            raise BadValue(f"{rule}: not {array.shape}")
        array = np.broadcast_to(array, (count, *array.shape[1:-1], width))
    return array, cameras


def for_each_point(name: str, values: ArrayLike, points: NDArray[Any]) -> NDArray[Any]:
    """A number for each point, which may have been given once for all."""
    array = plain(name, "a number, or one for each point", values)
    if array.shape not in ((), points.shape[:-1]):
        raise BadValue(f"{name} must be a number or have shape {points.shape[:-1]}, not {array.shape}")
    return np.broadcast_to(array, points.shape[:-1])
