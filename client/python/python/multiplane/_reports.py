"""What the daemon says of itself and of a scene. The native module fills in the fields."""

import math
from dataclasses import dataclass, field

from ._emitter import Emitter
from ._eye import Eye
from ._types import (
    Backend,
    Blend,
    Cap,
    Color,
    Culling,
    Encoding,
    Filter,
    Format,
    Orientation,
    Point,
    Point3,
    Rect,
    Sort,
    Tiling,
)

FIRST_EYE = Eye((0, 0, 5), (0, 0, 0), up=(0, 1, 0), fov=math.pi / 3, near=0.1, far=math.inf, parent=0)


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
class MeshInfo:
    """What a mesh holds.

    Attributes:
        least: One corner of the box round its vertices, with no clip playing.
        most: The other.
        vertices: In all of its parts.
        triangles: In all of its parts.
        parts: Each has one material, and is drawn by itself.
        lights: Those that each row brings along.
        clips: The name of each.
        durations: The seconds of each.
        clip_least: For each, one corner of a box, not the smallest, that holds the mesh all through it.
        clip_most: The other.
        ignored: What its file uses that is optional and is not drawn, such as an extension.
    """

    least: Point3
    most: Point3
    vertices: int
    triangles: int
    parts: int
    lights: int
    clips: list[str]
    durations: list[float]
    clip_least: list[Point3]
    clip_most: list[Point3]
    ignored: list[str]


@dataclass(frozen=True)
class SpaceStats:
    """What a frame's 3D cost the daemon, summed over its cameras.

    Attributes:
        objects: Meshes and lamps in the scene.
        moved: Those whose boxes were worked out again.
        tested: Boxes that were tested, for views and for shadows. The tree's own count too.
        visible: Rows of meshes in view.
        lights: Lights that reach into view.
        drawn: Parts of meshes that were drawn.
        casters: Parts that were drawn into shadow maps.
        draws: The draw calls that both took.
        triangles: The triangles that both took.
        update_ns: The part of `Stats.cull_ns` spent on keeping the boxes and the tree up to date.
        search_ns: The part spent on searching them.
        raster_ns: The part of `Stats.composite_ns` in which the adapter drew meshes.
        culling: "bvh" or "scan", whichever was used.
    """

    objects: int
    moved: int
    tested: int
    visible: int
    lights: int
    drawn: int
    casters: int
    draws: int
    triangles: int
    update_ns: int
    search_ns: int
    raster_ns: int
    culling: Culling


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
    """A view's settings, as `Scene.view` takes them, and its first camera and that one's eye."""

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
    depth: bool = False
    samples: int = 4
    eye: Eye = FIRST_EYE


@dataclass(frozen=True)
class StyleInfo:
    """The settings of a batch that only some kinds have. `fonts` has their ids."""

    pixel_size: bool = False
    pixel_stroke: bool = False
    cap: Cap = "butt"
    colors: str | tuple[Color, ...] | None = None
    steps: bool = False
    tiling: Tiling = "square"
    fonts: tuple[int, ...] = ()
    emitter: Emitter | None = None


@dataclass(frozen=True)
class BatchInfo:
    """A batch's number of rows, the id of its sheet, and its settings. `sort` is its layer's order.

    `kind` is the name of the call that makes such a batch, such as "circles". `group` is None if it names
    `layer`, and 0 if it names neither, so that its rows inherit theirs. `mesh` and `material` are ids too.
    """

    rows: int
    sheet: int | None
    layer: int
    sort: Sort
    blend: Blend
    origin: tuple[float, float]
    visible: bool
    plane: bool
    shift: Point
    all_worlds: bool
    kind: str = "sprites"
    group: int | None = None
    style: StyleInfo = StyleInfo()
    mesh: int | None = None
    material: int | None = None
    shadows: bool = True
    origin_3d: Point3 = (0, 0, 0)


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
    parent: int = 0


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
    parent: int = 0


@dataclass(frozen=True)
class MaskInfo:
    """A `Mask`, with the id of its sheet. `rect` is a list, as in `EffectInfo`."""

    rect: list[Rect]
    sheet: int | None
    frame: int
    layer: int | None
    parent: int
    invert: bool


@dataclass(frozen=True)
class EffectInfo:
    """An effect. Each list has one value for all worlds, or one for each, or none for the default."""

    opacity: list[float]
    blend: Blend
    blur: list[float]
    matrix: list[list[list[float]]]
    mask: MaskInfo | None
    ambient: list[tuple[int, int, int]]


@dataclass(frozen=True)
class LayerCameraInfo:
    """A layer's camera. `center`, `zoom` and `rotation` are lists, as in `EffectInfo`."""

    shows: list[int]
    viewport: Rect
    center: list[Point]
    zoom: list[float]
    rotation: list[float]
    parent: int
    level: bool
    flip: int
    background: Color
    eye: Eye | None = None


@dataclass(frozen=True)
class LightingInfo:
    """The settings of `Scene.lighting`. The first four are lists, as in `EffectInfo`."""

    sky: list[tuple[int, int, int]] = field(default_factory=list)
    ground: list[tuple[int, int, int]] = field(default_factory=list)
    ambient: list[float] = field(default_factory=list)
    exposure: list[float] = field(default_factory=list)
    shadow_size: int = 0
    cascades: int = 0
    shadow_distance: float = math.inf


@dataclass(frozen=True)
class Listing:
    """What a session and one of its scenes hold, by the `id` of each handle.

    `layers` has the order of each layer that has been set, and `screen_layers` the anchor of each that is
    fixed to the screen. `inside`, `focus`, `layer_effects` and `layer_cameras` are by layer too, and `groups`
    has the layer of each group.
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
    hidden_layers: list[int] = field(default_factory=list)
    inside: dict[int, int] = field(default_factory=dict)
    focus: dict[int, Point] = field(default_factory=dict)
    groups: dict[int, int] = field(default_factory=dict)
    effects: dict[int, EffectInfo] = field(default_factory=dict)
    layer_effects: dict[int, EffectInfo] = field(default_factory=dict)
    layer_cameras: dict[int, LayerCameraInfo] = field(default_factory=dict)
    fonts: list[int] = field(default_factory=list)
    meshes: dict[int, MeshInfo] = field(default_factory=dict)
    materials: list[int] = field(default_factory=list)
    lighting: LightingInfo = field(default_factory=LightingInfo)
    culling: Culling = "auto"
