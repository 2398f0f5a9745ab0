"""Batches of bars, texts, heat maps, lights and emitters."""

# Each kind narrows the keywords that `Batch` takes to its own.
# mypy: disable-error-code="override, assignment"

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _keywords as k
from ._batch import Batch
from ._types import Column, Count

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Bars(Batch):
    """A `Batch` of bars that fill from the left, from `Scene.bars`.

    Columns:
        value: (N,) how full each is, from 0 to 1.
        size: (N, 2) widths and heights. A tuple is one pair for all rows. The default is (32, 4).
        anchor: (N, 2) the point that is at `xy`, as a fraction from the top left. The default is the middle.
        radius: (N,) of the corners.
        fill: (N, 4) RGBA or (N, 3) RGB of the full part.
        back: The same, of the empty part.
        stroke: The same, of the outline.
        width: (N,) of the outline. The default is 0.

    Settings:
        colors: Multiplies `fill` by `value`, as for `Heatmaps`.
        steps: As for `Heatmaps`.
        pixel_size: `size` and `radius` are in the view's pixels.
        pixel_stroke: So is `width`.
    """

    _settings = k.BarSettings

    if TYPE_CHECKING:

        def set(self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.BarColumns]) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.BarColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.BarSettings]) -> None: ...


class Texts(Batch):
    """A `Batch` of texts, from `Scene.texts`.

    Columns:
        text: A string for all rows, or a sequence or an array of strings.
        size: (N,) of the font. The default is 16.
        anchor: (N, 2) the point that is at `xy`, as a fraction from the top left. The default is the middle.
        wrap: (N,) the width at which lines wrap. With 0, the default, the box fits the text.
        align: "left", "center", "right" or "justify", or 0 to 3, for all rows or for each.
        fill: (N, 4) RGBA or (N, 3) RGB. The default is white.
        stroke: The same, of the outline. The default is black.
        width: (N,) of the outline. The default is 0.

    Settings:
        fonts: A `Font`, or a list. Each character comes from the first that has it, or else from the
            built-in font, or else is a box.
        pixel_size: `size` and `wrap` are in the view's pixels, so that labels keep their size and stay
            upright.
        pixel_stroke: So is `width`.
    """

    _settings = k.TextSettings

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.TextColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.TextColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.TextSettings]) -> None: ...


class Heatmaps(Batch):
    """A `Batch` with a row for each grid of numbers, from `Scene.heatmaps`.

    Columns:
        values: (H, W) for all rows, or (N, H, W), or a list of arrays of any sizes. `[0, 0]` is the cell
            with the least x and y. NaN is clear.
        size: (N,) or (N, 2), of a cell. A tuple is one pair for all rows. The default is 1.
        anchor: (N, 2) the point that is at `xy`, as a fraction from the corner of that cell.
        range: (N, 2) the values at the ends of the colour map. By default, each grid's least and greatest.

    Settings:
        colors: The name of a colour map, such as "viridis", "magma" or "RdBu_r", or a list of colours.
        steps: Gives each of that list an equal share, with no blending: for categories. With no `range`,
            value i has colour i.
        tiling: "square", "smooth", "hex-rows" or "hex-columns".
        pixel_size: `size` is in the view's pixels.
    """

    _settings = k.HeatmapSettings

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.HeatmapColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.HeatmapColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.HeatmapSettings]) -> None: ...


class Lights(Batch):
    """A `Batch` of lights, from `Scene.lights`, for a layer that has an `ambient`. `tint` is their colour.

    Columns:
        radius: (N,). The default is 100.
        intensity: (N,) from 0 to 16. The default is 1.
        cone: (N,) the angle that each lights, about its x axis, or (N, 2) with the angle that it lights
            fully. A tuple is one pair for all rows. The default is a full turn.
        elevation: (N,) how far each is in front of normal maps, as a fraction of its radius.

    Settings:
        pixel_size: `radius` is in the view's pixels.
    """

    _settings = k.LightSettings

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.LightColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.LightColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.LightSettings]) -> None: ...


class Emitters(Batch):
    """A `Batch` of things that throw particles, from `Scene.emitters`.

    Columns:
        seed: (N,) what each row's particles depend on, along with its `id`.
        start: (N,) the ticks at which they begin. The default is when the row is added.
        stop: (N,) the ticks from which they make no more. The default is never.
        velocity: (N, 2) how far each moves in a tick, so that its particles make a trail.
        frame: (N,) each one's first frame of the sheet.

    Settings:
        emitter: An `Emitter`, which replaces the last whole.
        sheet: Where the frames come from. Without one, particles are discs.
        colors: Colours them by age, as for `Heatmaps`.
        steps: As for `Heatmaps`.
        pixel_size: Their sizes are in the view's pixels.
    """

    _settings = k.EmitterSettings

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.EmitterColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.EmitterColumns],
        ) -> None: ...

        def configure(self, **settings: Unpack[k.EmitterSettings]) -> None: ...
