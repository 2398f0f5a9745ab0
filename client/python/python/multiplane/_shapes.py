"""Batches of anti-aliased shapes."""

# Each kind narrows the keywords that `Batch` takes to its own.
# mypy: disable-error-code="override, assignment"

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _keywords as k
from ._batch import Batch
from ._types import Column, Count

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Shapes(Batch):
    """A `Batch` of shapes. They are measured in the world's units, so isometric ones lie on the ground.

    Columns:
        stroke: (N, 4) RGBA or (N, 3) RGB of a line, white by default, or of an outline, black by default.
        width: (N,) of the stroke. It is 1 for lines, arrows and polylines, and otherwise 0.
        dash: (N,) lengths of dashes, or (N, 2) with those of the gaps. A tuple is one pair for all rows.

    Settings:
        pixel_size: `size`, `radius` and `points` are in the view's pixels, so that markers keep their size.
        pixel_stroke: So are `width`, `dash` and the heads of arrows.
        cap: The ends of lines and dashes: "butt", "round" or "square".
    """

    _settings = k.ShapeSettings

    if TYPE_CHECKING:

        def configure(self, **settings: Unpack[k.ShapeSettings]) -> None: ...


class Circles(Shapes):
    """`Shapes` from `Scene.circles`.

    Columns:
        radius: (N,). The default is 1.
        fill: (N, 4) RGBA or (N, 3) RGB. The default is white.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.CircleColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.CircleColumns],
        ) -> None: ...


class Rectangles(Shapes):
    """`Shapes` from `Scene.rectangles`.

    Columns:
        size: (N, 2) widths and heights, or (N,) sides of squares. A tuple is one pair for all rows.
        anchor: (N, 2) the point that is at `xy`, as a fraction from the corner with the least x and y. The
            default is the middle.
        radius: (N,) of the corners.
        fill: (N, 4) RGBA or (N, 3) RGB. The default is white.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.RectangleColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.RectangleColumns],
        ) -> None: ...


class Lines(Shapes):
    """`Shapes` from `Scene.lines`.

    Columns:
        to: (N, 2) the far ends, measured as `xy` is.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.LineColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.LineColumns],
        ) -> None: ...


class Arrows(Shapes):
    """`Shapes` from `Scene.arrows`.

    Columns:
        to: (N, 2) the tips, measured as `xy` is.
        size: (N,), or (N, 2) lengths and widths, of the heads. With 0, the default, they follow `width`.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.ArrowColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.ArrowColumns],
        ) -> None: ...


class Polylines(Shapes):
    """`Shapes` from `Scene.polylines`.

    Columns:
        points: From `xy`: (n, 2) for all rows, or (N, n, 2), or a list of arrays of any lengths.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.PolylineColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.PolylineColumns],
        ) -> None: ...


class Polygons(Shapes):
    """`Shapes` from `Scene.polygons`. They may be concave or cross themselves, and are filled even-odd.

    Columns:
        points: As for `Polylines`. A point that repeats the first of its ring closes that, and any more
            start another, such as a hole.
        fill: (N, 4) RGBA or (N, 3) RGB. The default is white.
    """

    if TYPE_CHECKING:

        def set(
            self, xy: Column = None, *, count: Count = None, **columns: Unpack[k.PolygonColumns]
        ) -> None: ...

        append = set

        def patch(
            self,
            rows: Column = None,
            *,
            ids: Column = None,
            xy: Column = None,
            **columns: Unpack[k.PolygonColumns],
        ) -> None: ...
