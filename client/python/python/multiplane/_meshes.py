"""Batches of meshes, and of the lamps and suns that light them."""

# Each kind narrows the keywords that `Batch` takes to its own.
# mypy: disable-error-code="override, assignment"

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _keywords as k
from . import _native
from ._batch import Batch
from ._handle import require
from ._material import Material
from ._mesh import Mesh
from ._sheet import Sheet
from ._sprites import Clipped
from ._types import Column, Count

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Spatial(Batch):
    """A `Batch` that is 3D.

    Of the columns that `Batch` lists, it has `position`, `tint`, `visible`, `id`, `world`, `teleport` and
    `parent`. Of its settings, it has `origin_3d`, `visible` and `all_worlds`.
    """

    _settings = k.SpatialOptions

    def set(self, position: Column = None, *, count: Count = None, **columns: Any) -> None:
        """As `Batch.set`, with `position` in the place of `xy`."""
        self._native.set(None, count, self._numbered(dict(columns, position=position)))

    def append(self, position: Column = None, *, count: Count = None, **columns: Any) -> None:
        """Adds rows at the end: as many as the columns have, or one if all are single values."""
        self._native.append(None, count, self._numbered(dict(columns, position=position)))

    def patch(self, rows: Column = None, *, ids: Column = None, **columns: Any) -> None:
        """Changes some rows, as `Batch.patch` does."""
        self._native.patch(rows, ids, None, self._numbered(columns))


class Meshes(Clipped, Spatial):
    """A `Spatial` batch whose rows all show one mesh, from `Scene.meshes`.

    All the meshes of a layer become one picture, under the rest of that layer.

    Columns:
        orientation: (N, 4) quaternions (x, y, z, w), of any length but 0.
        yaw: (N,) radians about y, anticlockwise from above, in place of `orientation`.
        scale: (N,), or (N, 3) for each axis. A tuple of three is one for all rows. Negative mirrors.
        clip: (N,) clips of the mesh, by name or, more quickly, by number. None or -1 is no clip. A row whose
            clip changes starts it at this tick.
        start: (N,) the ticks at which the clips began, if that is not when they changed.

    Settings:
        layer: From -512 to 511. The default is 0, whatever the rows hang from.
        group: A group from `Scene.group`, in place of a layer.
        mesh: What each row shows.
        material: Takes the place of all of the mesh's own. False goes back to those.
        shadows: Whether it casts them. The default is True.
    """

    _settings = k.MeshSettings
    _mesh: Mesh

    if TYPE_CHECKING:

        def set(
            self, position: Column = None, *, count: Count = None, **columns: Unpack[k.MeshColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            position: Column = None,
            **columns: Unpack[k.MeshColumns],
        ) -> None: ...

    def configure(self, **settings: Unpack[k.MeshSettings]) -> None:
        """Changes the settings given.

        From now on, the names of clips are looked up in `mesh`, even if the change is then rejected.
        """
        super().configure(**settings)
        self._mesh = settings.get("mesh") or self._mesh

    @classmethod
    def _make(cls, scene: _native.Scene, settings: Mapping[str, Any]) -> Self:
        batch = super()._make(scene, settings)
        batch._mesh = settings["mesh"]
        return batch

    @classmethod
    def _checked(cls, settings: Mapping[str, Any]) -> tuple[Sheet | None, dict[str, Any]]:
        sheet, checked = super()._checked(settings)
        if "mesh" in checked:
            checked["mesh"] = require("mesh", checked["mesh"], Mesh)._native
        if checked.get("material", False) is not False:
            checked["material"] = require("material", checked["material"], Material)._native
        return sheet, checked

    def _clips(self) -> Mesh:
        return self._mesh


class Lamps(Spatial):
    """A `Spatial` batch of point and spot lights, from `Scene.lamps`. A lamp's colour is its `tint`.

    Columns:
        intensity: (N,) candela. The default is 10. Light fades with the square of the distance.
        radius: (N,) the distance at which it has faded to nothing. The default is 10.
        cone: (N,) the angle that a spot lights, or (N, 2) with the angle that it lights fully. A tuple is one
            pair for all rows. The default is a full turn.
        direction: (N, 3) where a spot points. The default is down.
    """

    if TYPE_CHECKING:

        def set(
            self, position: Column = None, *, count: Count = None, **columns: Unpack[k.LampColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            position: Column = None,
            **columns: Unpack[k.LampColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.SpatialOptions]) -> None: ...


class Suns(Spatial):
    """A `Spatial` batch of lights from far away, from `Scene.suns`. A sun's colour is its `tint`.

    It has `direction` in the place of `position`. The length of that is the number of rows, and the first
    `set` with single values makes one.

    Columns:
        direction: (N, 3) where the light goes. The default is (-1, -3, -2).
        intensity: (N,) lux. The default is 2.5, and pi makes a white surface that faces it white.

    Settings:
        shadows: Whether its suns may have one. The first in each world that may, does. The default is True.
    """

    _settings = k.SunOptions

    def set(self, direction: Column = None, *, count: Count = None, **columns: Unpack[k.SunColumns]) -> None:
        """As `Batch.set`, with `direction` in the place of `xy`."""
        self._native.set(None, count, dict(columns, direction=direction))

    def append(
        self, direction: Column = None, *, count: Count = None, **columns: Unpack[k.SunColumns]
    ) -> None:
        """Adds rows at the end: as many as the columns have, or one if all are single values."""
        self._native.append(None, count, dict(columns, direction=direction))

    if TYPE_CHECKING:

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            direction: Column = None,
            **columns: Unpack[k.SunColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.SunOptions]) -> None: ...
