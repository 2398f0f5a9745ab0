"""What comes back from a frame."""

from collections.abc import Container, Generator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import BadValue, NotDrawn, Rejected, SessionEnded, Timeout
from ._handle import Handle, require
from ._lens import Lens
from ._reports import SpaceStats
from ._sight import Sight
from ._types import Backend
from ._view import Picture, View

DRAWN_CAMERA = np.dtype([("center", "<f8", 2), ("zoom", "<f8", 2), ("rotation", "<f8"), ("clock", "<u8")])


class Stats(NamedTuple):
    """What a frame cost the daemon, summed over its views.

    Attributes:
        apply_ns: Validating and applying the changes.
        prepare_ns: Culling, sorting and binning.
        cull_ns: The part of `prepare_ns` spent on placing and culling sprites.
        composite_ns: Drawing, and on a GPU reading the pixels back.
        tested: Rows in the layers that the views show, and cells near the views.
        visible: Those that were in view.
        backend: What drew, or None if nothing was drawn.
        dispatches: Compute dispatches, on a GPU.
        transformed: Nodes whose place in the world was worked out. Those that have not moved are remembered.
        sorted: Keys that were sorted. An order that still holds is remembered.
        surfaces: Images that were drawn for effects, masks, lights and camera layers.
        surface_pixels: The pixels in those.
        space: What 3D cost, or None if the scene has no meshes or lamps. The counts above are of 2D alone.
    """

    apply_ns: int
    prepare_ns: int
    cull_ns: int
    composite_ns: int
    tested: int
    visible: int
    backend: Backend | None
    dispatches: int
    transformed: int
    sorted: int
    surfaces: int
    surface_pixels: int
    space: SpaceStats | None = None


class Adapter(NamedTuple):
    """What drew a frame's meshes. `hardware` is whether it is a real GPU, and False for software Vulkan."""

    name: str
    hardware: bool


class Cameras(NamedTuple):
    """A view's cameras as they drew. Each array has a row for each camera, even if there is only one.

    Attributes:
        center: (cameras, 2). It is where following, bounds, shake and snap have put it.
        zoom: (cameras,), across the screen.
        rotation: (cameras,).
        clock: (cameras,) the clock of each camera's world, which `Scene.reset` sets to 0.
        snap: Whether the first camera snaps.
        number: The number of the frame that they drew. From `Scene.latest`, it can be an earlier one.
        tick: That frame's tick.
        zoom_y: (cameras,), down the screen.
    """

    center: NDArray[np.float64]
    zoom: NDArray[np.float64]
    rotation: NDArray[np.float64]
    clock: NDArray[np.uint64]
    snap: bool
    number: int
    tick: int
    zoom_y: NDArray[np.float64]


class Frame(list[Any]):
    """An accepted frame: a list with what `View.render` would give for each view, in the order asked for.

    Attributes:
        number: Its number among the session's frames. Making a handle takes a frame too.
        tick: The scene's tick after it.
        skipped: How many offered frames were never seen, because this one overtook them.
        stats: What it cost.
        adapter: What drew its meshes, or None if it drew none.
    """

    def __init__(self, rendered: _native.Rendered, stacked: Container[int], copy: bool) -> None:
        images = rendered.images
        super().__init__(image.picture(image.view in stacked, copy) for image in images)
        self.number, self.tick, self.skipped = rendered.counts
        self.stats = Stats(*rendered.stats, rendered.space)
        adapter = rendered.adapter
        self.adapter = adapter and Adapter(*adapter)
        # Not the images themselves, which would hold their slot.
        self._drawn = {image.view: (at, image.cameras) for at, image in enumerate(images)}
        self._lenses = {image.view: Lens(image.lenses, image.view in stacked) for image in images}
        self._sights = {image.view: image.sights for image in images}

    def shows(self, view: View[Any]) -> bool:
        """Whether it has a picture of this view."""
        return require("view", view, View).id in self._drawn

    def picture(self, view: View[Picture]) -> Picture:
        """This view's entry in the list."""
        picture: Picture = self[self._find(view)[0]]
        return picture

    def cameras(self, view: View[Any]) -> Cameras:
        """This view's cameras as they drew, with the clocks of their worlds."""
        number, tick, snap, packed = self._find(view)[1]
        center, zoom, rotation, clock = (
            np.frombuffer(packed, DRAWN_CAMERA)[name].copy()
            for name in ("center", "zoom", "rotation", "clock")
        )
        return Cameras(center, zoom[:, 0], rotation, clock, snap, number, tick, zoom[:, 1])

    def lens(self, view: View[Any]) -> Lens:
        """Maps between the world and this view's picture."""
        self._find(view)
        return self._lenses[view.id]

    def sight(self, view: View[Any]) -> Sight:
        """Maps between 3D and this view's picture."""
        self._find(view)
        return Sight(self._sights[view.id], view._native.stacked)

    def _find(self, view: View[Any]) -> tuple[int, tuple[int, int, bool, bytes]]:
        if not self.shows(view):
            raise BadValue(f"view must be one that the frame drew, not {view!r}")
        return self._drawn[view.id]

    def __repr__(self) -> str:
        return f"<multiplane.Frame {self.number}: tick {self.tick}, {len(self)} views>"


class Pending(Handle):
    """A frame in flight, from `Scene.submit`. Call `result`, or `await` it under asyncio."""

    def __init__(self, native: _native.Pending, stacked: Container[int]) -> None:
        self._state: _native.Pending | Frame = native
        self._stacked = stacked

    def done(self) -> bool:
        """Whether `result` would return or raise at once."""
        state = self._state
        try:
            return isinstance(state, Frame) or state.wait(0) is not None
        except (NotDrawn, Rejected, SessionEnded, BadValue):
            return True

    def result(self, timeout: float | None = None) -> Frame:
        """Waits for the frame, or raises why it failed. After `timeout` seconds it raises `Timeout`."""
        state = self._state
        if not isinstance(state, Frame):
            rendered = state.wait(timeout)
            if rendered is None:
                raise Timeout(f"the frame did not arrive in {timeout} seconds")
            # Letting go of the native handle frees the slot.
            state = self._state = Frame(rendered, self._stacked, True)
        return state

    def __await__(self) -> Generator[Any, None, Frame]:
        return self._arrival().__await__()

    async def _arrival(self) -> Frame:
        # Importing it takes longer than all the rest of this package.
        import asyncio

        # In short waits, so that cancelling leaves no thread blocked.
        while True:
            with suppress(Timeout):
                return await asyncio.to_thread(self.result, 0.1)
