"""Names for the types of arguments and results."""

import os
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Pixels: TypeAlias = NDArray[np.uint8]
Ids: TypeAlias = NDArray[np.uint32]
Depths: TypeAlias = NDArray[np.float32]
Point: TypeAlias = tuple[float, float]
Point3: TypeAlias = tuple[float, float, float]
Rect: TypeAlias = tuple[float, float, float, float]
Color: TypeAlias = tuple[int, int, int, int]

Column: TypeAlias = ArrayLike | None
Count: TypeAlias = int | None
Repeat: TypeAlias = bool | Literal["x", "y"] | tuple[bool, bool]
FilePath: TypeAlias = str | os.PathLike[str]
Tick: TypeAlias = int | np.integer | Literal["keep"] | None

Align: TypeAlias = Literal["left", "center", "right", "justify"]
Alpha: TypeAlias = Literal["opaque", "mask", "blend"]
Backend: TypeAlias = Literal["auto", "cpu", "gpu"]
Blend: TypeAlias = Literal["normal", "additive", "multiply", "screen"]
Cap: TypeAlias = Literal["butt", "round", "square"]
Culling: TypeAlias = Literal["auto", "bvh", "scan", "off"]
Encoding: TypeAlias = Literal["raw", "png"]
Filter: TypeAlias = Literal["nearest", "linear"]
Format: TypeAlias = Literal["rgba", "rgb", "gray", "grey"]
Order: TypeAlias = Literal["right-down", "right-up", "left-down", "left-up"]
Orientation: TypeAlias = Literal["orthogonal", "isometric", "staggered", "hexagonal"]
Play: TypeAlias = Literal["loop", "once", "ping-pong"]
Preset: TypeAlias = Literal["background", "midground", "foreground"]
SolidKind: TypeAlias = Literal["box", "sphere", "cylinder", "capsule", "plane"]
Sort: TypeAlias = Literal["none", "y", "key", "depth", "distance", "any"]
Stagger: TypeAlias = Literal["odd-rows", "even-rows", "odd-columns", "even-columns"]
Tiling: TypeAlias = Literal["square", "smooth", "hex-rows", "hex-columns"]
Topology: TypeAlias = Literal["triangles", "lines", "points"]
Transport: TypeAlias = Literal["auto", "ring", "grpc"]
Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
