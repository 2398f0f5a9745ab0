"""Making meshes and materials."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import plain
from ._material import Material, MaterialOptions, material_settings
from ._mesh import Mesh, MeshOptions, MeshSource, Solid, mesh_settings

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Models:
    """The calls of a `Server` that make meshes and materials, for all of its scenes. Each raises at once.

    3D follows glTF: it is right-handed, with y up, in metres.
    """

    _native: _native.Server

    def mesh(
        self, source: MeshSource, indices: ArrayLike | None = None, **options: Unpack[MeshOptions]
    ) -> Mesh:
        """Makes a mesh from a glTF file or from arrays.

        Args:
            source: The path of a glTF or GLB file, which is sent with the buffers and images that it names;
                the bytes of one that names none; the positions of vertices, of shape (V, 3); a `Solid`; or
                a `multiplane.v1.Model` from stubs that protobuf has generated.
            indices: With positions, triangles of shape (T, 3), whose fronts are counter-clockwise, or lines
                of shape (L, 2). Without them the vertices are taken in order.
            **options: These three, and then values for each vertex:
                once: The names of the clips that stop at their end. The others repeat.
                brightness: Multiplies the intensity of a model's own lights. With 0 it has none.
                topology: "triangles", "lines" or "points". Lines and points are one pixel wide.
                normals: (V, 3). Without them each triangle is flat, and lines and points are unlit.
                uvs, second_uvs: (V, 2), where (0, 0) is a texture's top left corner.
                tangents: (V, 4), as in glTF. Without them a normal map follows its texture coordinates.
                colors: (V, 4) RGBA or (V, 3) RGB, from 0 to 255, which multiply the material's colour.
        """
        return Mesh(self._native.mesh(mesh_settings(source, indices, options)))

    def box(self, size: ArrayLike = 1) -> Mesh:
        """Makes a box about (0, 0, 0). `size` is its extent along x, y and z, or one number for all."""
        return self.mesh(Solid("box", size))

    def sphere(self, size: ArrayLike = 1, segments: int = 32) -> Mesh:
        """Makes a sphere, with a `size` as for `box` and `segments` sides round the y axis."""
        return self.mesh(Solid("sphere", size, segments))

    def cylinder(self, size: ArrayLike = 1, segments: int = 32) -> Mesh:
        """Makes a cylinder along y. See `sphere`."""
        return self.mesh(Solid("cylinder", size, segments))

    def capsule(self, size: ArrayLike = (1, 2, 1), segments: int = 32) -> Mesh:
        """Makes a capsule along y, which must be at least as high as it is wide. See `sphere`."""
        return self.mesh(Solid("capsule", size, segments))

    def plane(self, size: ArrayLike = 1) -> Mesh:
        """Makes a rectangle that faces up, with a `size` of (x, z) or one number for both."""
        sides = plain("size", "(x, z), or one number for both", size)
        return self.mesh(Solid("plane", np.insert(sides, 1, 1) if sides.shape == (2,) else sides))

    def material(self, color: ArrayLike | None = None, **settings: Unpack[MaterialOptions]) -> Material:
        """Makes a material. `Material` lists the settings."""
        return Material(self._native.material(material_settings(color, settings)))
