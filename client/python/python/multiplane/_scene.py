"""A scene, and its frames."""

from __future__ import annotations

import builtins
import itertools
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, overload

from numpy.typing import ArrayLike

from . import _native
from ._arrays import chosen
from ._batches import Batches
from ._contents import Contents
from ._errors import BadType
from ._frame import Frame, Pending
from ._handle import Handle, require
from ._layers import Layers
from ._loan import Loan
from ._reports import Listing
from ._types import (
    Culling,
    Depths,
    Encoding,
    Format,
    Ids,
    Pixels,
    Tick,
)
from ._view import View

if TYPE_CHECKING:
    from typing_extensions import Unpack

Views: TypeAlias = Iterable[View[Any]]


class ViewOptions(TypedDict, total=False):
    """The settings of a view that do not change the type of its pictures."""

    background: ArrayLike
    layers: ArrayLike | None
    layers_except: ArrayLike | None
    cameras: ArrayLike | None
    channels_first: bool
    encoding: Encoding
    supersample: ArrayLike
    samples: int


class Scene(Handle, Batches, Contents, Layers):
    """What is drawn, and views of it, from `Server.scene`. It has a tick, which each frame advances."""

    def __init__(self, native: _native.Scene) -> None:
        self._native = native
        # The views whose arrays have an axis for the cameras. That is fixed when a view is made.
        self._stacked: set[int] = set()
        self._effect_ids = itertools.count(1)

    @property
    def id(self) -> int:
        """Its number in `Listing.scenes`."""
        return self._native.id

    @property
    def worlds(self) -> int | None:
        """The `worlds` that it was made with."""
        return self._native.worlds

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        ids: Literal[False] = ...,
        depth: Literal[False] = ...,
        **settings: Unpack[ViewOptions],
    ) -> View[Pixels]: ...

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        ids: Literal[True],
        depth: Literal[False] = ...,
        **settings: Unpack[ViewOptions],
    ) -> View[tuple[Pixels, Ids]]: ...

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        ids: Literal[False] = ...,
        depth: Literal[True],
        **settings: Unpack[ViewOptions],
    ) -> View[tuple[Pixels, Depths]]: ...

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        ids: Literal[True],
        depth: Literal[True],
        **settings: Unpack[ViewOptions],
    ) -> View[tuple[Pixels, Ids, Depths]]: ...

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        ids: bool = ...,
        depth: bool = ...,
        **settings: Unpack[ViewOptions],
    ) -> View[Any]: ...

    def view(
        self,
        width: int,
        height: int,
        format: Format = "rgba",
        *,
        background: ArrayLike = (0, 0, 0, 255),
        layers: ArrayLike | None = None,
        layers_except: ArrayLike | None = None,
        cameras: ArrayLike | None = None,
        ids: bool = False,
        depth: bool = False,
        channels_first: bool = False,
        encoding: Encoding = "raw",
        supersample: ArrayLike = 1,
        samples: int = 4,
    ) -> View[Any]:
        """Makes a view. `View` gives the shapes of its arrays.

        Args:
            width: In pixels.
            height: In pixels.
            format: "rgba", "rgb" or "gray", which has one channel.
            background: RGBA or RGB, from 0 to 255.
            layers: Shows only these layers.
            layers_except: Shows every layer but these.
            cameras: The world that each camera looks at. By default there is one camera for each world.
            ids: Also returns the `id` of what is on top at each pixel, or 0 where there is none.
            depth: Also returns how far along the line of sight the nearest mesh is, or else infinity.
            channels_first: Puts the channels before the rows.
            encoding: With "png", the pixels are a flat array of a file's bytes, cameras stacked from the top.
            supersample: Draws 1 to 8 times as large, and averages down by area. One number, or (x, y).
            samples: In a pixel of 3D: 4 smooths the edges of meshes, and 1 is quicker.
        """
        native = self._native.view(locals())
        if native.stacked:
            self._stacked.add(native.id)
        return View(native, self._native)

    def configure(
        self,
        *,
        tick_rate: float | None = None,
        interpolate: bool | None = None,
        culling: Culling | None = None,
    ) -> None:
        """Queues a change of the settings given, which are those of `Server.scene`."""
        self._native.configure(locals())

    def lighting(
        self,
        *,
        sky: ArrayLike | None = None,
        ground: ArrayLike | None = None,
        ambient: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
        shadow_size: int | None = None,
        cascades: int | None = None,
        shadow_distance: float | None = None,
    ) -> None:
        """Queues a change of the settings given, for all 3D. The first four may have an axis for the worlds.

        Args:
            sky: The RGB of the ambient light from above, from 0 to 255. At first it is white.
            ground: The same, from below. At first it is mid grey.
            ambient: Multiplies both. At first it is 0.3, and 1 makes a white surface the colour of the sky.
            exposure: Multiplies all light. At first it is 1.
            shadow_size: The side of a shadow map. With 0, as at first, it follows the size of each view.
            cascades: How many shadow maps share the depths in view, up to 4. With 0 it follows those depths.
            shadow_distance: The depth past which nothing is in shadow. At first it is infinity.
        """
        self._native.lighting(locals())

    def reset(self, worlds: ArrayLike, clear: bool = False) -> None:
        """Queues a new start for some worlds: their clocks are 0 after the next tick.

        Args:
            worlds: Their numbers, or a boolean mask with an entry for each world.
            clear: Also removes their rows from every batch.
        """
        self._native.reset(chosen("worlds", worlds, self.worlds or 1), clear)

    def render(self, views: Views, *, tick: Tick = None, fraction: float | None = None) -> Frame:
        """Sends the queued changes, ends the tick and draws the views: `main, map = scene.render([a, b])`.

        Args:
            views: Views of this scene.
            tick: The scene's new tick. By default the first is 0, and each later one is the last plus one.
                "keep" leaves it as it is.
            fraction: In a scene with `interpolate`, draws this far, from 0 to 1, along the way from the
                previous tick to the present one.
        """
        return self._render(_natives(views), tick, fraction, True)

    def borrow(
        self, views: Views, *, tick: Tick = None, fraction: float | None = None
    ) -> AbstractContextManager[Frame, None]:
        """As `render`, with the read-only arrays of `View.borrow`."""
        return Loan(partial(self._render, _natives(views)), tick, fraction)

    def step(self, *, tick: Tick = None) -> Frame:
        """Sends the queued changes and ends the tick, drawing nothing."""
        return self._render([], tick, None, True)

    def submit(self, views: Views = (), *, tick: Tick = None, fraction: float | None = None) -> Pending:
        """As `render`, without waiting. Any number of frames can be in flight, and all are drawn in order."""
        return Pending(self._native.submit(_natives(views), tick, fraction), self._stacked)

    def offer(self, views: Views = (), *, tick: Tick = None, fraction: float | None = None) -> None:
        """Sends a frame that is drawn only if no newer one overtakes it. Its changes are never lost.

        Its pictures, and word of a rejection, come from `latest`.
        """
        self._native.offer(_natives(views), tick, fraction)

    def latest(self, timeout: float | None = 0) -> Frame | None:
        """Takes the newest answer to `offer`, or gives None if none has come since the last call.

        It has the newest picture of each view offered since then, so find them with `Frame.picture`. If an
        offered frame was rejected since then, this first raises that error.

        Args:
            timeout: Seconds to wait for an answer. None waits without limit.
        """
        rendered = self._native.next_latest().wait(timeout)
        return None if rendered is None else Frame(rendered, self._stacked, True)

    def list(self) -> Listing:
        """Sends the queued changes, and says what the scene and its session then hold."""
        return self._native.list()

    def free(self) -> None:
        """Frees the scene, with all that it holds, and its maps' sheets unless another scene uses them."""
        self._native.free()

    def _render(
        self, views: builtins.list[_native.View], tick: Tick, fraction: float | None, copy: bool
    ) -> Frame:
        return Frame(self._native.render(views, tick, fraction), self._stacked, copy)

    def __repr__(self) -> str:
        return f"<multiplane.Scene {self.id}>"


def _natives(views: Views) -> list[_native.View]:
    if not isinstance(views, Iterable):
        raise BadType(f"views must be a list of views, not {type(views).__name__}")
    return [require("each of views", view, View)._native for view in views]
