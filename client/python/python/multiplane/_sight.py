"""From 3D to a view's pictures, and back."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import plain
from ._errors import BadValue
from ._handle import Handle
from ._lens import by_camera, for_each_point, which_cameras

PACKED = np.dtype(
    [
        ("position", "<f8", 3),
        ("orientation", "<f8", 4),
        ("focal", "<f8", 2),
        ("principal", "<f8", 2),
        ("near", "<f8"),
        ("far", "<f8"),
        ("orthographic", "<f8"),
        ("extrinsics", "<f8", (3, 4)),
    ]
)


class Sight(Handle):
    """A view's eyes at one moment, from `View.sight` or `Frame.sight`. It needs no more of the daemon.

    Pixels are (x, y) as OpenCV has them: the middle of the top left one is (0, 0), so whole numbers index an
    image. Depth is along the line of sight. If the view has an axis for its cameras, so do these arrays.
    An eye whose `parent` is not in its world is all NaN.
    """

    def __init__(self, native: _native.Sights, stacked: bool) -> None:
        if not len(native):
            raise BadValue("the view has no eyes: its scene has no 3D, and `eye` has not been called")
        self._native = native
        self._stacked = stacked

    @property
    def position(self) -> NDArray[np.float64]:
        """(3,) in the world."""
        return self._field("position")

    @property
    def orientation(self) -> NDArray[np.float64]:
        """(4,) in the world, as (x, y, z, w)."""
        return self._field("orientation")

    @property
    def near(self) -> NDArray[np.float64]:
        """The least depth that is drawn."""
        return self._field("near")

    @property
    def far(self) -> NDArray[np.float64]:
        """The greatest depth that is drawn."""
        return self._field("far")

    @property
    def orthographic(self) -> NDArray[np.bool_]:
        """Whether it is, in which case fx and fy are pixels to a metre."""
        return self._field("orthographic").astype(np.bool_)

    @property
    def intrinsics(self) -> NDArray[np.float64]:
        """(3, 3): `[[fx, 0, cx], [0, fy, cy], [0, 0, 1]]`."""
        focal = self._field("focal")
        matrix = np.zeros((*focal.shape[:-1], 3, 3))
        matrix[..., [0, 1], [0, 1]], matrix[..., :2, 2], matrix[..., 2, 2] = (
            focal,
            self._field("principal"),
            1,
        )
        return matrix

    @property
    def extrinsics(self) -> NDArray[np.float64]:
        """(3, 4): from the world to OpenCV's camera frame, which has x right, y down and z ahead."""
        return self._field("extrinsics")

    def project(
        self, points: ArrayLike, *, camera: int | None = None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The pixels at which points are drawn, and their depths. Behind a perspective eye, a pixel is NaN.

        Args:
            points: One (x, y, z), or an array of shape (..., 3). If the view has an axis for its cameras and
                none is chosen, that is the first axis here too, and a single point is for each of them.
            camera: The place in the view's list of the one camera to use.
        """
        array, cameras = by_camera("points", points, 3, len(self._native), self._stacked, camera)
        seen = self._native.project(array, cameras).reshape(array.shape)
        return seen[..., :2], seen[..., 2]

    def unproject(
        self, pixels: ArrayLike, depth: ArrayLike, *, camera: int | None = None
    ) -> NDArray[np.float64]:
        """The points drawn at pixels of shape (..., 2), at one depth or one for each. See `project`."""
        array, cameras = by_camera("pixels", pixels, 2, len(self._native), self._stacked, camera)
        depths = for_each_point("depth", depth, array)
        return self._native.unproject(array, depths, cameras).reshape(*depths.shape, 3)

    def points(self, depth: ArrayLike, *, camera: int | None = None) -> NDArray[np.float32]:
        """The point in the world at each pixel of a depth image, or NaN where no mesh is.

        Args:
            depth: As the view gave it: (H, W) or (cameras, H, W). The result has one more axis, of 3.
            camera: The place in the view's list of the one camera whose (H, W) image it is.
        """
        cameras = which_cameras(len(self._native), self._stacked, camera)
        first = (cameras[1],) if self._stacked and camera is None else ()
        expected = f"an image of shape ({', '.join([*map(str, first), 'H', 'W'])})"
        array = plain("depth", expected, depth)
        if array.ndim < 2 or array.shape[:-2] != first:
            raise BadValue(f"depth must be {expected}, not {array.shape}")
        images = array.reshape(cameras[1], *array.shape[-2:])
        return self._native.points(images, cameras).reshape(*array.shape, 3)

    def _field(self, name: str) -> NDArray[Any]:
        values = np.frombuffer(self._native.packed, PACKED)[name].copy()
        return values if self._stacked else values[0, ...]
