"""Making batches."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _keywords as k
from . import _native
from ._emitter import Emitter
from ._figures import Bars, Emitters, Heatmaps, Lights, Texts
from ._handle import require
from ._material import Material
from ._mesh import Mesh
from ._meshes import Lamps, Meshes, Suns
from ._shapes import Arrows, Circles, Lines, Polygons, Polylines, Rectangles
from ._sheet import Sheet
from ._sprites import Nodes, Sprites

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Batches:
    """The calls of a `Scene` that make an empty batch. Each is a transaction of its own, and raises at once.

    The settings and the columns are listed by `Batch`, and by the class of each result.
    """

    _native: _native.Scene

    def sprites(self, sheet: Sheet, layer: int | None = None, **settings: Unpack[k.Options]) -> Sprites:
        """Makes a batch of sprites. `Batch` lists the settings."""
        return Sprites._make(self._native, dict(settings, layer=layer, sheet=require("sheet", sheet, Sheet)))

    def nodes(self, layer: int | None = None, **settings: Unpack[k.Options]) -> Nodes:
        """Makes a batch of nodes, which other rows hang from. See `Nodes`."""
        return Nodes._make(self._native, dict(settings, layer=layer))

    def circles(self, layer: int | None = None, **settings: Unpack[k.ShapeOptions]) -> Circles:
        """Makes a batch of circles. See `Circles`."""
        return Circles._make(self._native, dict(settings, layer=layer))

    def rectangles(self, layer: int | None = None, **settings: Unpack[k.ShapeOptions]) -> Rectangles:
        """Makes a batch of rectangles. See `Rectangles`."""
        return Rectangles._make(self._native, dict(settings, layer=layer))

    def lines(self, layer: int | None = None, **settings: Unpack[k.ShapeOptions]) -> Lines:
        """Makes a batch of straight lines. See `Lines`."""
        return Lines._make(self._native, dict(settings, layer=layer))

    def arrows(self, layer: int | None = None, **settings: Unpack[k.ShapeOptions]) -> Arrows:
        """Makes a batch of arrows. See `Arrows`."""
        return Arrows._make(self._native, dict(settings, layer=layer))

    def polylines(self, layer: int | None = None, **settings: Unpack[k.ShapeOptions]) -> Polylines:
        """Makes a batch of lines through many points. See `Polylines`."""
        return Polylines._make(self._native, dict(settings, layer=layer))

    def polygons(self, layer: int | None = None, **settings: Unpack[k.ShapeOptions]) -> Polygons:
        """Makes a batch of filled polygons. See `Polygons`."""
        return Polygons._make(self._native, dict(settings, layer=layer))

    def bars(self, layer: int | None = None, **settings: Unpack[k.BarOptions]) -> Bars:
        """Makes a batch of bars, as for health or progress. See `Bars`."""
        return Bars._make(self._native, dict(settings, layer=layer))

    def texts(self, layer: int | None = None, **settings: Unpack[k.TextOptions]) -> Texts:
        """Makes a batch of texts. See `Texts`."""
        return Texts._make(self._native, dict(settings, layer=layer))

    def heatmaps(self, layer: int | None = None, **settings: Unpack[k.HeatmapOptions]) -> Heatmaps:
        """Makes a batch of grids of numbers. See `Heatmaps`."""
        return Heatmaps._make(self._native, dict(settings, layer=layer))

    def lights(self, layer: int | None = None, **settings: Unpack[k.Sized]) -> Lights:
        """Makes a batch of point and cone lights. See `Lights`."""
        return Lights._make(self._native, dict(settings, layer=layer))

    def emitters(
        self,
        emitter: Emitter,
        layer: int | None = None,
        *,
        sheet: Sheet | None = None,
        **settings: Unpack[k.Colored],
    ) -> Emitters:
        """Makes a batch whose rows throw particles, which with no sheet are discs. See `Emitters`."""
        emitter = require("emitter", emitter, Emitter)
        return Emitters._make(self._native, dict(settings, layer=layer, sheet=sheet, emitter=emitter))

    def meshes(
        self,
        mesh: Mesh,
        layer: int | None = None,
        *,
        material: Material | None = None,
        **settings: Unpack[k.MeshOptions],
    ) -> Meshes:
        """Makes a batch whose rows show a mesh, in its own materials unless one is given. See `Meshes`."""
        mesh = require("mesh", mesh, Mesh)
        return Meshes._make(self._native, dict(settings, layer=layer, mesh=mesh, material=material))

    def lamps(self, **settings: Unpack[k.SpatialOptions]) -> Lamps:
        """Makes a batch of point and spot lights, for the meshes of every layer. See `Lamps`."""
        return Lamps._make(self._native, settings)

    def suns(self, **settings: Unpack[k.SunOptions]) -> Suns:
        """Makes a batch of lights from far away, for the meshes of every layer. See `Suns`."""
        return Suns._make(self._native, settings)
