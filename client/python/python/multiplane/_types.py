"""Names for the types of arguments and results."""

import os
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
Ids: TypeAlias = NDArray[np.uint32]

FilePath: TypeAlias = str | os.PathLike[str]
Tick: TypeAlias = int | np.integer | Literal["keep"] | None

Backend: TypeAlias = Literal["auto", "cpu", "gpu"]
Blend: TypeAlias = Literal["normal", "additive", "multiply", "screen"]
Encoding: TypeAlias = Literal["raw", "png"]
Filter: TypeAlias = Literal["nearest", "linear"]
Format: TypeAlias = Literal["rgba", "rgb", "gray", "grey"]
Sort: TypeAlias = Literal["none", "y", "key"]
Transport: TypeAlias = Literal["auto", "ring", "grpc"]
