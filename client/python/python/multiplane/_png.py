"""Showing a view's pictures as one PNG."""

import math
import struct
import zlib

import numpy as np

from . import _native
from ._types import Pixels

GAP = 2
COLOR_TYPES = {1: 0, 3: 2, 4: 6}


def png(image: _native.Image, most: int | None = None) -> bytes:
    """The file of an image. Several pictures, or the first `most` of them, make a grid."""
    picture = image.picture(True, False)
    pictures: Pixels = picture[0] if isinstance(picture, tuple) else picture
    if pictures.ndim == 1:
        return pictures.tobytes()
    if image.channels_first:
        pictures = pictures.transpose(0, 2, 3, 1)
    return _encode(pictures[0] if len(pictures) == 1 else _grid(pictures[:most]))


def _grid(pictures: Pixels) -> Pixels:
    """Left to right and then down, with transparent gaps."""
    count, height, width, channels = pictures.shape
    columns = math.isqrt(count - 1) + 1
    rows = -(-count // columns)
    grid = np.zeros((rows * (height + GAP) - GAP, columns * (width + GAP) - GAP, 4), np.uint8)
    for at, picture in enumerate(pictures):
        top, left = at // columns * (height + GAP), at % columns * (width + GAP)
        cell = grid[top : top + height, left : left + width]
        cell[..., 3] = 255
        cell[..., : max(channels, 3)] = picture
    return grid


def _encode(pixels: Pixels) -> bytes:
    height, width, channels = pixels.shape
    # Each row starts with its filter, and 0 is none.
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    header = struct.pack(">IIBBBBB", width, height, 8, COLOR_TYPES[channels], 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes(), 3), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
