"""Layers, their effects and their cameras."""

from collections.abc import Iterator
from typing import Literal

from numpy.typing import ArrayLike

from . import _native
from ._effect import Effect, Masking, with_mask
from ._eye import Eye
from ._handle import require
from ._types import Blend, Sort


class Layers:
    """The calls of a `Scene` that set up its layers. Each is a transaction of its own, and raises at once."""

    _native: _native.Scene
    _effect_ids: Iterator[int]

    def layer(
        self,
        layer: int,
        *,
        sort: Sort | None = None,
        focus: ArrayLike | Literal[False] | None = None,
        screen: bool | None = None,
        anchor: ArrayLike | None = None,
        visible: bool | None = None,
        inside: int | Literal[False] | None = None,
        opacity: ArrayLike | None = None,
        blend: Blend | None = None,
        blur: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        mask: Masking = None,
        ambient: ArrayLike | None = None,
    ) -> None:
        """Changes the settings given of a layer, at once.

        Those from `opacity` on give it an *effect*: it is drawn as one image, which is blurred, goes through
        the matrix, is masked, and is then blended. Their numbers may have a first axis for the worlds.

        Args:
            layer: From -512 to 511.
            sort: Its order, whatever its batches asked for: "none", "y", "key", "depth", "distance", or "any"
                if it does not matter. In an isometric scene a layer starts sorted by depth.
            focus: The point that "distance" measures from. False is the camera's centre again.
            screen: Fixes it to the screen, for a HUD. Its units are the view's pixels, with y down.
            anchor: Where (0, 0) of a screen layer is, as a fraction of the view from its top left.
            visible: Whether it is drawn, with the layers inside it.
            inside: Another layer, whose effect it then gets and at whose place it is drawn. False takes it
                out again.
            opacity: From 0 to 1.
            blend: "normal", "additive", "multiply" or "screen".
            blur: The standard deviation of a Gaussian blur, in the view's pixels.
            matrix: (4, 5): for each of red, green, blue and alpha, from 0 to 1, the factors of those four
                and an offset. `multiplane.matrices` makes the usual ones.
            mask: A `Mask`, or a rectangle (x, y, width, height). False removes it.
            ambient: RGB from 0 to 255, which makes it a light layer: it starts as this colour, its
                `Scene.lights` add to that, and it multiplies what is below.
        """
        self._native.layer(with_mask(locals()))

    def sort_layer(self, layer: int, sort: Sort) -> None:
        """Short for `layer(layer, sort=sort)`."""
        self.layer(layer, sort=sort)

    def clear_layer_effect(self, layer: int) -> None:
        """Takes away a layer's effect, so that it is drawn directly again."""
        self._native.clear_layer_effect(layer)

    def layer_camera(
        self,
        layer: int,
        shows: ArrayLike | None = None,
        viewport: ArrayLike | None = None,
        *,
        center: ArrayLike | None = None,
        zoom: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        parent: int | None = None,
        level: bool | None = None,
        flip: int | None = None,
        background: ArrayLike | None = None,
        eye: Eye | None = None,
        screen: bool | None = None,
        anchor: ArrayLike | None = None,
    ) -> None:
        """Makes a layer show others through a camera of its own, or changes the settings given, at once.

        `center`, `zoom` and `rotation` may have a first axis for the worlds.

        Args:
            layer: From -512 to 511. Its own content is drawn over the picture.
            shows: The layers to show. A new camera needs some.
            viewport: Where the picture goes, as (x, y, width, height) in the layer's units. A new camera
                needs it.
            center: The point in the middle of the picture. It starts as (0, 0).
            zoom: Units of the viewport to a unit of the plane.
            rotation: Radians. The camera turns clockwise.
            parent: The id of a node that the camera hangs from, or 0. `center` is then in that node's units.
            level: Keeps the camera from turning with that node.
            flip: 1 mirrors the picture left and right, 2 top and bottom, and 3 both.
            background: RGBA or RGB, from 0 to 255. It starts clear.
            eye: What it sees 3D with, in a view as large as the viewport. It starts with the view's own.
            screen: As for `layer`. A minimap or a split screen is on the screen, and a mirror is not.
            anchor: As for `layer`.
        """
        self._native.layer_camera(dict(locals(), eye=None if eye is None else vars(require("eye", eye, Eye))))

    def clear_layer_camera(self, layer: int) -> None:
        """Takes away a layer's camera."""
        self._native.clear_layer_camera(layer)

    def effect(
        self,
        *,
        opacity: ArrayLike | None = None,
        blend: Blend | None = None,
        blur: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        mask: Masking = None,
    ) -> Effect:
        """Makes an effect for the `effect` column of nodes. The settings are those of `layer`."""
        effect = Effect(self._native, next(self._effect_ids))
        effect.configure(opacity=opacity, blend=blend, blur=blur, matrix=matrix, mask=mask)
        return effect

    def group(self, group: int, layer: int | None) -> None:
        """Says which layer a group stands for in this scene, so that code can be shared between scenes.

        Args:
            group: Any number from 1 up, such as a member of an `IntEnum`.
            layer: None unbinds the group, which nothing may still name. Queued changes go with that.
        """
        self._native.group(locals())
