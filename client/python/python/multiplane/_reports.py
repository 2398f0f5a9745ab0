"""What the daemon says of itself and of a scene. The native module fills the fields in order."""

from dataclasses import dataclass

from ._types import Backend, Blend, Color, Encoding, Filter, Format, Orientation, Point, Sort


@dataclass(frozen=True)
class Info:
    """A daemon's version, what it draws with, and its limits by name.

    `hardware` is whether `adapter` is a real GPU. It is False for software Vulkan.
    """

    version: str
    backend: Backend
    adapter: str
    hardware: bool
    limits: dict[str, int]


@dataclass(frozen=True)
class SheetInfo:
    """A sheet's size in texels, its number of frames, their names if they were listed, and its clips."""

    width: int
    height: int
    frames: int
    filter: Filter
    names: list[str]
    clips: list[str]


@dataclass(frozen=True)
class CameraInfo:
    """A camera's settings."""

    center: tuple[float, float]
    zoom: float
    rotation: float
    snap: bool
    zoom_y: float


@dataclass(frozen=True)
class ViewInfo:
    """A view's settings, as `Scene.view` takes them, and its first camera."""

    width: int
    height: int
    format: Format
    background: tuple[int, int, int, int]
    layers: list[int] | None
    layers_except: list[int]
    cameras: list[int]
    ids: bool
    channels_first: bool
    encoding: Encoding
    camera: CameraInfo
    supersample: Point


@dataclass(frozen=True)
class BatchInfo:
    """A batch's number of rows, the id of its sheet, and its settings. `sort` is its layer's order."""

    rows: int
    sheet: int
    layer: int
    sort: Sort
    blend: Blend
    origin: tuple[float, float]
    visible: bool
    plane: bool
    shift: Point
    all_worlds: bool


@dataclass(frozen=True)
class TilemapInfo:
    """The id of a tilemap's sheet, and its settings."""

    sheet: int
    layer: int
    orientation: Orientation
    cell: Point
    origin: Point
    scale: float
    blend: Blend
    tint: Color
    visible: bool
    per_world: bool
    plane: bool
    tile_id: int
    shift: Point


@dataclass(frozen=True)
class ParallaxInfo:
    """The id of a parallax layer's source, its settings, and its scroll in world 0.

    `layer` and `size` are None where they are left to the source.
    """

    source: int
    layer: int | None
    factor: Point
    center: Point
    offset: Point
    size: Point | None
    repeat: tuple[bool, bool]
    scroll: Point
    tint: Color
    enabled: bool
    uv: Point


@dataclass(frozen=True)
class Listing:
    """What a session and one of its scenes hold, by the `id` of each handle.

    `layers` has the order of each layer that has been set, and `screen_layers` the anchor of each that is
    fixed to the screen.
    """

    scenes: list[int]
    sheets: dict[int, SheetInfo]
    views: dict[int, ViewInfo]
    batches: dict[int, BatchInfo]
    layers: dict[int, Sort]
    y_up: bool
    worlds: int
    screen_layers: dict[int, Point]
    tilemaps: dict[int, TilemapInfo]
    parallaxes: dict[int, ParallaxInfo]
    isometric: tuple[float, float, float] | None
    tick_rate: float
    interpolate: bool
