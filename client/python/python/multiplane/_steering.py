"""Cameras that the daemon moves."""

from typing import Literal, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arrays import chosen
from ._batch import Batch
from ._errors import BadType


class PlaneRect(NamedTuple):
    """A rectangle of a scene's plane, which is flat and has y down. A plain tuple is of the world."""

    x: float
    y: float
    width: float
    height: float


class Bounded:
    """What can stand for its bounds."""

    bounds: PlaneRect


Region: TypeAlias = ArrayLike | PlaneRect | Bounded


class Steered:
    """The calls of a `View` that steer. A camera follows, is kept in its bounds, shakes and snaps, in turn.

    Each call is queued, and takes `cameras`: places in the view's list or a boolean mask, by default all.
    """

    _native: _native.View

    def follow(
        self,
        target: Batch | Literal["center"] | None,
        id: int = 0,
        *,
        smoothing: float = 0,
        dead_zone: ArrayLike = (0, 0),
        offset: ArrayLike = (0, 0),
        cameras: ArrayLike | None = None,
    ) -> None:
        """Follows a sprite, a node or any other row, tick by tick.

        Args:
            target: The row's batch. "center" follows what `camera` is given, so that it is smoothed.
                None stops, and leaves the cameras where they are.
            id: Each camera follows the first row in its own world with this id, while there is one.
            smoothing: The ticks in which a camera covers half of the way that is left.
            dead_zone: The size, on the plane, of a box about the centre in which the target moves freely.
            offset: Added to the target, on the plane.
            cameras: Which cameras.
        """
        if target is None:
            self._native.stop_following(self._chosen(cameras))
        elif isinstance(target, Batch):
            self._native.follow(self._chosen(cameras), target._native, locals())
        elif isinstance(target, str) and target == "center":
            self._native.follow(self._chosen(cameras), None, locals())
        else:
            raise BadType(f"target must be a Batch, 'center' or None, not {type(target).__name__}")

    def bounds(self, region: Region | None, *, cameras: ArrayLike | None = None) -> None:
        """Keeps the picture within a region, as for `fit`, or centred on a smaller one. None removes it."""
        self._native.bounds(self._chosen(cameras), *_rectangle(region))

    def fit(
        self, region: Region, margin: float = 0, *, stretch: bool = False, cameras: ArrayLike | None = None
    ) -> None:
        """Sets the centre and the zoom, once, to show a region whole.

        Args:
            region: A `Map`, a `PlaneRect`, or (x, y, width, height) in the world.
            margin: Pixels to leave on each side.
            stretch: Lets the zoom differ by axis, so that the region fills the view.
            cameras: Which cameras.
        """
        self._native.fit(self._chosen(cameras), *_rectangle(region), locals())

    def shake(
        self,
        amplitude: float,
        duration: float = 0,
        *,
        angle: float = 0,
        period: float = 2,
        seed: int = 0,
        cameras: ArrayLike | None = None,
    ) -> None:
        """Starts a shake, in place of any other. It depends only on the seed and the ticks since it began.

        Args:
            amplitude: The furthest that it moves the centre along each axis of the plane.
            duration: The ticks over which it fades to nothing. With 0 it goes on, until `shake(0)`.
            angle: The furthest that it turns the camera, in radians.
            period: Ticks from one random position to the next.
            seed: Chooses the positions.
            cameras: Which cameras.
        """
        self._native.shake(self._chosen(cameras), locals())

    def teleport(self, *, cameras: ArrayLike | None = None) -> None:
        """Makes the cameras jump to their places in this tick, with no smoothing or interpolation."""
        self._native.teleport(self._chosen(cameras))

    def _chosen(self, cameras: ArrayLike | None) -> object:
        return None if cameras is None else chosen("cameras", cameras, self._native.cameras or None)


def _rectangle(region: Region | None) -> tuple[object, bool]:
    rectangle = region.bounds if isinstance(region, Bounded) else region
    return rectangle, isinstance(rectangle, PlaneRect)
