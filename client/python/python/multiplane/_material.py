"""What the surfaces of meshes look like."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from . import _native
from ._handle import Handle, given
from ._sheet import readable
from ._types import Alpha, FilePath, Filter, Wrap

if TYPE_CHECKING:
    from typing_extensions import Unpack

Image: TypeAlias = ArrayLike | FilePath | bytes | bytearray


@dataclass(frozen=True)
class Texture:
    """An image for a material's map, and how it lies on a surface.

    Attributes:
        image: An array of shape (H, W, 4), (H, W, 3) or (H, W), from 0 to 255 with straight alpha, or the
            path or the bytes of a PNG, JPEG, WebP, BMP or GIF file.
        filter: "linear" or "nearest". Either way, smaller copies are used at a distance.
        wrap: "repeat", "clamp" or "mirror", or a pair of those for u and v.
        scale: Multiplies the texture coordinates, so that the image repeats this often. A number or a pair.
        rotation: Then turns them, in radians.
        offset: Is then added to them.
        second_uvs: Lays it by the mesh's second texture coordinates.
    """

    image: Image
    _: KW_ONLY
    filter: Filter = "linear"
    wrap: Wrap | tuple[Wrap, Wrap] = "repeat"
    scale: ArrayLike = 1
    rotation: float = 0
    offset: ArrayLike = (0, 0)
    second_uvs: bool = False


class MaterialOptions(TypedDict, total=False):
    metallic: float | None
    roughness: float | None
    emissive: ArrayLike | None
    emissive_strength: float | None
    unlit: bool | None
    alpha: Alpha | None
    cutoff: float | None
    double_sided: bool | None
    color_map: Texture | Image | None
    metallic_roughness_map: Texture | Image | None
    normal_map: Texture | Image | None
    normal_scale: float | None
    occlusion_map: Texture | Image | None
    occlusion_strength: float | None
    emissive_map: Texture | Image | None


class Material(Handle):
    """glTF's metallic-roughness material, for `Scene.meshes`, from `Server.material`.

    Each map is a `Texture`, or just its image, and multiplies the number that goes with it.

    Settings:
        color: RGBA or RGB, from 0 to 255. The default is white. A row's tint multiplies it.
        metallic: From 0, the default, to 1.
        roughness: From 0 to 1. The default is 0.5.
        emissive: The RGB of the light that it gives off, which lights nothing else. The default is black,
            or with `emissive_map` or `emissive_strength` white.
        emissive_strength: Multiplies that.
        unlit: Shows its colour as it is, whatever the lights and the exposure.
        alpha: "opaque" ignores its alpha, "mask" leaves out what is under `cutoff`, and "blend" shows what is
            behind. The default is "mask" with a `cutoff`, "blend" if `color` is not opaque, or else "opaque".
        cutoff: From 0 to 1. The default is 0.5.
        double_sided: Shows the backs of triangles too.
        color_map: sRGB, with the alpha.
        metallic_roughness_map: Green is roughness, and blue is metallic. With it, both numbers default to 1.
        normal_map: Red is along u and green is against v, as in glTF and OpenGL.
        normal_scale: How far that bends the surface. The default is 1.
        occlusion_map: Its red darkens the ambient light.
        occlusion_strength: By how much. The default is 1.
        emissive_map: sRGB.
    """

    def __init__(self, native: _native.Material) -> None:
        self._native = native

    @property
    def id(self) -> int:
        """Its number in `Listing.materials`."""
        return self._native.id

    def replace(self, color: ArrayLike | None = None, **settings: Unpack[MaterialOptions]) -> None:
        """Changes the material under all batches that use it. Nothing of the old one is kept."""
        self._native.replace(material_settings(color, settings))

    def free(self) -> None:
        """Frees the material, which no batch may still use. The queued changes of their scenes go with it."""
        self._native.free()

    def __repr__(self) -> str:
        return f"<multiplane.Material {self.id}>"


def material_settings(color: object, options: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments as the native module takes them."""
    settings = given("materials", options, MaterialOptions)
    for name, value in settings.items():
        if name.endswith("_map"):
            texture = value if isinstance(value, Texture) else Texture(value)
            settings[name] = vars(texture) | {"image": readable(name, texture.image)}
    return {**settings, "color": color}
