"""What is done to a layer or a subtree that is drawn as one image."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._errors import BadValue
from ._handle import Handle, require
from ._sheet import Sheet
from ._types import Blend


@dataclass(frozen=True)
class Mask:
    """An image keeps as much of each pixel as its mask has alpha there: a rectangle, a frame or a layer.

    Attributes:
        rect: (x, y, width, height), or (worlds, 4), in the units of the layer or the node.
        sheet: A frame of this is the mask. It is stretched over `rect`, or else placed as a sprite at (0, 0).
        frame: That frame, by number or name.
        layer: What this layer draws is the mask, and it is not otherwise drawn.
        parent: The id of a node that the rectangle or the frame hangs from.
        invert: Keeps what is outside instead.
    """

    rect: ArrayLike | None = None
    _: KW_ONLY
    sheet: Sheet | None = None
    frame: int | str = 0
    layer: int | None = None
    parent: int = 0
    invert: bool = False


Masking: TypeAlias = Mask | ArrayLike | Literal[False] | None


class Effect(Handle):
    """An effect for the `effect` column of nodes, from `Scene.effect`."""

    def __init__(self, scene: _native.Scene, id: int) -> None:
        self._scene = scene
        self._id = id

    @property
    def id(self) -> int:
        """What stands for it in an array, and its key in `Listing.effects`."""
        return self._id

    def configure(
        self,
        *,
        opacity: ArrayLike | None = None,
        blend: Blend | None = None,
        blur: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        mask: Masking = None,
    ) -> None:
        """Changes the settings given, at once. They are those of `Scene.layer`."""
        self._scene.effect(self._id, with_mask(locals()))

    def free(self) -> None:
        """Frees the effect, which no node may still name. The scene's queued changes go with it."""
        self._scene.clear_effect(self._id)

    def __repr__(self) -> str:
        return f"<multiplane.Effect {self.id}>"


def with_mask(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with their mask as the native module takes it."""
    mask = settings["mask"]
    if mask is None or mask is False:
        return {**settings, "mask": None if mask is None else {}}
    mask = mask if isinstance(mask, Mask) else Mask(mask)
    if (mask.rect is None and mask.sheet is None) == (mask.layer is None):
        raise BadValue("mask must have either a layer, or a rect or a sheet")
    sheet = None if mask.sheet is None else require("sheet", mask.sheet, Sheet)._native
    return {**settings, "mask": vars(mask) | {"sheet": sheet}}
