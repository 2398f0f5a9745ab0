"""What cameras are to 3D."""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import BadValue
from ._handle import require
from ._meshes import Spatial
from ._sight import Sight
from ._steering import Steered
from ._types import Ids


@dataclass(frozen=True)
class Eye:
    """The settings of `View.eye`, for `Scene.layer_camera` and in a `Listing`. None is the default."""

    position: ArrayLike | None = None
    target: ArrayLike | None = None
    _: KW_ONLY
    orientation: ArrayLike | None = None
    up: ArrayLike | None = None
    fov: float | None = None
    height: float | None = None
    pinhole: ArrayLike | None = None
    near: float | None = None
    far: float | None = None
    parent: int | None = None


class Visible(NamedTuple):
    """A table of the meshes and lamps whose boxes are in view, by camera, then by batch and then by row.

    Attributes:
        camera: (N,) places in the view's list of cameras.
        batch: (N,) the `id` of each one's batch.
        row: (N,) its row number there.
        id: (N,) what it is in an id image.
    """

    camera: NDArray[np.uint32]
    batch: NDArray[np.uint32]
    row: NDArray[np.uint32]
    id: Ids


class Sighted(Steered):
    """The calls of a `View` that are about 3D."""

    _scene: _native.Scene

    def eye(
        self,
        position: ArrayLike | None = None,
        target: ArrayLike | None = None,
        *,
        orientation: ArrayLike | None = None,
        up: ArrayLike | None = None,
        fov: ArrayLike | None = None,
        height: ArrayLike | None = None,
        pinhole: ArrayLike | None = None,
        near: ArrayLike | None = None,
        far: ArrayLike | None = None,
        parent: ArrayLike | None = None,
        teleport: bool = False,
        cameras: ArrayLike | None = None,
    ) -> None:
        """Queues a change of what the cameras see 3D with. What is not given stays.

        Each setting is one value for all cameras, or has a first axis with one for each. An eye looks along
        its -z, with its y up.

        Args:
            position: (x, y, z). At first it is (0, 0, 5).
            target: A point that it looks at, wherever it is moved to. At first it is (0, 0, 0).
            orientation: A quaternion (x, y, z, w), in place of a target.
            up: With a target, what points up in the picture. At first it is y.
            fov: The angle from the top of the view to the bottom, in radians. At first it is pi / 3.
            height: In place of `fov`, makes it orthographic: the distance from the top to the bottom.
            pinhole: In place of `fov`, (fx, fy, cx, cy) or their 3x3 matrix, in the view's pixels as OpenCV
                has them: the middle of the top left pixel is (0, 0).
            near: The least depth that is drawn. At first it is 0.1.
            far: The greatest. At first it is infinity.
            parent: The id of a node that it moves and turns with, or 0. Its points are in that node's units.
            teleport: It jumps to its place in this tick, with no interpolation.
            cameras: Which cameras: places in the view's list or a boolean mask. By default all.
        """
        self._native.eye(self._chosen(cameras), locals())

    def sight(self) -> Sight:
        """Sends the scene's queued changes, and says where the eyes then are. It draws nothing."""
        return Sight(self._native.sights(), self._native.stacked)

    def visible(self, batch: Spatial | None = None) -> Visible:
        """Sends the scene's queued changes, and lists the meshes and lamps in view, or those of one batch.

        It ends no tick, draws nothing and needs no adapter. What is hidden behind something is listed too.
        """
        if batch is not None and require("batch", batch, Spatial)._scene is not self._scene:
            raise BadValue("batch belongs to another scene")
        return Visible(*self._native.visible(batch._native if batch else None))
