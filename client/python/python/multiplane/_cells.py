"""Making the shapes of a tilemap's columns agree. The native module checks their values."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import chosen, plain
from ._errors import BadValue

Shape = tuple[int, ...]


class Columns:
    """The columns that were given, as arrays."""

    def __init__(self, axes: str, **columns: ArrayLike | None) -> None:
        self._axes = axes
        self.arrays: dict[str, NDArray[Any]] = {
            name: plain(name, self._expected(name), value)
            for name, value in columns.items()
            if value is not None
        }
        tint = self.arrays.get("tint")
        if tint is not None and tint.shape == (0,):
            self.arrays["tint"] = tint.reshape(0, 4)
        elif tint is not None and tint.shape[-1:] not in ((3,), (4,)):
            raise self.wrong_shape("tint")

    def shapes(self) -> dict[str, Shape]:
        """The shape in cells of each column that has more than one value for all."""
        shapes = {name: array.shape[: -1 if name == "tint" else None] for name, array in self.arrays.items()}
        return {name: shape for name, shape in shapes.items() if shape}

    def wrong_shape(self, name: str, cells: Shape | None = None) -> BadValue:
        """The error for a column, which should have had a value for each of `cells` if that is known."""
        expected = self._expected(name) if cells is None else f"one value, or one for each of {cells} cells"
        return BadValue(f"{name} must be {expected}, not an array of shape {self.arrays[name].shape}")

    def _expected(self, name: str) -> str:
        if name == "tint":
            return f"one RGBA or RGB colour, or an array of them of shape {self._axes}"
        return f"a number, or an array of shape {self._axes}"


def rectangle(
    at: ArrayLike, size: ArrayLike | None, world: ArrayLike | None, worlds: int, **given: ArrayLike | None
) -> dict[str, Any]:
    """The keywords of the native `Tilemap.set`. Their `world` is None if all worlds get the same."""
    columns = Columns("(H, W) or (worlds, H, W)", **given)
    shapes = columns.shapes()
    for name, shape in shapes.items():
        if len(shape) not in (2, 3):
            raise columns.wrong_shape(name)
    if size is None:
        size = next(iter(shapes.values()), (1, 1))[:-3:-1]
    sides = plain("size", "(width, height)", size)
    if sides.shape != (2,):
        raise BadValue(f"size must be (width, height), not an array of shape {sides.shape}")

    cells: Shape = tuple(sides.tolist()[::-1])
    numbers = None
    if world is not None:
        numbers = chosen("world", world, worlds)
    elif any(len(shape) == 3 for shape in shapes.values()):
        numbers = np.arange(worlds)
    if numbers is not None:
        cells = (numbers.size, *cells)

    for name, shape in shapes.items():
        if shape not in (cells, cells[-2:]):
            raise columns.wrong_shape(name, cells)
        if numbers is not None and len(shape) == 2:
            array = columns.arrays[name]
            columns.arrays[name] = np.broadcast_to(array, (numbers.size, *array.shape))
    return {"at": at, "size": sides, "world": numbers, **columns.arrays}
