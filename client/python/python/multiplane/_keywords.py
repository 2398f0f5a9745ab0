"""The columns and the settings of each kind of batch, as types. The batch's own class says what they mean."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from ._effect import Effect
from ._emitter import Emitter
from ._font import Font
from ._material import Material
from ._mesh import Mesh
from ._sheet import Sheet
from ._types import Align, Blend, Cap, Column, Sort, Tiling


class SharedColumns(TypedDict, total=False):
    tint: Column
    visible: Column
    id: Column
    world: Column
    teleport: Column
    parent: Column


class Columns(SharedColumns, total=False):
    position: Column
    z: Column
    rotation: Column
    scale: Column
    key: Column
    layer: Column
    group: Column


class Played(TypedDict, total=False):
    clip: Column | Sequence[str | int | None]
    start: Column


class Oriented(TypedDict, total=False):
    orientation: Column
    yaw: Column


class SpriteColumns(Columns, Played, total=False):
    frame: Column
    flip: Column


class NodeColumns(Columns, Oriented, total=False):
    opacity: Column
    effect: Column | Effect | Sequence[Effect | int | None]
    crop: Column
    crop_at: Column


class Stroked(Columns, total=False):
    stroke: Column
    width: Column


class Dashed(Stroked, total=False):
    dash: Column


class Boxed(Stroked, total=False):
    size: Column
    anchor: Column
    fill: Column


class CircleColumns(Dashed, total=False):
    radius: Column
    fill: Column


class RectangleColumns(Boxed, Dashed, total=False):
    radius: Column


class LineColumns(Dashed, total=False):
    to: Column


class ArrowColumns(LineColumns, total=False):
    size: Column


class PolylineColumns(Dashed, total=False):
    points: Column | Sequence[ArrayLike]


class PolygonColumns(PolylineColumns, total=False):
    fill: Column


class BarColumns(Boxed, total=False):
    radius: Column
    value: Column
    back: Column


class TextColumns(Boxed, total=False):
    text: str | Iterable[str] | None
    wrap: Column
    align: Align | Column


class HeatmapColumns(Columns, total=False):
    values: Column | Sequence[ArrayLike]
    size: Column
    anchor: Column
    range: Column


class LightColumns(Columns, total=False):
    radius: Column
    intensity: Column
    cone: Column
    elevation: Column


class EmitterColumns(Columns, total=False):
    seed: Column
    start: Column
    stop: Column
    velocity: Column
    frame: Column


class MeshColumns(SharedColumns, Played, Oriented, total=False):
    scale: Column


class SunColumns(SharedColumns, total=False):
    intensity: Column


class LampColumns(SunColumns, total=False):
    direction: Column
    radius: Column
    cone: Column


class SpatialOptions(TypedDict, total=False):
    origin_3d: ArrayLike | None
    visible: bool | None
    all_worlds: bool | None


class SunOptions(SpatialOptions, total=False):
    shadows: bool | None


class MeshOptions(SunOptions, total=False):
    group: int | None


class MeshSettings(MeshOptions, total=False):
    layer: int | None
    mesh: Mesh | None
    material: Material | Literal[False] | None


class Options(SpatialOptions, total=False):
    """All that 2D batches share but the layer, which the calls that make them take by position too."""

    group: int | None
    sort: Sort | None
    blend: Blend | None
    origin: ArrayLike | None
    plane: bool | None
    shift: ArrayLike | None


class Sized(Options, total=False):
    pixel_size: bool | None


class Outlined(Sized, total=False):
    pixel_stroke: bool | None


class Colored(Sized, total=False):
    colors: ArrayLike | None
    steps: bool | None


class ShapeOptions(Outlined, total=False):
    cap: Cap | None


class BarOptions(Outlined, Colored, total=False):
    pass


class TextOptions(Outlined, total=False):
    fonts: Font | Sequence[Font] | None


class HeatmapOptions(Colored, total=False):
    tiling: Tiling | None


class Settings(Options, total=False):
    layer: int | None


class SpriteSettings(Settings, total=False):
    sheet: Sheet | None


class ShapeSettings(Settings, ShapeOptions, total=False):
    pass


class BarSettings(Settings, BarOptions, total=False):
    pass


class TextSettings(Settings, TextOptions, total=False):
    pass


class HeatmapSettings(Settings, HeatmapOptions, total=False):
    pass


class LightSettings(Settings, Sized, total=False):
    pass


class EmitterSettings(SpriteSettings, Colored, total=False):
    emitter: Emitter | None
