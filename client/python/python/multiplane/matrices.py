"""Colour matrices for `Scene.layer` and `Scene.effect`.

Each function gives an array of shape (4, 5), or (worlds, 4, 5) for an array of amounts.
"""

from functools import reduce
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import plain
from ._errors import BadValue

__all__ = ["brightness", "chain", "contrast", "grayscale", "hue_rotate", "invert", "saturate", "sepia"]

Matrix: TypeAlias = NDArray[np.float64]

_SAME = np.eye(3)
# Each channel becomes the luma of Rec. 709.
_GRAY = np.tile([0.2126, 0.7152, 0.0722], (3, 1))
# As CSS has it.
_SEPIA = np.array([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]])


def saturate(amount: ArrayLike) -> Matrix:
    """0 is grey, 1 changes nothing, and more is more vivid."""
    return _matrix(_GRAY + _amount(amount) * (_SAME - _GRAY))


def grayscale(amount: ArrayLike = 1) -> Matrix:
    """Goes this far towards grey."""
    return _matrix(_SAME + _amount(amount) * (_GRAY - _SAME))


def sepia(amount: ArrayLike = 1) -> Matrix:
    """Goes this far towards the browns of an old photograph."""
    return _matrix(_SAME + _amount(amount) * (_SEPIA - _SAME))


def invert(amount: ArrayLike = 1) -> Matrix:
    """Goes this far towards the negative."""
    return _matrix((1 - 2 * _amount(amount)) * _SAME, _amount(amount))


def brightness(amount: ArrayLike) -> Matrix:
    """Multiplies the colours."""
    return _matrix(_amount(amount) * _SAME)


def contrast(amount: ArrayLike) -> Matrix:
    """Multiplies each channel's distance from middle grey."""
    return _matrix(_amount(amount) * _SAME, (1 - _amount(amount)) / 2)


def hue_rotate(radians: ArrayLike) -> Matrix:
    """Turns colours about the axis of greys. A third of a turn takes red to green."""
    angle, mean = _amount(radians, "radians"), np.full((3, 3), 1 / 3)
    quarter = (np.roll(_SAME, 1, axis=0) - np.roll(_SAME, -1, axis=0)) / np.sqrt(3)
    return _matrix(mean + np.cos(angle) * (_SAME - mean) + np.sin(angle) * quarter)


def chain(*matrices: ArrayLike) -> Matrix:
    """One matrix that does the work of several, the first first. Nothing is clamped between them."""
    return reduce(_then, matrices, np.eye(4, 5))


def _then(first: Matrix, matrix: ArrayLike) -> Matrix:
    expected = "arrays of shape (4, 5) or (worlds, 4, 5)"
    second = plain("matrices", expected, matrix).astype(np.float64)
    if second.shape[-2:] != (4, 5) or len({first.shape[:-2], second.shape[:-2]} - {()}) > 1:
        raise BadValue(f"matrices must be {expected}, not {first.shape} and {second.shape}")
    both: Matrix = second[..., :4] @ first
    both[..., 4] += second[..., 4]
    return both


def _amount(amount: ArrayLike, name: str = "amount") -> Matrix:
    return plain(name, "a number, or an array of shape (worlds,)", amount).astype(np.float64)[..., None, None]


def _matrix(rgb: Matrix, offset: Matrix | float = 0) -> Matrix:
    matrix = np.zeros((*rgb.shape[:-2], 4, 5))
    matrix[..., :3, :3], matrix[..., :3, 4:], matrix[..., 3, 3] = rgb, offset, 1
    return matrix
