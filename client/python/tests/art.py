"""Art to draw, and what it should look like."""

import struct
import zlib

import numpy as np

# Three opaque 4x4 frames, with no symmetry. Their colours fit even an int8.
TILES = np.random.default_rng(1).integers(1, 128, (4, 12, 4), np.uint8)
TILES[..., 3] = 255
RED = (255, 0, 0)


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


def facing(scene, **settings):
    """A 16x16 view of 3D from the front, with a pixel to a metre and (0, 0, 0) in its middle."""
    view = scene.view(16, 16, "rgb", **settings)
    view.eye((0, 0, 10), height=16)
    return view


def square_at(x, y, width, height):
    """The pixels of such a view that a rectangle about (x, y) covers."""
    rows, columns = np.mgrid[:16, :16] + 0.5
    return (abs(columns - 8 - x) < width / 2) & (abs(8 - rows - y) < height / 2)


def gltf_with_a_clip(uri):
    """A square of side 2 whose clip "Slide" moves it 4 along x in a second, and the buffer at `uri`."""
    arrays = [
        [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0), (1, 1, 0), (-1, 1, 0)],
        [0, 1],
        [(0, 0, 0), (4, 0, 0)],
    ]
    accessors, buffer = [], b""
    for array in map(np.float32, arrays):
        bounds = {
            "min": array.min(axis=0).reshape(-1).tolist(),
            "max": array.max(axis=0).reshape(-1).tolist(),
        }
        layout = {"componentType": 5126, "count": len(array), "type": "VEC3" if array.ndim == 2 else "SCALAR"}
        accessors.append({"bufferView": 0, "byteOffset": len(buffer), **layout, **bounds})
        buffer += array.tobytes()
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "animations": [{"name": "Slide", "samplers": [{"input": 1, "output": 2}], "channels": [channel]}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(buffer)}],
        "buffers": [{"uri": uri, "byteLength": len(buffer)}],
    }
    return document, buffer
