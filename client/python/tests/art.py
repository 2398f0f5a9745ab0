"""Art to draw, and what it should look like."""

import struct
import zlib

import numpy as np

# Three opaque 4x4 frames, with no symmetry. Their colours fit even an int8.
TILES = np.random.default_rng(1).integers(1, 128, (4, 12, 4), np.uint8)
TILES[..., 3] = 255


def tile(frame):
    return TILES[:, 4 * frame : 4 * frame + 4]


def painted(*sprites, size=(16, 12)):
    """A black view with each (x, y, texels) centred at its place, the last on top."""
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    pixels[..., 3] = 255
    for x, y, texels in sprites:
        height, width = texels.shape[:2]
        pixels[y - height // 2 : y + height // 2, x - width // 2 : x + width // 2] = texels
    return pixels


def decoded(server, file):
    """A PNG's pixels as RGBA, as the daemon's own decoder sees them."""
    width, height = struct.unpack(">II", file[16:24])
    assert zlib.crc32(file[12:29]) == int.from_bytes(file[29:33], "big")
    scene = server.scene()
    scene.sprites(server.sheet(file, pivot=(0, 0))).set(xy=(0, 0))
    return scene.view(width, height, background=(0, 0, 0, 0)).render()


def tiled(tiles, x=0, y=0):
    """The arguments of `painted` for a grid of frames whose top left corner is at (x, y)."""
    cells = np.ndenumerate(np.array(tiles))
    return [
        (x + 4 * column + 2, y + 4 * row + 2, tile(frame)) for (row, column), frame in cells if frame >= 0
    ]
