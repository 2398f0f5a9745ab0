"""A scene, and its frames."""

import builtins
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import plain
from ._errors import BadType, BadValue
from ._frame import Frame, Pending
from ._handle import Handle, require
from ._loan import Loan
from ._reports import Listing
from ._sheet import Sheet
from ._sprites import Sprites
from ._types import Blend, Encoding, Format, Ids, Pixels, Sort, Tick
from ._view import View

Views: TypeAlias = Iterable[View[Any]]


class Scene(Handle):
    """Batches, and views of them, from `Server.scene`. It has a tick, which each frame advances."""

    def __init__(self, native: _native.Scene) -> None:
        self._native = native
        # The views whose arrays have an axis for the cameras. That is fixed when a view is made.
        self._stacked: set[int] = set()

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
        background: ArrayLike = ...,
        layers: ArrayLike | None = ...,
        layers_except: ArrayLike | None = ...,
        cameras: ArrayLike | None = ...,
        ids: Literal[False] = ...,
        channels_first: bool = ...,
        encoding: Encoding = ...,
    ) -> View[Pixels]: ...

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        background: ArrayLike = ...,
        layers: ArrayLike | None = ...,
        layers_except: ArrayLike | None = ...,
        cameras: ArrayLike | None = ...,
        ids: Literal[True],
        channels_first: bool = ...,
        encoding: Encoding = ...,
    ) -> View[tuple[Pixels, Ids]]: ...

    @overload
    def view(
        self,
        width: int,
        height: int,
        format: Format = ...,
        *,
        background: ArrayLike = ...,
        layers: ArrayLike | None = ...,
        layers_except: ArrayLike | None = ...,
        cameras: ArrayLike | None = ...,
        ids: bool,
        channels_first: bool = ...,
        encoding: Encoding = ...,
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
        channels_first: bool = False,
        encoding: Encoding = "raw",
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
            ids: Also returns the `id` of the sprite on top at each pixel, or 0 where there is none.
            channels_first: Puts the channels before the rows.
            encoding: With "png", the pixels are a flat array of a file's bytes, cameras stacked from the top.
        """
        size = (width, height)
        native = self._native.view(
            (size, format, background, layers, layers_except, cameras, ids, channels_first, encoding)
        )
        if native.stacked:
            self._stacked.add(native.id)
        return View(native)

    def sprites(
        self,
        sheet: Sheet,
        layer: int = 0,
        *,
        sort: Sort | None = None,
        blend: Blend = "normal",
        origin: ArrayLike = (0, 0),
        visible: bool = True,
    ) -> Sprites:
        """Makes an empty batch.

        Args:
            sheet: Where its frames come from.
            layer: From -512 to 511. Higher layers are on top.
            sort: Sets the order of the whole layer: "none", "y" or "key". Its batches may not disagree.
            blend: "normal", "additive", "multiply" or "screen".
            origin: Added to every position. Rows are float32, so keep it near sprites far from (0, 0).
            visible: Whether the batch is drawn.
        """
        native = require("sheet", sheet, Sheet)._native
        return Sprites(self._native.sprites(native, (layer, sort, blend, origin, visible)))

    def sort_layer(self, layer: int, sort: Sort) -> None:
        """Changes how a layer is ordered, whatever its batches asked for."""
        self._native.sort_layer(layer, sort)

    def reset(self, worlds: ArrayLike, clear: bool = False) -> None:
        """Queues a new start for some worlds: their clocks are 0 after the next tick.

        Args:
            worlds: Their numbers, or a boolean mask with an entry for each world.
            clear: Also removes their rows from every batch.
        """
        chosen = plain("worlds", "world numbers of shape (N,), or a mask", worlds)
        if chosen.dtype == np.bool_:
            shape = (self.worlds or 1,)
            if chosen.shape != shape:
                raise BadValue(f"worlds must have shape {shape} if it is a mask, not {chosen.shape}")
            chosen = np.flatnonzero(chosen)
        self._native.reset(chosen, clear)

    def render(self, views: Views, *, tick: Tick = None) -> Frame:
        """Sends the queued changes, ends the tick and draws the views: `main, map = scene.render([a, b])`.

        Args:
            views: Views of this scene.
            tick: The scene's new tick. By default the first is 0, and each later one is the last plus one.
                "keep" leaves it as it is.
        """
        return self._render(_natives(views), tick, True)

    def borrow(self, views: Views, *, tick: Tick = None) -> AbstractContextManager[Frame, None]:
        """As `render`, with the read-only arrays of `View.borrow`."""
        return Loan(partial(self._render, _natives(views)), tick)

    def step(self, *, tick: Tick = None) -> Frame:
        """Sends the queued changes and ends the tick, drawing nothing."""
        return self._render([], tick, True)

    def submit(self, views: Views = (), *, tick: Tick = None) -> Pending:
        """As `render`, without waiting. Any number of frames can be in flight, and all are drawn in order."""
        return Pending(self._native.submit(_natives(views), tick), self._stacked)

    def offer(self, views: Views = (), *, tick: Tick = None) -> None:
        """Sends a frame that is drawn only if no newer one overtakes it. Its changes are never lost.

        Its pictures, and word of a rejection, come from `latest`.
        """
        self._native.offer(_natives(views), tick)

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
        """Frees the scene, with its views and batches."""
        self._native.free()

    def _render(self, views: builtins.list[_native.View], tick: Tick, copy: bool) -> Frame:
        return Frame(self._native.render(views, tick), self._stacked, copy)

    def __repr__(self) -> str:
        return f"<multiplane.Scene {self.id}>"


def _natives(views: Views) -> list[_native.View]:
    if not isinstance(views, Iterable):
        raise BadType(f"views must be a list of views, not {type(views).__name__}")
    return [require("each of views", view, View)._native for view in views]
