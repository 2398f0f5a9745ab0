"""What the rows of a batch of meshes show."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from . import _native
from ._errors import BadType, BadValue
from ._files import existing
from ._handle import Handle, given, require
from ._types import FilePath, SolidKind, Topology

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._reports import MeshInfo


@dataclass(frozen=True)
class Solid:
    """A built-in shape, centred on (0, 0, 0), for `Mesh.replace`. `Server.box` and its like make them too.

    Attributes:
        kind: "box", "sphere", "cylinder", "capsule" or "plane".
        size: Its extent along x, y and z, or one number for all. The default is 1, for a capsule (1, 2, 1).
        segments: Sides round the y axis, unless it is a box or a plane. The default is 32.
    """

    kind: SolidKind
    size: ArrayLike | None = None
    segments: int | None = None


class Message(Protocol):
    """What protobuf generates."""

    def SerializeToString(self) -> bytes: ...


MeshSource: TypeAlias = FilePath | bytes | bytearray | memoryview | Solid | ArrayLike | Message


class MeshOptions(TypedDict, total=False):
    normals: ArrayLike | None
    uvs: ArrayLike | None
    second_uvs: ArrayLike | None
    tangents: ArrayLike | None
    colors: ArrayLike | None
    topology: Topology | None
    once: str | Iterable[str] | None
    brightness: float | None


class Mesh(Handle):
    """A shape or a model for `Scene.meshes`, from `Server.mesh`."""

    def __init__(self, native: _native.Mesh) -> None:
        self._native = native

    @property
    def id(self) -> int:
        """Its key in `Listing.meshes`."""
        return self._native.id

    @property
    def info(self) -> MeshInfo:
        """Its box, its counts and its clips."""
        return self._native.info

    def clip(self, name: str) -> int:
        """The number of the clip with this name, for the `clip` column."""
        number = self._native.clip(require("name", name, str))
        if number is None:
            raise BadValue(f"the mesh has no clip named {name!r}: its clips are {self.info.clips}")
        return number

    def replace(
        self, source: MeshSource, indices: ArrayLike | None = None, **options: Unpack[MeshOptions]
    ) -> None:
        """Changes the mesh under all rows that show it. Those scenes' queued changes go with it.

        The arguments are those of `Server.mesh`, and nothing of the old mesh is kept.
        """
        self._native.replace(mesh_settings(source, indices, options))

    def free(self) -> None:
        """Frees the mesh, which no batch may still use. Queued changes go with it, as in `replace`."""
        self._native.free()

    def __repr__(self) -> str:
        return f"<multiplane.Mesh {self.id}>"


def mesh_settings(source: Any, indices: object, options: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments as the native module takes them, with the source named by its kind."""
    settings = given("meshes", options, MeshOptions)
    once = settings.pop("once", ())
    once = [once] if isinstance(once, str) or not isinstance(once, Iterable) else once
    names = [require("each of once", name, str) for name in once]
    shared = {"once": names, "brightness": settings.pop("brightness", None)}
    if indices is not None:
        settings["indices"] = indices

    named: dict[str, object]
    if isinstance(source, str | os.PathLike):
        named = {"path": existing("source", source)}
    elif isinstance(source, bytes | bytearray) or (isinstance(source, memoryview) and source.ndim == 1):
        named = {"file": bytes(source)}
    elif isinstance(source, Solid):
        named = {"solid": vars(source)}
    elif getattr(getattr(source, "DESCRIPTOR", None), "full_name", None) == "multiplane.v1.Model":
        named = {"model": source.SerializeToString()}
    else:
        return {**settings, **shared, "positions": source}
    for name in settings:
        raise BadType(f"{name} must go with an array of positions, not a {type(source).__name__}")
    return named | shared
